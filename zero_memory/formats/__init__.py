"""The files that hold records: front matter, cases and ADRs. No I/O."""
