"""Which commands the user has run or approved for a store. Kept outside the repository."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zero_memory.store import folders
from zero_memory.store.locate import in_main_work_tree


class Command(NamedTuple):
    arguments: tuple[str, ...]
    folder: str
    """From the project's root."""


def is_approved(store: Path, command: Command) -> bool:
    return _token(store, command).exists()


def approve(store: Path, command: Command) -> None:
    # If it cannot be remembered, the user is merely asked again.
    with suppress(OSError):
        token = _token(store, command)
        token.parent.mkdir(parents=True, exist_ok=True)
        token.touch()  # the command itself may hold a secret


def _token(store: Path, command: Command) -> Path:
    """Per store, because `make test` in another repository is other code."""
    name = hashlib.sha256(json.dumps(command).encode()).hexdigest()
    return folders.data_folder() / "approved" / folders.key_of(in_main_work_tree(store)) / name
