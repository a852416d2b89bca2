"""The files: where they are, and how they are locked, written and committed."""
