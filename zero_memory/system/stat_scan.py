"""Takes the status of one file in each of a folder's subfolders."""

import os
import zlib
from contextlib import ExitStack


def scan(folder: str, file: str, salt: str) -> tuple[list[str], list[int], list[int]]:
    """The subfolders, each file's `status_hash` or 0 if there is none, and when it last changed."""
    names = subfolders(folder)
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
    return names, hashes, changed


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
