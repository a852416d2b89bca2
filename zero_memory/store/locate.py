"""Finds the store and names the project."""

import os
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from zero_memory.errors import GitError, InvalidInputError, StoreError
from zero_memory.git.repository import common_git_folder, git_root, origin_url
from zero_memory.model.vocabulary import STORE_NAME as STORE_NAME

CONFIG_NAME = "config.toml"


def find_store(named: str | os.PathLike[str] | None = None, start: Path | None = None) -> Path:
    """The named store, else the nearest one upwards, else where the first write will make one."""
    if named := named or os.environ.get("ZERO_MEMORY_DIR"):
        root = Path(named).expanduser().resolve()
        if root.exists() and not root.is_dir():
            raise StoreError(f"{root} is a file. Name the store's folder instead.")
        return root / STORE_NAME if not is_store(root) and is_store(root / STORE_NAME) else root
    here = (start or Path.cwd()).resolve()
    nearest = next((f for f in (here, *here.parents) if is_store(f / STORE_NAME)), None)
    parent = nearest or git_root(here) or here
    root = parent / STORE_NAME
    if not root.resolve().is_relative_to(parent):
        raise StoreError(
            f"{root} is a symbolic link to a folder elsewhere. "
            "If you trust it, name it with --store or ZERO_MEMORY_DIR."
        )
    return root.resolve()


def is_store(folder: Path) -> bool:
    if os.path.isdir(folder / "cases"):
        return True
    return os.path.isfile(folder / CONFIG_NAME) and not is_source_checkout(folder)


def is_source_checkout(folder: Path) -> bool:
    manifests = ("pyproject.toml", "setup.py", "package.json", "Cargo.toml", "go.mod")
    return any(os.path.exists(folder / name) for name in manifests)


def refuse_inside(store: Path, target: Path) -> None:
    """An export or a report must not replace a record, nor be taken for one."""
    if target.resolve().is_relative_to(store):
        raise InvalidInputError(f"{target} is inside the store. Name a place outside {store}.")


def project_root(store: Path) -> Path:
    """The folder from which records name files."""
    return git_root(store.parent) or store.parent


def as_records_name(files: Iterable[str], store: Path) -> list[str]:
    """An absolute path inside the project is named from its root."""
    root = project_root(store)
    paths = (p.relative_to(root) if p.is_relative_to(root) else p for p in map(Path, files))
    return [posixpath.normpath(path.as_posix()) for path in paths]


def project_name(store: Path) -> str:
    """A name on which clones and worktrees agree: the remote's, else the main work tree's."""
    root = git_root(store)
    if root is None:
        return (store.parent.name if store.name == STORE_NAME else store.name) or "default"
    try:
        common, url = common_git_folder(root), origin_url(root)
    except GitError:
        return root.name  # records can be saved and read without git
    name = url.rstrip("/\\").removesuffix(".git").rstrip("/\\")
    return re.split(r"[/\\:]", name)[-1] or (common.parent if common.name == ".git" else root).name
