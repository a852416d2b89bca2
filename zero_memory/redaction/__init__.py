"""Finds secrets in text, and removes them. No I/O."""
