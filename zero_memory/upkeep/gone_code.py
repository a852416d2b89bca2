"""Finds the records whose code has been deleted, and not merely moved."""

import os
import re
import time
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from zero_memory import git
from zero_memory.briefs import counted
from zero_memory.fixes.known import KnownFixes
from zero_memory.git import repository
from zero_memory.model.record import Record, is_commit_id
from zero_memory.model.review import Suggestion
from zero_memory.store import project_files

_PATHS_AT_ONCE = 200
_NAMED_FILES = 3
_MOST_MOVES = 10
_SAMPLED_LINES, _TELLING_LINE, _LONGEST_LINE = 40, 16, 200
_MOVED_SHARE = 0.3
_BOILERPLATE = re.compile(r"(?:import|from|use|using|package|require|#|//|/\*|\*)")
# Such a record holds all the more once the code is gone.
_ASKS_FOR_REMOVAL = re.compile(
    r"\b(?:remove|delete|drop|retire|replace|get rid of)\b", re.IGNORECASE
)


class _Deletion(NamedTuple):
    commit: str
    date: str


class GoneCode:
    """A file that is only missing may be on another branch. A commit must have deleted it."""

    def __init__(self, known: KnownFixes, timeout: float) -> None:
        self._known = known
        self._root = known.root
        self._store = f"{known.catalog.shared.root.relative_to(known.root).as_posix()}/"
        self._deadline = time.monotonic() + timeout
        self._deletions: dict[str, _Deletion | None] = {}
        self._ends: dict[str, _Deletion | None] = {}
        self.gaps: list[str] = []

    def find(self, records: Sequence[Record]) -> list[Suggestion]:
        """The first `records` are looked at first, until the time is up."""
        about_code = [record for record in records if record.files or record.has_fix]
        if about_code and not repository.git_root(self._root):
            self.gaps.append("Deleted code was not looked for, because this is no git repository.")
            return []
        if not self._known.history.head:
            return []
        missing = [record for record in about_code if self._lacks_its_files(record)]
        if missing and repository.shallow_commits(self._root):
            self.gaps.append(
                "This clone is shallow, so older deletions are not known. "
                "Run `git fetch --unshallow`."
            )
        self._look_up([name for record in missing for name in _own_files(record)])
        others = [r for r in about_code if r.has_fix and not self._lacks_its_files(r)]
        turns = [(r, self._by_files) for r in missing] + [(r, self._by_fix) for r in others]
        found = []
        for done, (record, judge) in enumerate(turns):
            if time.monotonic() > self._deadline:
                self.gaps.append(
                    f"The code of {counted(len(turns) - done, 'record')} was not looked at, for "
                    "lack of time. `zero review --all` takes as long as it needs."
                )
                break
            if (evidence := judge(record)) and all(map(self._has_no_code_left, record.merged)):
                retire = ("retire", record.short_id, "--why", evidence)
                found.append(Suggestion((record,), evidence, retire))
        return found

    def _has_no_code_left(self, merged: Record) -> bool:
        """Retiring a case retires each of its occurrences, and a later one may be in other code."""
        if self._lacks_its_files(merged):
            return bool(self._by_files(merged))
        return bool(self._by_fix(merged)) if merged.has_fix else not merged.files

    def _lacks_its_files(self, record: Record) -> bool:
        names = _own_files(record)
        return bool(names) and not any(map(self._may_exist, names))

    def _may_exist(self, name: str) -> bool:
        return project_files.inside(self._root, name) is None or os.path.lexists(self._root / name)

    def _by_files(self, record: Record) -> str:
        if record.type not in ("case", "bugfix") and _ASKS_FOR_REMOVAL.search(record.title):
            return ""
        told = []
        for name in _own_files(record):
            if not (end := self._end_of(name)) or self._was_known_to(record, end):
                return ""
            told.append(f"{name} was deleted in {end.commit[:8]} on {end.date}")
        if record.has_fix and self._known.status_of(record).state not in ("gone", "unknown"):
            return ""
        more = len(told) - _NAMED_FILES
        return "; ".join(told[:_NAMED_FILES]) + (f"; and {more} more." if more > 0 else ".")

    def _by_fix(self, record: Record) -> str:
        """Its file is there, but not the functions that it mended."""
        if self._known.status_of(record).state != "gone":
            return ""
        fix = self._known.of_record(record)
        edits = fix.essentials if fix else []
        names = sorted({edit.scope.rpartition(".")[2] for edit in edits})
        if not names or not all(map(str.isidentifier, names)):
            return ""
        if any(self._grep("-w", f"-e{name}") for name in names):
            return ""
        return self._removal_of(names[0], sorted({edit.path for edit in edits}))

    def _removal_of(self, function: str, paths: list[str]) -> str:
        """Through its moves. Empty if the fix was never merged, or the removal is not committed."""
        for _ in range(_MOST_MOVES):
            question = ("log", "-1", "--no-show-signature", "--format=%H", f"-S{function}", "HEAD")
            if not (last := git.run(self._root, *question, "--", *paths).strip()):
                break
            listed = self._search("-lw", f"-e{function}", last)
            holders = (hit.partition(":")[2] for hit in listed.split("\0") if hit)
            left = [path for path in holders if not path.startswith(self._store)]
            if not left:
                return f"{function}, which it fixed, was removed from {paths[0]} in {last[:8]}."
            if left == paths:
                break
            paths = left
        return ""

    def _was_known_to(self, record: Record, end: _Deletion) -> bool:
        """The record is about the deletion, or came after it."""
        commit = record.text("commit")
        question = ("merge-base", "--is-ancestor", end.commit, commit)
        if not (is_commit_id(commit) and git.commit_named(self._root, commit)):
            return False
        return git.try_run(self._root, *question) is not None

    def _end_of(self, name: str) -> _Deletion | None:
        if name not in self._ends:
            self._ends[name] = self._follow(name)
        return self._ends[name]

    def _follow(self, name: str) -> _Deletion | None:
        """Through its renames, to the commit after which its code is nowhere."""
        for _ in range(_MOST_MOVES):
            self._look_up([name])
            if self._may_exist(name) or not (deletion := self._deletions[name]):
                return None
            shown = ("show", "--format=", "--name-status", "-M40%", "--diff-filter=AR", "-z")
            listed = git.run(self._root, *shown, deletion.commit, "--")
            renamed = re.findall(r"(?:^|\0)R\d+\0([^\0]+)\0([^\0]+)", listed)
            stem = PurePosixPath(name).stem
            added = re.findall(r"(?:^|\0)A\0([^\0]+)", listed)
            heirs = [
                *(new for old, new in renamed if old == name or old.startswith(f"{name}/")),
                # Ported to another language, or split into a package.
                *(new for new in added if stem in PurePosixPath(new).with_suffix("").parts),
            ]
            if not heirs:
                return None if self._lives_elsewhere(name, deletion) else deletion
            if any(map(self._may_exist, heirs)):
                return None
            name = heirs[0]
        return None

    def _lives_elsewhere(self, name: str, deletion: _Deletion) -> bool:
        """Git sees no rename if a file is split up, joined to another, or moved in two commits."""
        if self._known.blobs.read(f"HEAD:{name}") is not None:
            return True  # added again since, and missing only from the work tree
        data = self._known.blobs.read(f"{deletion.commit}^:{name}") or b""
        stripped = dict.fromkeys(map(str.strip, data.decode(errors="replace").splitlines()))
        lines = [
            line
            for line in stripped
            if _TELLING_LINE <= len(line) <= _LONGEST_LINE
            and line.isprintable()
            and not _BOILERPLATE.match(line)
        ]
        sample = lines[:: len(lines) // _SAMPLED_LINES + 1]
        if not sample:
            return False
        found = self._grep(*(f"-e{line}" for line in sample))
        return sum(line in found for line in sample) >= _MOVED_SHARE * len(sample)

    def _grep(self, *patterns: str) -> str:
        """The work tree's matching lines, without the store's, whose records quote old code."""
        found = self._search("--untracked", *patterns)
        hits = (line.partition("\0") for line in found.split("\n"))
        lines = (text for path, _, text in hits if text and not path.startswith(self._store))
        return "\n".join(lines)

    def _search(self, *arguments: str) -> str:
        """It is never cut short, because finding nothing is taken as evidence."""
        return git.try_run(self._root, "grep", "-IFz", *arguments) or ""

    def _look_up(self, names: list[str]) -> None:
        """Note the commit that last deleted each file or folder, in one walk for many."""
        new = [name for name in dict.fromkeys(names) if name not in self._deletions]
        for start in range(0, len(new), _PATHS_AT_ONCE):
            if start and time.monotonic() > self._deadline:
                return
            some = new[start : start + _PATHS_AT_ONCE]
            self._deletions |= dict.fromkeys(some)
            shape = ("--format=%x01%H %as", "--name-only", "--no-renames", "--diff-filter=D", "-z")
            log = git.run(self._root, "log", *shape, "--no-show-signature", "HEAD", "--", *some)
            for entry in reversed(log.split("\x01")[1:]):
                heading, *paths = entry.split("\0")
                deleted = (PurePosixPath(path.strip("\n")) for path in paths)
                places = {str(place) for path in deleted for place in (path, *path.parents)}
                self._deletions |= dict.fromkeys(places & {*some}, _Deletion(*heading.split()[:2]))


def _own_files(record: Record) -> list[str]:
    """Without those that were absent already when it was written."""
    then = record.fields.get("file_digests")
    absent = (
        {n for n in then if then[n] == project_files.ABSENT} if isinstance(then, dict) else set()
    )
    return [str(PurePosixPath(name)) for name in record.files if name not in absent]
