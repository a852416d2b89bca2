"""The fixes in git's history, kept equal to what `HEAD` can reach.

What is read of a commit never changes. A rebase or a switch only changes which are visible.
"""

import time
from contextlib import closing
from functools import cached_property
from pathlib import Path

from zero_memory import git
from zero_memory.errors import BusyError
from zero_memory.feedback import Feedback
from zero_memory.fixes.cache import FixCache
from zero_memory.git import repository
from zero_memory.index.analysis import Analyzer
from zero_memory.model.record import Record, digest

# A merge has no change of its own, and a first commit mends nothing.
_ORDINARY = ("rev-list", "--min-parents=1", "--max-parents=1")
_BATCH = 500
_FEW_COMMITS = 150
_TIP, _SHAPE = "tip", "shape"
_SHORTEST_HASH = 7


class History:
    def __init__(self, root: Path, cache: FixCache, language: str, feedback: Feedback) -> None:
        self.root = root
        self._cache = cache
        self._language = language
        self._feedback = feedback
        self.is_behind = False
        """Some commits were not read for lack of time."""
        self.is_damaged = False
        """Git could not show some commits."""

    @cached_property
    def head(self) -> str:
        return git.head_commit(self.root)

    @cached_property
    def _shape(self) -> tuple[str, str]:
        return repository.history_shape(self.root)

    @property
    def is_shallow(self) -> bool:
        return bool(self._shape[0])

    def follow(self, timeout: float | None) -> None:
        """Read the new commits, for so many seconds. With no time at all, only if they are few."""
        shape = digest(repr(self._shape).encode())
        if self._cache.note(_SHAPE) != shape:
            self._cache.forget_history(_SHAPE, shape)
        if self._cache.note(_TIP) != self.head:
            self._move_to_head(only_if_few=timeout == 0)
        unread = "SELECT hash FROM commits WHERE unread AND visible ORDER BY unread LIMIT ?"
        hashes = [row[0] for row in self._cache.rows(unread, _FEW_COMMITS + 1)]
        if len(hashes) <= _FEW_COMMITS:
            self._read(hashes, None)
        elif timeout == 0:
            self.is_behind = True
        else:
            from zero_memory.system.lock import TIMEOUT_SECONDS, locked

            deadline = time.monotonic() + timeout if timeout else None
            try:
                # Whoever comes second waits, and then finds little left to read.
                with locked(self._cache.path.with_name("history.lock"), timeout or TIMEOUT_SECONDS):
                    self._read([row[0] for row in self._cache.rows(unread, -1)], deadline)
            except BusyError:
                self.is_behind = True

    def reach_of(self, commit: str) -> tuple[set[str], set[str]]:
        """The commits that only `HEAD` can reach, and those that only `commit` can, now read."""
        if commit == self.head:
            return set(), set()
        hidden, extra = (
            self._difference(self.head, commit) if self.head else ([], self._listed(commit))
        )
        with self._cache.writing():
            self._enlist(extra)
        unread = (
            "SELECT hash FROM commits WHERE unread AND hash IN (SELECT value FROM json_each(?))"
        )
        self._read([row[0] for row in self._cache.rows(unread, extra)], None)
        return set(hidden), set(extra)

    def count_guarded(self, hidden: set[str], extra: set[str]) -> int:
        """Of the fixes that a commit can reach, given its `reach_of`."""
        query = (
            "SELECT count(*) FROM fixes WHERE is_guarded "
            "AND (visible OR name IN (SELECT value FROM json_each(?))) "
            "AND name NOT IN (SELECT value FROM json_each(?))"
        )
        return int(self._cache.value(query, list(extra), list(hidden)))

    def guarded(self) -> list[str]:
        """The commits that are surely fixes, newest first."""
        query = "SELECT name FROM fixes WHERE is_guarded AND visible ORDER BY seconds DESC, number"
        return [row[0] for row in self._cache.rows(query)]

    def is_visible(self, commit: str) -> bool:
        return bool(self._cache.value("SELECT visible FROM commits WHERE hash = ?", commit))

    def record(self, commit: str) -> Record | None:
        """None unless it was taken for a fix."""
        if not (data := self._cache.details(commit)):
            return None
        return self.with_revert(Record(data["fields"], data["content"]))

    def with_revert(self, record: Record) -> Record:
        revert = self._reverted_by(record.id)
        return Record(record.fields | {"reverted_by": revert}, record.content) if revert else record

    def _reverted_by(self, commit: str) -> str:
        """A revert that was itself reverted does not count."""
        reverts = self._cache.rows(
            "SELECT hash FROM reverts JOIN commits USING (hash) WHERE visible "
            "AND target BETWEEN ?1 AND ?2 AND ?2 LIKE target || '%' AND hash != ?2 ORDER BY hash",
            commit[:_SHORTEST_HASH],
            commit,
        )
        return next((name for (name,) in reverts if not self._reverted_by(name)), "")

    def _move_to_head(self, *, only_if_few: bool) -> None:
        cache = self._cache
        before = cache.note(_TIP)
        is_comparable = before and self.head and git.commit_named(self.root, before)
        difference = self._difference(before, self.head) if is_comparable else None
        most = [f"--max-count={_FEW_COMMITS + 1}"] if only_if_few else []
        hidden, shown = difference or ([], self._listed(*most, self.head) if self.head else [])
        if only_if_few and len(shown) > _FEW_COMMITS:
            self.is_behind = True
            return
        with cache.writing():
            if cache.note(_TIP) == before:
                self._enlist(shown)
                for table, name in (("commits", "hash"), ("fixes", "name")):
                    update = f"UPDATE {table} SET visible = ?"
                    listed = f"{update} WHERE {name} IN (SELECT value FROM json_each(?))"
                    cache.rows(*((listed, 0, hidden) if difference else (update, 0)))
                    cache.rows(listed, 1, shown)
                cache.write_note(_TIP, self.head)
                return
        # Another process has moved it meanwhile, so the difference is out of date.
        if cache.note(_TIP) != self.head:
            self._move_to_head(only_if_few=only_if_few)

    def _enlist(self, hashes: list[str]) -> None:
        """`unread` is also a commit's turn, so that the newest are read first."""
        self._cache.rows(
            "INSERT OR IGNORE INTO commits SELECT value, 0, key + 1 FROM json_each(?)", hashes
        )

    def _listed(self, *selection: str) -> list[str]:
        return git.run(self.root, *_ORDINARY, *selection, "--").split()

    def _difference(self, old: str, new: str) -> tuple[list[str], list[str]]:
        listed = self._listed("--left-right", f"{old}...{new}")
        return [n[1:] for n in listed if n[0] == "<"], [n[1:] for n in listed if n[0] == ">"]

    def _read(self, hashes: list[str], deadline: float | None) -> None:
        if not hashes:
            return
        from zero_memory.fixes.commits import PendingCommits, read_all

        batch = PendingCommits(self.root, self._cache, Analyzer(self._language))
        with closing(read_all(self.root, hashes)) as commits:
            for _ in self._feedback.track(hashes, "Reading git's history"):
                if (commit := next(commits, None)) is None:
                    self.is_damaged = True
                    continue
                batch.add(commit)
                if len(batch) == _BATCH:
                    batch.write()
                    if deadline and time.monotonic() > deadline:
                        self.is_behind = True
                        break
        batch.write()
