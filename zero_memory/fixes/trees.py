"""The states that a project's files can be in: the work tree, git's index, or a commit."""

import codecs
import os
from collections.abc import Iterable
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from zero_memory import git
from zero_memory.git import repository
from zero_memory.limits import MIB, SOURCE_BYTES
from zero_memory.matching.trees import Tree
from zero_memory.store import project_files
from zero_memory.syntax.roles import is_read_for_fix

if TYPE_CHECKING:
    from zero_memory.matching.change import CodeChange

_NEW_FILES = 200
_RUN_TESTS = "Run the tests of its fixes."
_NOT_FETCHED = "is missing from this clone. Set GIT_NO_LAZY_FETCH=0 to fetch it from the remote."


class _StoredTree(Tree):
    def _load(self, path: str) -> str:
        data = self._read(path) or b""
        text = as_text(data)
        if len(data) > SOURCE_BYTES:
            self.unread[path] = f"is over {SOURCE_BYTES // MIB} MiB. {_RUN_TESTS}"
        elif b"\0" in data and not text:
            self.unread[path] = f"is binary. {_RUN_TESTS}"
        return text

    def _read(self, path: str) -> bytes | None:
        raise NotImplementedError


class GitTree(_StoredTree):
    def __init__(self, blobs: git.Blobs, commit: str | None) -> None:
        """With no commit, it is what has been staged."""
        super().__init__()
        self._blobs = blobs
        self._commit = commit

    def files_with(self, words: Iterable[str]) -> list[str]:
        return git.files_with_all(self._blobs.folder, words, self._commit or "--cached")

    def _read(self, path: str) -> bytes | None:
        if not {".", ".."}.isdisjoint(path.split("/")):
            return None  # git would take it from the current folder
        data = self._blobs.read(f"{self._commit or ':0'}:{path}", SOURCE_BYTES)
        if data is None and self._is_listed(path):
            self.unread[path] = _NOT_FETCHED
        return data

    def _is_listed(self, path: str) -> bool:
        return self._blobs.is_listed(self._commit, path) if self._commit else path in self._staged

    @cached_property
    def _staged(self) -> set[str]:
        entries = git.names(self._blobs.folder, "ls-files", "--stage", "-z")
        return {entry.partition("\t")[2] for entry in entries if entry.startswith("100")}


class WorkTree(_StoredTree):
    """A file outside a sparse checkout is not deleted: it is as the index has it."""

    def __init__(self, root: Path) -> None:
        super().__init__()
        self._root = root

    def files_with(self, words: Iterable[str]) -> list[str]:
        words = list(words)
        found = git.files_with_all(self._root, words)
        if self._left_out:
            found += filter(
                self._left_out.__contains__, git.files_with_all(self._root, words, "--cached")
            )
        return found

    def _read(self, path: str) -> bytes | None:
        found = project_files.inside(self._root, path)
        if found is None or os.path.islink(self._root / path):
            return None
        if not os.path.isfile(found):
            return self._read_left_out(path) if path in self._left_out else None
        try:
            with found.open("rb") as file:
                return file.read(SOURCE_BYTES + 1)
        except OSError as error:
            self.unread[path] = f"cannot be read: {error.strerror}. Check its permissions."
            return None

    def _read_left_out(self, path: str) -> bytes | None:
        with closing(git.Blobs(self._root)) as blobs:
            data = blobs.read(f":0:{path}", SOURCE_BYTES)
        if data is None:
            self.unread[path] = _NOT_FETCHED
        return data

    @cached_property
    def _left_out(self) -> set[str]:
        if repository.git_root(self._root) is None:
            return set()
        entries = git.names(self._root, "ls-files", "-t", "-z")
        return {entry[2:] for entry in entries if entry.startswith("S ")}


def change_since(blobs: git.Blobs, base: str, after: Tree, *sides: str) -> "CodeChange":
    """`sides` follow the base in `git diff`. With none, `after` is the work tree."""
    from zero_memory.matching.change import CodeChange

    paths = git.differing_files(blobs.folder, base, *sides)
    if paths and not sides:
        # A moved file is untracked at first. Of a stray folder, only some files are read.
        names = {path.rpartition("/")[2] for path in paths}
        new = list(filter(is_read_for_fix, git.untracked_files(blobs.folder)))
        new.sort(key=lambda path: (path.rpartition("/")[2] not in names, path.count("/")))
        paths += new[: _NEW_FILES + len(paths)]
    elif not sides:
        paths = [path for path in git.untracked_files(blobs.folder) if path.endswith(".sql")]
    return CodeChange(GitTree(blobs, base), after, dict.fromkeys(paths))


def as_text(data: bytes) -> str:
    """Empty if it is binary or too large."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    return "" if len(data) > SOURCE_BYTES or "\0" in text else text.replace("\r\n", "\n")
