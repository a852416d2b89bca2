"""Records, their file format and redaction. Nothing here does I/O."""
