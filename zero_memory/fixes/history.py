"""The fixes in git's history, kept equal to what `HEAD` can reach.

What is read of a commit never changes. A rebase or a switch only changes which are visible.
"""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

from zero_memory.errors import BusyError
from zero_memory.feedback import Feedback
from zero_memory.fixes.database import Database
from zero_memory.index.analysis import Analyzer
from zero_memory.index.corpus import Candidate, Meaning
from zero_memory.model.filters import Filters
from zero_memory.model.record import Record, digest
from zero_memory.system import git, repository

# A merge has no change of its own, and a first commit mends nothing.
_ORDINARY = ("rev-list", "--min-parents=1", "--max-parents=1")
_BATCH = 500
_FEW_COMMITS = 150
_TIP, _SHAPE = "tip", "shape"
_SHORTEST_HASH = 7
# Ranking one takes longer than finding all, and a search must stay nearly as quick as without them.
_MOST_CANDIDATES = 20


class History:
    def __init__(self, root: Path, database: Database, language: str, feedback: Feedback) -> None:
        self.root = root
        self._database = database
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
    def shape(self) -> str:
        """Stands for all that gives a commit other parents or files than it was made with."""
        replaced = git.run(self.root, "for-each-ref", "refs/replace").encode()
        files = (repository.common_git_folder(self.root) / n for n in ("shallow", "info/grafts"))
        return digest(b"\0".join([replaced, *(f.read_bytes() for f in files if f.is_file())]))

    @property
    def is_shallow(self) -> bool:
        return bool(repository.shallow_commits(self.root))

    def follow(self, patience: float | None) -> None:
        """Read the new commits, for so many seconds. With no time at all, only if they are few."""
        if self._database.note(_SHAPE) != self.shape:
            self._database.forget_history(_SHAPE, self.shape)
        if self._database.note(_TIP) != self.head:
            self._move_to_head(is_hurried=patience == 0)
        unread = "SELECT hash FROM commits WHERE unread AND visible ORDER BY unread LIMIT ?"
        hashes = [row[0] for row in self._database.rows(unread, _FEW_COMMITS + 1)]
        if len(hashes) <= _FEW_COMMITS:
            self._read(hashes, None)
        elif patience == 0:
            self.is_behind = True
        else:
            from zero_memory.system.lock import PATIENCE_SECONDS, locked

            deadline = time.monotonic() + patience if patience else None
            try:
                # Whoever comes second waits, and then finds little left to read.
                with locked(
                    self._database.path.with_name("history.lock"), patience or PATIENCE_SECONDS
                ):
                    self._read([row[0] for row in self._database.rows(unread, -1)], deadline)
            except BusyError:
                self.is_behind = True

    def reach_of(self, commit: str) -> tuple[set[str], set[str]]:
        """The commits that only `HEAD` can reach, and those that only `commit` can, now read."""
        if commit == self.head:
            return set(), set()
        hidden, extra = (
            self._difference(self.head, commit) if self.head else ([], self._listed(commit))
        )
        with self._database.writing():
            self._enlist(extra)
        unread = (
            "SELECT hash FROM commits WHERE unread AND hash IN (SELECT value FROM json_each(?))"
        )
        self._read([row[0] for row in self._database.rows(unread, extra)], None)
        return set(hidden), set(extra)

    def count_guarded(self, hidden: set[str], extra: set[str]) -> int:
        """Of the fixes that a commit can reach, given its `reach_of`."""
        query = (
            "SELECT count(*) FROM fixes WHERE is_guarded "
            "AND (visible OR name IN (SELECT value FROM json_each(?))) "
            "AND name NOT IN (SELECT value FROM json_each(?))"
        )
        return int(self._database.value(query, list(extra), list(hidden)))

    def guarded(self) -> list[str]:
        """The commits that are surely fixes, newest first."""
        query = "SELECT name FROM fixes WHERE is_guarded AND visible ORDER BY seconds DESC, number"
        return [row[0] for row in self._database.rows(query)]

    def is_visible(self, commit: str) -> bool:
        return bool(self._database.value("SELECT visible FROM commits WHERE hash = ?", commit))

    def record(self, commit: str) -> Record | None:
        """None unless it was taken for a fix."""
        if not (data := self._database.details(commit)):
            return None
        return self.with_revert(Record(data["fields"], data["content"]))

    def with_revert(self, record: Record) -> Record:
        revert = self._reverted_by(record.id)
        return Record(record.fields | {"reverted_by": revert}, record.content) if revert else record

    def _reverted_by(self, commit: str) -> str:
        """A revert that was itself reverted does not count."""
        reverts = self._database.rows(
            "SELECT hash FROM reverts JOIN commits USING (hash) WHERE visible "
            "AND target BETWEEN ?1 AND ?2 AND ?2 LIKE target || '%' AND hash != ?2 ORDER BY hash",
            commit[:_SHORTEST_HASH],
            commit,
        )
        return next((name for (name,) in reverts if not self._reverted_by(name)), "")

    def _move_to_head(self, *, is_hurried: bool) -> None:
        database = self._database
        before = database.note(_TIP)
        is_comparable = before and self.head and git.commit_named(self.root, before)
        difference = self._difference(before, self.head) if is_comparable else None
        most = [f"--max-count={_FEW_COMMITS + 1}"] if is_hurried else []
        hidden, shown = difference or ([], self._listed(*most, self.head) if self.head else [])
        if is_hurried and len(shown) > _FEW_COMMITS:
            self.is_behind = True
            return
        with database.writing():
            if database.note(_TIP) == before:
                self._enlist(shown)
                for table, name in (("commits", "hash"), ("fixes", "name")):
                    update = f"UPDATE {table} SET visible = ?"
                    listed = f"{update} WHERE {name} IN (SELECT value FROM json_each(?))"
                    database.rows(*((listed, 0, hidden) if difference else (update, 0)))
                    database.rows(listed, 1, shown)
                database.write_note(_TIP, self.head)
                return
        # Another process has moved it meanwhile, so the difference is out of date.
        if database.note(_TIP) != self.head:
            self._move_to_head(is_hurried=is_hurried)

    def _enlist(self, hashes: list[str]) -> None:
        """`unread` is also a commit's turn, so that the newest are read first."""
        self._database.rows(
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

        batch = PendingCommits(self.root, self._database, self.analyzer)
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

    # From here on, what searching needs: see `Searchable`.

    @cached_property
    def analyzer(self) -> Analyzer:
        return Analyzer(self._language)

    @cached_property
    def size(self) -> int:
        return int(self._database.value("SELECT count(*) FROM fixes WHERE visible"))

    def frequencies(self, terms: Collection[str]) -> dict[str, int]:
        return dict(self._postings("term, count(*)", terms, "GROUP BY term"))

    def terms_starting(self, prefix: str, limit: int) -> list[str]:
        rows = self._database.rows(
            "SELECT DISTINCT term FROM terms JOIN fixes ON number = fix "
            "WHERE term >= ?1 AND term < ?1 || char(1114111) AND visible ORDER BY term LIMIT ?2",
            prefix,
            limit,
        )
        return [row[0] for row in rows]

    def candidates(
        self,
        query: Mapping[str, float],
        filters: Filters,
        limit: int,
        meaning: Meaning | None = None,
    ) -> list[Candidate]:
        scores: dict[str, float] = {}
        matched: dict[str, list[str]] = {}
        for name, term, weight in self._postings(
            "name, term, weight",
            query,
            "AND seconds BETWEEN ?2 AND ?3 AND (?4 = '[]' OR EXISTS (SELECT 1 FROM details, "
            "json_each(data, '$.fields.files') AS own, json_each(?4) AS asked "
            "WHERE details.fix = number AND instr(own.value || '/', asked.value || '/') = 1)) "
            "ORDER BY term",
            filters.since or 0,
            filters.until or float("inf"),
            list(filters.files),
        ):
            scores[name] = scores.get(name, 0) + query[term] * weight
            matched.setdefault(name, []).append(term)
        best = sorted(scores, key=lambda name: (-scores[name], name))[
            : min(limit, _MOST_CANDIDATES)
        ]
        records = filter(None, map(self.record, best))
        return [Candidate(r, scores[r.id], frozenset(matched[r.id])) for r in records]

    def cases_of(self, records: Sequence[Record]) -> list[Record]:
        return list(records)

    def _postings(
        self, columns: str, terms: Iterable[str], rest: str, *values: object
    ) -> list[Any]:
        return self._database.rows(
            f"SELECT {columns} FROM terms CROSS JOIN fixes ON number = fix "
            f"WHERE term IN (SELECT value FROM json_each(?1)) AND visible {rest}",
            list(terms),
            *values,
        )
