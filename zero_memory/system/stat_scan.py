"""Takes the status of one file in each of a folder's subfolders, on every core.

It may begin before anything else is imported, so it uses little more than `os`.
"""

import os
import time
import zlib
from array import array
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial

from zero_memory.system import cores

Columns = tuple[list[str], list[int], list[int]]
"""The subfolders, each file's `status_hash` or 0 if there is none, and when it last changed."""
_Packed = tuple[str, bytes, bytes]
_SMALLEST_SHARE = 15_000
# A folder's own size grows with its entries, by 20 to 50 bytes each.
_LARGE_FOLDER_BYTES = 100_000
_FORK_IS_CHEAPER_BY = 3


class EarlyScan:
    """It goes on in another process, while this one loads its modules or answers questions."""

    def __init__(self, folder: str, file: str, salt: str, *, may_fork: bool) -> None:
        self.time = time.monotonic()
        self.parent_changed = os.stat(os.path.dirname(folder)).st_mtime_ns
        work = partial(_packed_scan, folder, file, salt)
        if may_fork:
            self._result: Callable[[], _Packed] = cores.Forked(work).result
        else:
            from zero_memory.system.spawning import Spawned

            self._result = Spawned(work).result

    def columns(self) -> Columns:
        names, hashes, changed = self._result()
        ids = names.split("/") if names else []
        return ids, array("q", hashes).tolist(), array("q", changed).tolist()


_early_scans: dict[tuple[str, str, str], EarlyScan] = {}


def early_scan(folder: str, file: str, salt: str, *, may_fork: bool) -> EarlyScan | None:
    """Only of a folder that is large enough to pay for the process."""
    with suppress(OSError):
        least = _LARGE_FOLDER_BYTES / (_FORK_IS_CHEAPER_BY if may_fork else 1)
        if os.lstat(folder).st_size > least:
            return EarlyScan(folder, file, salt, may_fork=may_fork)
    return None


def begin_early(folder: str, file: str, salt: str) -> None:
    if early := early_scan(folder, file, salt, may_fork=True):
        _early_scans[folder, file, salt] = early


def has_begun_early() -> bool:
    return bool(_early_scans)


def take_early(folder: str, file: str, salt: str) -> EarlyScan | None:
    return _early_scans.pop((folder, file, salt), None)


def scan(folder: str, file: str, salt: str) -> Columns:
    shares = cores.shares(subfolders(folder), _SMALLEST_SHARE)
    parts = cores.forked_map(partial(_scan_share, folder, file, salt), shares)
    columns: Columns = ([], [], [])
    for names, (hashes, changed) in zip(shares, parts, strict=True):
        columns[0].extend(names)
        columns[1].extend(hashes)
        columns[2].extend(changed)
    return columns


def subfolders(folder: str) -> list[str]:
    """Without hidden ones and links."""
    try:
        with os.scandir(folder) as entries:
            return [e.name for e in entries if e.is_dir(follow_symlinks=False) and e.name[0] != "."]
    except (FileNotFoundError, NotADirectoryError):
        return []


def status_of(folder: str, file: str, parent: int | None = None) -> os.stat_result:
    try:
        return os.lstat(f"{folder}/{file}", dir_fd=parent)
    except PermissionError:
        # The file is unreadable, which is not the same as deleted.
        return os.lstat(folder, dir_fd=parent)


def status_hash(name: int, status: os.stat_result) -> int:
    """Stands for a file in one state. The hash of a tuple of numbers is the same in any process."""
    return hash((name, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def name_hash(salt: str, name: str) -> int:
    return zlib.crc32(f"{salt}/{name}".encode("utf-8", "surrogatepass"))


def _packed_scan(folder: str, file: str, salt: str) -> _Packed:
    """Three objects pass between processes far quicker than three for each file."""
    names, hashes, changed = scan(folder, file, salt)
    return "/".join(names), array("q", hashes).tobytes(), array("q", changed).tobytes()


def _scan_share(
    folder: str, file: str, salt: str, names: Sequence[str]
) -> tuple[list[int], list[int]]:
    hashes, changed = [0] * len(names), [0] * len(names)
    with ExitStack() as cleanup:
        prefix, parent = f"{folder}/", None
        # The system then walks two steps for each file, and not the whole path.
        if names and os.stat in os.supports_dir_fd:
            prefix, parent = "", os.open(folder, os.O_RDONLY)
            cleanup.callback(os.close, parent)
        for row, name in enumerate(names):
            try:
                status = status_of(prefix + name, file, parent)
            except OSError:
                continue
            hashes[row] = status_hash(name_hash(salt, name), status)
            written, touched = status.st_mtime_ns, status.st_ctime_ns
            changed[row] = written if written > touched else touched
    return hashes, changed
