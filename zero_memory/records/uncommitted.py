"""Finds the new cases that would commit lines which their author has not committed.

A case's diff is taken from the work tree. An edit that was made only to reproduce the bug, and
then taken back, is still in it.
"""

import re
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from zero_memory import git
from zero_memory.errors import UnreadableError
from zero_memory.git import patches, repository
from zero_memory.limits import ATTACHMENT_BYTES
from zero_memory.model.record import is_commit_id
from zero_memory.model.results import Problem
from zero_memory.redaction.redactor import MARK
from zero_memory.store import project_files
from zero_memory.store.store import RECORD_NAME, Store
from zero_memory.system.files import read_bytes

_CASE_DIFF = re.compile(r"/sessions/[^/]+/diff(?:-\d+)?\.patch$")
_MOST_NAMED = 5


def uncommitted_lines(store: Store, root: Path, *, staged_only: bool = False) -> list[Problem]:
    """A problem for each new case whose diff adds lines that are in no commit and not staged.

    While the case is not staged either, lines in the work tree count as on their way with it.
    With `staged_only`, such a case is passed over, since the next commit does not hold it.
    """
    if not (repository.git_root(root) and store.cases.is_relative_to(root)):
        return []
    staged = _staged_diffs(store, root)
    untracked = [] if staged_only else _diffs(store, root, "ls-files", "-o", "--exclude-standard")
    problems = []
    for name in [*staged, *untracked]:
        case_id = (root / name).relative_to(store.cases).parts[0]
        resolved_at = _resolved_at(store, root, case_id)
        if resolved_at is None:
            continue
        code = _Code(store, root, resolved_at, is_staged=name in staged)
        added = _added_lines(code.read(name))
        files = [file for file, lines in added.items() if not code.has(file, lines)]
        if files:
            problems.append(_problem(case_id, root / name, files))
    return problems


def _problem(case_id: str, diff: Path, files: list[str]) -> Problem:
    names = ", ".join(files[:_MOST_NAMED]) + (", …" if len(files) > _MOST_NAMED else "")
    return Problem(
        "uncommitted_lines",
        f"the diff of the new case {case_id[:8]} holds lines of {names} "
        "that are in no commit and not staged",
        "If they are part of the fix, stage them with the case. If not, delete them from this "
        f"file, and delete its `sha256` from the case's {RECORD_NAME}.",
        str(diff),
    )


def _diffs(store: Store, root: Path, *listing: str) -> list[str]:
    names = git.names(root, *listing, "-z", "--", str(store.cases))
    return [name for name in names if _CASE_DIFF.search(name)]


def _staged_diffs(store: Store, root: Path) -> list[str]:
    listing = ("diff", "--cached", "--name-only", "--no-renames", "--diff-filter=A")
    staged = _diffs(store, root, *listing)
    if staged and git.commit_named(root, "MERGE_HEAD"):
        # What a merge brings in has been committed on the other branch.
        ours = _diffs(store, root, *listing, "MERGE_HEAD")
        return [name for name in staged if name in ours]
    return staged


def _resolved_at(store: Store, root: Path, case_id: str) -> str | None:
    """Empty if there was no commit yet. None if the case came from another repository."""
    try:
        case = store.read(case_id).record
    except (OSError, UnreadableError):
        return ""
    commit = case.text("commit")
    if is_commit_id(commit):
        return git.commit_named(root, commit)
    return "" if case.text("repository") == repository.repository_name(root) else None


class _Code:
    """The project as it would be committed with a case: as staged, or as in the work tree."""

    def __init__(self, store: Store, root: Path, since: str, *, is_staged: bool) -> None:
        self._store = store
        self._root = root
        self._since = since
        self._is_staged = is_staged

    def has(self, name: str, lines: list[str]) -> bool:
        """Only words are compared, so that a formatter's work is no finding."""
        missing = {_words(piece) for line in lines for piece in line.split(MARK)} - {""}
        for text in self._texts(name):
            missing -= set(map(_words, text.split("\n")))
            whole = f" {_words(text)} "
            missing = {words for words in missing if f" {words} " not in whole}
            if not missing:
                return True
        return False

    def read(self, name: str) -> str:
        if self._is_staged:
            owner, path = self._repository_of(name)
            with closing(git.Blobs(owner)) as blobs:
                return (blobs.read(f":0:{path}") or b"").decode(errors="replace")
        with suppress(OSError, UnreadableError):
            if file := project_files.inside(self._root, name):
                return read_bytes(file, ATTACHMENT_BYTES).decode(errors="replace")
        return ""

    def _texts(self, name: str) -> Iterator[str]:
        """The file, then its past, then the files to which its lines may have moved."""
        yield self.read(name)
        owner, path = self._repository_of(name)
        if git.head_commit(owner):
            shape = ("--patch", "--text", "--no-textconv", "--no-show-signature", "--format=")
            yield git.run(owner, "log", *shape, "--no-color", "HEAD", "--branches", "--", path)
        since = [self._since] if self._since else []
        others = git.names(self._root, "diff", "--cached", "--name-only", "-z", *since, "--")
        if not self._is_staged:
            others += git.names(self._root, "ls-files", "-mo", "--exclude-standard", "-z")
        for other in others:
            if not (self._root / other).is_relative_to(self._store.root):
                yield self.read(other)

    def _repository_of(self, name: str) -> tuple[Path, str]:
        """A submodule has its own. A name that leads out of the project names no file."""
        path = project_files.inside(self._root, name) or self._root / ".git"
        owner = repository.git_root(path.parent) or self._root
        return owner, path.relative_to(owner).as_posix()


def _added_lines(patch: str) -> dict[str, list[str]]:
    added = {}
    for file in patches.read_patch(patch):
        lines = file.added_lines()
        # A submodule's pointer is the line of no file.
        if lines and not lines[0].startswith("Subproject commit "):
            added[file.path] = lines
    return added


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text))
