"""Locks between processes. The system releases them when their holder dies."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from zero_memory.errors import BusyError

TIMEOUT_SECONDS = 300.0
_POLL_SECONDS = 0.01


@contextmanager
def locked(path: Path, timeout: float = TIMEOUT_SECONDS) -> Iterator[None]:
    import filelock

    lock = filelock.FileLock(path)
    try:
        lock.acquire(timeout, poll_interval=_POLL_SECONDS)
    except filelock.Timeout:
        raise _busy(path, timeout) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def locked_folder(folder: Path, timeout: float) -> Iterator[None]:
    """Holds between processes that share no cache folder, as an agent and a shell may not.

    It makes no file. Where the folder is missing or the system cannot lock one, it does nothing.
    """
    with ExitStack() as stack:
        if sys.platform != "win32":
            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                deadline = time.monotonic() + timeout
                while not _take(descriptor):
                    if time.monotonic() > deadline:
                        raise _busy(folder, timeout)
                    time.sleep(_POLL_SECONDS)
        yield


def _take(descriptor: int) -> bool:
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _busy(path: Path, timeout: float) -> BusyError:
    return BusyError(
        f"Another zero process has held {path} for {timeout:g} s. Try again when it is done."
    )
