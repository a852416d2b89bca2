"""Says what has become of a fix, from the code before it, after it, and now. No I/O.

1. `edits` turns the code before and after a fix into edits. Each has two token windows: the old
   code and the new, with their neighbours.
2. `locating` looks for both windows of one edit, in its own function and then elsewhere.
3. `status` sums up the edits of a fix in one version of the code.
4. `effects` says what a `change` from one version to another did to the fix, and `breakage`
   whether code that is still there has been disabled.
"""
