"""The machine: files, locks, the user's folders and processes. It knows of no store."""
