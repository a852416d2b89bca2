"""Size limits. Input past one is refused, never cut in silence."""

MIB = 1024 * 1024

RECORD_BYTES = MIB
NESTING_DEPTH = 20
LOG_BYTES = 5 * MIB
ATTACHMENT_BYTES = 25 * MIB
IMPORT_BYTES = 512 * MIB
SOURCE_BYTES = 4 * MIB
