"""Which commands the user has run or approved for a store. Kept outside the repository."""

import hashlib
import json
import uuid
from contextlib import suppress
from pathlib import Path

from zero_memory.git import repository
from zero_memory.model.checks import Command
from zero_memory.system import folders

_CLONE_NAME = "zero-memory-clone"


def is_approved(store: Path, command: Command) -> bool:
    """A token names the clone that it was given in, since another may take its folder."""
    try:
        token = _token(store, command)
        clone, given = token.read_text("ascii", errors="replace"), token.stat().st_mtime
        folder = _git_folder(store)
        if folder is None:
            return not clone
        if clone:
            return clone == (folder / _CLONE_NAME).read_text("ascii", errors="replace")
        # A token without a name holds for a clone that is older than it is.
        return (folder / "description").stat().st_mtime < given
    except OSError:
        return False


def approve(store: Path, command: Command) -> None:
    # If it cannot be remembered, the user is merely asked again.
    with suppress(OSError):
        token, folder = _token(store, command), _git_folder(store)
        token.parent.mkdir(parents=True, exist_ok=True)
        token.write_text(_name_of_clone(folder) if folder else "")


def note_run(store: Path, command: Command) -> None:
    """Gives no consent that there was not."""
    if is_approved(store, command):
        approve(store, command)


def last_run(store: Path, command: Command) -> float:
    try:
        return _token(store, command).stat().st_mtime
    except OSError:
        return 0


def _name_of_clone(git_folder: Path) -> str:
    """A random one, in a file that git does not pass on to other clones."""
    with suppress(FileExistsError), (git_folder / _CLONE_NAME).open("x") as file:
        file.write(uuid.uuid4().hex)
    return (git_folder / _CLONE_NAME).read_text("ascii", errors="replace")


def _git_folder(store: Path) -> Path | None:
    root = repository.git_root(store.parent)
    return repository.common_git_folder(root) if root else None


def _token(store: Path, command: Command) -> Path:
    """Per store, because `make test` elsewhere is other code. The command may hold a secret."""
    name = hashlib.sha256(json.dumps(command).encode()).hexdigest()
    return (
        folders.data_folder()
        / "approved"
        / folders.key_of(repository.in_main_work_tree(store))
        / name
    )
