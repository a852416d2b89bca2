"""Keeps memory true: reviews it, and merges and retires records."""
