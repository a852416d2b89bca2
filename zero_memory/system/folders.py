"""The user's own folders, outside any repository."""

import os
import shutil
import tempfile
from pathlib import Path

import platformdirs

from zero_memory.config import APP
from zero_memory.errors import StoreError
from zero_memory.model.record import digest


def data_folder() -> Path:
    return Path(platformdirs.user_data_dir(APP, appauthor=False))


def personal_store() -> Path:
    return data_folder() / "personal"


def key_of(store: Path) -> str:
    """A folder name for what the user keeps about one store."""
    return f"{store.parent.name[:40]}-{digest(os.fsencode(store))}"


def cache_for(store: Path) -> Path:
    """Where a store's index and locks live. Whoosh unpickles what it opens, so it is private."""
    root = Path(platformdirs.user_cache_dir(APP, appauthor=False))
    try:
        return _private(root, key_of(store))
    except OSError as error:
        try:
            spare = Path(tempfile.gettempdir()) / f"{APP}-{digest(os.fsencode(root))}"
            return _private(spare, key_of(store), shared_parent=True)
        except OSError:
            raise StoreError(
                f"Cannot write the cache folder {root} ({error.strerror}). "
                "Make it writable, or set XDG_CACHE_HOME to a folder that is."
            ) from None


def _private(root: Path, name: str, *, shared_parent: bool = False) -> Path:
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    if shared_parent and hasattr(os, "getuid"):
        status = root.lstat()
        if status.st_uid != os.getuid() or status.st_mode & 0o077:
            raise PermissionError(0, "it belongs to someone else")
    folder = root / name
    folder.mkdir(exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise PermissionError(0, "Permission denied")
    return folder


def drop_all_indexes(cache: Path) -> None:
    """Every project's index holds the personal records. Each is built again when next used."""
    for index in cache.parent.glob("*/index-*"):
        shutil.rmtree(index, ignore_errors=True)
