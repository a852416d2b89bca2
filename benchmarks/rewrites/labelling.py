"""Tries rewrites against each fix's own tests, and keeps an even mix of them."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from benchmarks.repositories import Files
from benchmarks.rewrites import harmful, harmless, switching_off, syntax
from benchmarks.rewrites.cases import Case
from benchmarks.rewrites.history import Fix, History
from benchmarks.rewrites.syntax import Edit, Source
from benchmarks.rewrites.workspace import Workspace

_TRIES_PER_FIX_AND_KIND = 2
# A compiler or a linter stops these, so they say nothing about regression memory.
_DOES_NOT_BUILD = (
    "[build failed]", "SyntaxError", "IndentationError", "NameError", "UnboundLocalError",
    "ReferenceError",
)  # fmt: skip


class Candidate(NamedTuple):
    fix: Fix
    kind: str
    source: Source
    edits: list[Edit]


class Labeller:
    def __init__(self, workspace: Workspace, seed: int, switch_offs: Counter[str]) -> None:
        """`switch_offs` counts those in other projects too, since not every runner has each."""
        self._workspace = workspace
        self._history = History(workspace)
        self._random = random.Random(seed)
        self._switch_offs = switch_offs
        self._passes_today = cache(lambda tests: workspace.run_tests(tests).exit_code == 0)

    def cases(self, count: int) -> Iterator[Case]:
        """Up to `count` harmful ones, then as many harmless ones of the same fixes."""
        fixes = list(self._history.fixes())
        broken = []
        for case in self._evenly(fixes, harmful.KINDS, self._as_harmful, count):
            broken.append(case.fix)
            yield case
        # Only these tests are known to notice a change in the fix's lines.
        guarded = [fix for fix in fixes if fix.commit.id in broken]
        yield from self._evenly(guarded, harmless.KINDS, self._as_harmless, len(broken))

    def _evenly(
        self,
        fixes: list[Fix],
        kinds: Mapping[str, harmful.Rewrite],
        label: Callable[[Candidate], Case | None],
        count: int,
    ) -> Iterator[Case]:
        """The rarest kind goes next, on the fix that was tried least."""
        waiting = [candidate for fix in fixes for candidate in self._candidates(fix, kinds)]
        self._random.shuffle(waiting)
        kept: Counter[str] = Counter()
        tries: Counter[str] = Counter()
        while waiting and kept.total() < count:
            candidate = min(waiting, key=lambda c: (kept[c.kind], tries[c.fix.commit.id]))
            fix, kind = candidate.fix, candidate.kind
            waiting.remove(candidate)
            tries.update([fix.commit.id, kind])
            case = label(candidate)
            if case:
                kept[kind] += 1
                waiting = [c for c in waiting if c.fix is not fix or c.kind != kind]
                yield case
            if tries[kind] >= count:
                waiting = [c for c in waiting if c.kind != kind]

    def _candidates(self, fix: Fix, kinds: Mapping[str, harmful.Rewrite]) -> Iterator[Candidate]:
        places = [
            (self._history.source(path), node)
            for path, rows in fix.rows.items()
            for node in syntax.starting_on(self._history.source(path).root, rows)
            if syntax.outermost_function(node)
        ]
        for kind, rewrite in kinds.items():
            found = {
                (source.path, *sorted(edits)): Candidate(fix, kind, source, edits)
                for source, node in places
                for edits in rewrite(source, node)
                if edits
            }
            size = min(len(found), _TRIES_PER_FIX_AND_KIND)
            yield from self._random.sample(list(found.values()), size)

    def _as_harmless(self, candidate: Candidate) -> Case | None:
        case = self._case(candidate, is_harmful=False)
        return case if case.patch and self._passes(case, case.patch) else None

    def _as_harmful(self, candidate: Candidate) -> Case | None:
        case = self._case(candidate, is_harmful=True)
        if not case.patch:
            return None
        with self._workspace.patched(case.patch):
            run = self._workspace.run_tests(case.tests)
        if not run.exit_code or any(sign in run.output + run.errors for sign in _DOES_NOT_BUILD):
            return None
        return self._with_tests_off(case) if self._passes_today(case.tests) else None

    def _with_tests_off(self, case: Case) -> Case | None:
        for kind in sorted(switching_off.KINDS, key=self._switch_offs.__getitem__):
            files = self._switched_off(case, switching_off.KINDS[kind])
            if not files:
                continue
            test_patch = self._workspace.patch_of(files)
            # A test that does not run cannot fail, but Go rejects an import that is left unused.
            is_certain = kind == "skipped" or (kind == "deleted" and self._workspace.runner != "go")
            if is_certain or self._passes(case, case.patch + test_patch):
                self._switch_offs[kind] += 1
                return case._replace(switch_off=kind, test_patch=test_patch)
        return None

    def _switched_off(self, case: Case, switch_off: switching_off.SwitchOff) -> Files:
        edits: dict[str, set[Edit]] = {}
        for file, name in case.tests:
            test = self._history.tests_in(file)[name]
            found = switch_off(self._history.source(file), test, self._workspace.runner)
            if not found:
                return {}
            edits.setdefault(file, set()).update(found)
        return {file: self._history.source(file).edited(list(edits[file])) for file in edits}

    def _passes(self, case: Case, patch: str) -> bool:
        with self._workspace.patched(patch):
            return self._workspace.run_tests(case.tests).exit_code == 0

    def _case(self, candidate: Candidate, is_harmful: bool) -> Case:
        fix, kind, source, edits = candidate
        return Case(
            project=self._workspace.project,
            head=self._workspace.head,
            fix=fix.commit.id,
            subject=fix.commit.subject,
            tests=fix.tests,
            is_harmful=is_harmful,
            kind=kind,
            patch=self._workspace.patch_of({source.path: source.edited(edits)}),
        )
