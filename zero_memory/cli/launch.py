"""Starts `zero`: what must happen before the other modules load."""

import atexit
import gc
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    # Start-up makes many objects and no garbage, and at exit there is no point in looking for any.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    try:
        from zero_memory.cli.main import main as run_command
    except KeyboardInterrupt:
        sys.exit("Aborted!")  # as click says it from here on

    run_command()
