"""A small file that changes with every write, so that long-lived readers notice it at once."""

import os
import time
from contextlib import suppress

from zero_memory.store.store import Store

_BUSY = b"busy "


def read_stamp(store: Store) -> bytes:
    stamp = b""
    with suppress(OSError), open(os.path.join(store.cache, "stamp"), "rb", buffering=0) as file:
        stamp = file.read(64)
    with suppress(OSError):
        stamp += b" %d" % os.stat(store.root).st_mtime_ns
    return stamp


def write_stamp(store: Store, *, busy: bool) -> None:
    # Without a stamp, readers still find the write at their next scan.
    with suppress(OSError):
        descriptor = os.open(store.cache / "stamp", os.O_WRONLY | os.O_CREAT, 0o600)
        try:
            os.write(descriptor, (_BUSY if busy else b"done ") + os.urandom(8).hex().encode())
        finally:
            os.close(descriptor)
    # For processes with another cache folder.
    with suppress(OSError):
        os.utime(store.root, ns=(time.time_ns(),) * 2)


def was_interrupted(store: Store) -> bool:
    """Whether the last writer died midway. Only the lock's holder can tell."""
    return read_stamp(store).startswith(_BUSY)
