"""Plain text: its encodings, dates, markdown and conflict markers. No I/O."""
