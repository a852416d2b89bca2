"""Sets a case beside the work tree: which tests are its own, and whether they are as they were."""

from collections import Counter
from contextlib import suppress
from functools import cached_property

from zero_memory.errors import UnreadableError
from zero_memory.fixes.known import KnownFixes
from zero_memory.fixes.trees import GitTree, as_text
from zero_memory.git.patches import FilePatch, applied, read_patch
from zero_memory.limits import ATTACHMENT_BYTES
from zero_memory.matching.trees import Tree
from zero_memory.model.fixes import FixStatus
from zero_memory.model.record import Record, is_commit_id
from zero_memory.proof.locating import Locator, earlier_body, fits, wordings
from zero_memory.proof.regression_tests import (
    RegressionTest,
    failed_rows,
    points_to,
    regression_tests_of,
)
from zero_memory.proof.runners import Test
from zero_memory.proof.verdicts import Subject
from zero_memory.store.store import Store
from zero_memory.syntax.roles import can_hold_a_fix, can_hold_tests
from zero_memory.syntax.suites import test_name, tests_in
from zero_memory.system.files import read_bytes


def subject_of(known: KnownFixes, locator: Locator, record: Record) -> Subject:
    return _Past(known, locator, record).subject()


def failing_logs(store: Store, record: Record) -> dict[tuple[str, ...], str]:
    """What each command printed before the fix."""
    logs = {}
    for entry in record.proofs:
        if entry.command and entry.has_failed:
            with suppress(OSError, ValueError, UnreadableError):
                data = read_bytes(store.path(record.id, entry.file), ATTACHMENT_BYTES)
                logs[entry.command] = data.decode(errors="replace")
    return logs


class _Past:
    """The project's tests as they were when one case was proved."""

    def __init__(self, known: KnownFixes, locator: Locator, record: Record) -> None:
        self._known, self._locator, self._record = known, locator, record
        self._reproved_at = next((entry.commit for entry in record.proofs if entry.commit), "")
        commit = self._reproved_at or record.text("commit")
        self._head = GitTree(known.blobs, commit) if is_commit_id(commit) else None
        self._logs = failing_logs(known.catalog.store_for(record.scope), record)
        self._log = "\n".join(self._logs.values())

    def subject(self) -> Subject:
        guards, namesakes = [], {}
        for name in regression_tests_of(self._record):
            found = self._locator.find(name, self._head)
            own = self._own(name, found)
            if others := [test for test in found if test not in own]:
                namesakes[name] = others
            guard = RegressionTest(name, (*own,)) if own else self._missing(name, bool(others))
            guards.append(guard._replace(rows=failed_rows(name, self._log)))
        fix = self._untouched_fix() or self._known.status_of(self._record)
        edited = self._edited(guards, fix)
        return Subject(self._record, guards, fix, namesakes, self._logs, edited)

    @cached_property
    def _patch(self) -> list[FilePatch]:
        return read_patch(self._known.cases.patch(self._record))

    @cached_property
    def _tree(self) -> Tree | None:
        """Work is resolved before it is committed, so its diff lies on top of its commit."""
        if not self._head or self._reproved_at or self._record.fix_commit_named:
            return self._head
        texts = {}
        for file in self._patch:
            old = self._known.blobs.read(file.old_blob) if file.old_blob else b""
            if old is not None:
                texts[file.path] = applied(file.hunks, as_text(old), loosely=True) or file.marked(
                    "+"
                )
        return Tree(texts, self._head)

    def _untouched_fix(self) -> FixStatus | None:
        """Most fixes stand word for word, which is much quicker to see than to look for them."""
        files = [file for file in self._patch if can_hold_a_fix(file.path)]
        for file in files:
            text = f"\n{self._known.work_tree.text(file.path)}\n"
            sides = (
                ["\n".join(["", *hunk.marked(marks), ""]) in text for marks in (" -", " +")]
                for hunk in file.hunks
            )
            if {(old, new) for old, new in sides} != {(False, True)}:
                return None
        return FixStatus("in-place", files[0].path) if files else None

    def _own(self, name: str, found: list[Test]) -> list[Test]:
        """Of the tests of this name: the one that failed, or else any that has appeared since."""
        if shown := [t for t in found if fits(t, name) and points_to(self._log, t.file)]:
            return shown
        if not (found and self._tree and self._origins(name)):
            return found
        return [test for test in found if not self._locator.had(test, self._tree)]

    def _origins(self, name: str) -> list[str]:
        """The files in which the test stood when it failed."""
        if not self._tree:
            return []
        files = self._locator.files_with(name, self._tree, self._record.files)
        return [file for file in files if points_to(self._log, file)]

    def _missing(self, name: str, has_namesakes: bool) -> RegressionTest:
        body = earlier_body(name, [file.marked("+") for file in self._patch], self._head)
        if body and (places := self._locator.with_body(body, self._tree)):
            return RegressionTest(name, (*places,), is_renamed=True)
        # Only a test that the project is known to have had can be missed.
        was_there = bool(body) or ".py::" in name
        is_gone = has_namesakes or (was_there and not self._locator.may_exist(name))
        return RegressionTest(name, is_gone=is_gone)

    def _edited(self, guards: list[RegressionTest], fix: FixStatus) -> str:
        """A test that no longer says what it did. A revert takes a fix's assertions with it.

        Where the fix has only been rewritten, the test may be too, if it checks no less.
        """
        if fix.state == "in-place":
            return ""
        is_undone = fix.state == "undone"
        if is_undone and not guards and not self._reproved_at:
            added = (file.marked("+") for file in self._patch if can_hold_tests(file.path))
            names = (name for text in added for _, name in tests_in(text))
            return next((name for name in names if not self._locator.find(name)), "")
        for guard in guards:
            if self._tree and guard.places and not guard.is_renamed:
                files = [test.file for test in guard.places]
                then = wordings(guard.name, self._tree, self._origins(guard.name) or files)
                now = wordings(guard.name, self._known.work_tree, files)
                for old in then - now:
                    if is_undone or (now and all(_checks_less(old, new) for new in now)):
                        return test_name(guard.name)
        return ""


def _checks_less(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    """It has lost a value or a statement, and not merely had a name replaced by another."""
    lost = Counter(old) - Counter(new)
    return len(new) < len(old) or not all(token.isidentifier() for token in lost)
