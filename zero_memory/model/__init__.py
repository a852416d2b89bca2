"""The types that the packages and the adapters share. No I/O."""
