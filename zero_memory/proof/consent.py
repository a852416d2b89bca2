"""Which commands the user has run or approved for a store. Kept outside the repository."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from zero_memory.git import identity, repository
from zero_memory.model.checks import Command
from zero_memory.system import folders


def is_approved(store: Path, command: Command) -> bool:
    """A token names the clone that it was given in, since another may take its folder."""
    try:
        return _token(store, command).read_text("ascii", errors="replace") == _clone_name(store)
    except OSError:
        return False


def approve(store: Path, command: Command) -> None:
    # If it cannot be remembered, the user is merely asked again.
    with suppress(OSError):
        token = _token(store, command)
        token.parent.mkdir(parents=True, exist_ok=True)
        token.write_text(_clone_name(store, create=True))


def note_run(store: Path, command: Command) -> None:
    """Gives no consent that there was not."""
    if is_approved(store, command):
        approve(store, command)


def last_run(store: Path, command: Command) -> float:
    try:
        return _token(store, command).stat().st_mtime
    except OSError:
        return 0


def _clone_name(store: Path, *, create: bool = False) -> str:
    """Empty outside a repository."""
    root = repository.git_root(store.parent)
    return identity.clone_name(root, create=create) if root else ""


def _token(store: Path, command: Command) -> Path:
    """Per store, because `make test` elsewhere is other code. The command may hold a secret."""
    name = hashlib.sha256(json.dumps(command).encode()).hexdigest()
    return (
        folders.data_folder()
        / "approved"
        / folders.key_of(repository.in_main_work_tree(store))
        / name
    )
