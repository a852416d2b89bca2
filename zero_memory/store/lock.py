"""Locks between processes. The system releases them when their holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from zero_memory.errors import BusyError

PATIENCE_SECONDS = 300.0


@contextmanager
def locked(path: Path, timeout: float = PATIENCE_SECONDS) -> Iterator[None]:
    import filelock

    lock = filelock.FileLock(path)
    try:
        lock.acquire(timeout, poll_interval=0.01)
    except filelock.Timeout:
        raise BusyError(
            f"Another zero process has held {path} for {timeout:g} s. Try again when it is done."
        ) from None
    try:
        yield
    finally:
        lock.release()
