"""One module a command. Each exposes `command`, and is imported only when it is run."""
