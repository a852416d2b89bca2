"""The real fixes that came with a test, and whose lines are still in today's code."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from benchmarks.repositories import Commit
from benchmarks.rewrites.cases import Test
from benchmarks.rewrites.switching_off import find_tests, whole
from benchmarks.rewrites.syntax import GRAMMARS, Source
from benchmarks.rewrites.workspace import Workspace

# A larger commit does more than fix a bug, so not each of its lines is the fix.
_MOST_LINES = 40
_MOST_TESTS = 6
_LEAST_SHARE_LEFT = 0.7
_HUNK = re.compile(rb"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.M)
_BLAMED = re.compile(rb"^([0-9a-f]{40,}) \d+ (\d+) (\d+)$", re.M)


class Fix(NamedTuple):
    commit: Commit
    rows: dict[str, set[int]]
    """Where the lines that it added are today, by file and counted from 0."""
    tests: tuple[Test, ...]


class History:
    def __init__(self, clone: Workspace) -> None:
        self._clone = clone
        self._blame = cache(self._read_blame)
        self.source = cache(self._parse)
        self.tests_in = cache(lambda path: find_tests(self.source(path)))

    def fixes(self) -> Iterator[Fix]:
        for commit in self._clone.commits:
            if not commit.is_tested_fix or not all(map(_has_grammar, commit.sources)):
                continue
            paths = filter(None, map(self._clone.path_today, commit.sources))
            rows = {p: self._blame(p).get(commit.id, set()) for p in paths if _has_grammar(p)}
            left = sum(map(len, rows.values()))
            if not 0 < left <= _MOST_LINES:
                continue
            added = sum(len(self._added_rows(commit, path)) for path in commit.sources)
            if added <= _MOST_LINES and left >= _LEAST_SHARE_LEFT * added:
                tests = tuple(self._tests(commit))
                if 0 < len(tests) <= _MOST_TESTS:
                    yield Fix(commit, rows, tests)

    def _tests(self, commit: Commit) -> Iterator[Test]:
        """Those to which it added lines, and that still have their names."""
        for path in filter(_has_grammar, commit.paths):
            today = self._clone.path_today(path)
            added = self._added_rows(commit, path) if today and path not in commit.sources else None
            if not today or not added or not _has_grammar(today):
                continue
            then = Source(path, self._clone.git("show", f"{commit.id}:{path}"))
            for name, test in find_tests(then).items():
                rows = range(whole(test).start_point.row, test.end_point.row + 1)
                if added.intersection(rows) and name in self.tests_in(today):
                    yield Test(today, name)

    def _added_rows(self, commit: Commit, path: str) -> set[int]:
        patch = self._clone.git("diff-tree", "-w", "-U0", f"{commit.id}^", commit.id, "--", path)
        return {row for start, count in _HUNK.findall(patch) for row in _rows(start, count or b"1")}

    def _read_blame(self, path: str) -> dict[str, set[int]]:
        blame = self._clone.git("blame", "-w", "--incremental", "HEAD", "--", path)
        rows: dict[str, set[int]] = {}
        for commit, start, count in _BLAMED.findall(blame):
            rows.setdefault(os.fsdecode(commit), set()).update(_rows(start, count))
        return rows

    def _parse(self, path: str) -> Source:
        return Source(path, self._clone.code[path] or b"")


def _rows(first_line: bytes, count: bytes) -> range:
    return range(int(first_line) - 1, int(first_line) - 1 + int(count))


def _has_grammar(path: str) -> bool:
    return PurePosixPath(path).suffix in GRAMMARS
