"""The `zero` command. It parses, calls `Memory` and prints."""
