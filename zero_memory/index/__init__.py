"""Derived indexes over the files. Deleting one loses nothing."""

import warnings

# Python warns about Whoosh's old source when it first compiles it, and users cannot act on that.
warnings.filterwarnings("ignore", module=r".*whoosh.*")
