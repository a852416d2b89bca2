"""Tells one clone from another that is later put in the same folder."""

import uuid
from contextlib import suppress
from pathlib import Path

from zero_memory.git.repository import common_git_folder

_CLONE_NAME = "zero-memory-clone"


def clone_name(root: Path, *, create: bool = False) -> str:
    """A random name, in a file that git does not pass on. Raises `OSError` if there is none."""
    path = common_git_folder(root) / _CLONE_NAME
    if create:
        with suppress(FileExistsError), path.open("x") as file:
            file.write(uuid.uuid4().hex)
    return path.read_text("ascii", errors="replace")


def files_written_once(root: Path) -> tuple[Path, Path]:
    """Git writes the first with a new repository, and the second with a linked work tree."""
    return root / ".git" / "description", root / ".git"
