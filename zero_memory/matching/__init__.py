"""Says what has become of a fix, from the code before it, after it, and now. No I/O.

1. `edits` turns the code before and after a fix into edits. Each has two token windows: the old
   code and the new, with their neighbours.
2. `locating` looks for both windows of one edit, in its own function and then elsewhere.
3. `status` sums up the edits of a fix in one version of the code.
4. `change` compares two versions, and says what the step between them did to the fix.
"""
