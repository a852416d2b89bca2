"""Finds what has changed in a store without reading it: from its stamp, and its files' status."""

import os
import time
import zlib
from contextlib import ExitStack, suppress
from itertools import compress
from typing import NamedTuple

from zero_memory.store.store import RECORD_NAME, Store

RESCAN_SECONDS = 1.5
"""For how long a running program trusts a scan, unless `zero` itself writes."""
TICK_NANOSECONDS = 2 * 10**9
"""File times tick this slowly on some systems. An edit in the same tick may change no status."""

_BUSY = b"busy "


class Scan(NamedTuple):
    """Three columns, with a row for each folder."""

    ids: list[str]
    hashes: list[int]
    """The `status_hash` of its file, or 0 if it has none."""
    changed: list[int]
    """When the file last changed, in nanoseconds."""

    def files(self) -> dict[int, str]:
        """The hash of each file, with the id of its folder."""
        found = dict(zip(self.hashes, self.ids, strict=True))
        found.pop(0, None)
        return found

    def with_file(self) -> list[str]:
        return list(compress(self.ids, self.hashes))

    def without_file(self) -> list[str]:
        return list(compress(self.ids, map((0).__eq__, self.hashes))) if 0 in self.hashes else []

    def unsettled(self, checked: int) -> list[int]:
        """The hashes of the files that may have been edited unseen since they were `checked`."""
        since = checked - TICK_NANOSECONDS
        if max(self.changed, default=since) <= since:
            return []
        return list(compress(self.hashes, map(since.__lt__, self.changed)))


def of_record(store: Store, record_id: str) -> int:
    status = _status_of(f"{store.cases}/{record_id}", RECORD_NAME)
    return status_hash(name_hash(store.scope, record_id), status)


def scan(store: Store, name: str = RECORD_NAME) -> Scan:
    """The file of this name in every folder."""
    ids = store.ids()
    hashes, changed = [0] * len(ids), [0] * len(ids)
    with ExitStack() as cleanup:
        prefix, parent = f"{store.cases}/", None
        # The system then walks two steps for each file, and not the whole path.
        if ids and os.stat in os.supports_dir_fd:
            prefix, parent = "", os.open(store.cases, os.O_RDONLY)
            cleanup.callback(os.close, parent)
        for row, record_id in enumerate(ids):
            try:
                status = _status_of(prefix + record_id, name, parent)
            except OSError:
                continue
            hashes[row] = status_hash(name_hash(store.scope, record_id), status)
            written, touched = status.st_mtime_ns, status.st_ctime_ns
            changed[row] = written if written > touched else touched
    return Scan(ids, hashes, changed)


def _status_of(folder: str, file: str, parent: int | None = None) -> os.stat_result:
    try:
        return os.lstat(f"{folder}/{file}", dir_fd=parent)
    except PermissionError:
        # The file is unreadable, which is not the same as deleted.
        return os.lstat(folder, dir_fd=parent)


def status_hash(name: int, status: os.stat_result) -> int:
    """Stands for a file in one state. The hash of a tuple of numbers is the same in any process."""
    return hash((name, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def name_hash(scope: str, record_id: str) -> int:
    return zlib.crc32(f"{scope}/{record_id}".encode("utf-8", "surrogatepass"))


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
