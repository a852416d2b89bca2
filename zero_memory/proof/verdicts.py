"""Judges one case by one run. No I/O."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from zero_memory.failures.likeness import compare
from zero_memory.model.checks import CANNOT_RUN, HOLDS, REGRESSED, UNGUARDED
from zero_memory.model.fixes import FixStatus
from zero_memory.model.record import Record
from zero_memory.model.signature import Signature
from zero_memory.proof.regression_tests import RegressionTest, Run, points_to
from zero_memory.proof.runners import Test
from zero_memory.syntax.suites import test_name
from zero_memory.system.process import SHELL_CANNOT_RUN


class Verdict(NamedTuple):
    status: str
    reason: str
    """What follows the command in a sentence."""
    is_final: bool = True
    """False if running the case's tests alone could say more."""
    is_same_failure: bool = False


class Subject(NamedTuple):
    """A case, with what the work tree says of it."""

    record: Record
    guards: Sequence[RegressionTest]
    fix: FixStatus
    namesakes: Mapping[str, Sequence[Test]]
    """By a guard's name: other tests, which a runner may call the same."""
    logs: Mapping[tuple[str, ...], str]
    """What each command printed before the fix."""
    edited: str
    """If its fix is not in place: a test of it that no longer says what it did."""
    passed_then: int = 0
    """How many tests the command counted as passed when the case was proved."""

    def as_shown_by(self, command: tuple[str, ...]) -> "Subject":
        """With only the tests that failed under this command. One that has none is judged whole."""
        showing = [entry.command for entry in self.record.proofs if entry.failed_before]
        guards = self.guards if command in showing else ()
        if len(showing) > 1 and (log := self.logs.get(command)):
            guards = [guard for guard in guards if test_name(guard.name) in log]
        proofs = (e for e in self.record.proofs if e.command == command and e.verified_by)
        return self._replace(guards=guards, passed_then=next((e.passed or 0 for e in proofs), 0))

    @property
    def has_lost_its_tests(self) -> bool:
        return bool(self.guards) and all(guard.is_gone for guard in self.guards)


def judge(case: Subject, run: Run, *, is_shared: bool = False) -> Verdict:
    """A run that `is_shared` with other cases says nothing of how its own command ends."""
    if run.finished.timed_out:
        return Verdict(CANNOT_RUN, "did not end within the time limit", is_final=False)
    if failing := [guard for guard in case.guards if _fails(case, run, guard)]:
        return _regressed(case, run, f" in {failing[0].name}")
    if lost := _lost_row(case, run):
        # A filter in the command may be all that keeps it from running.
        return _unguarded(case, _no_longer_has(lost))._replace(is_final=False)
    if passing := [guard for guard in case.guards if _passes(case, run, guard)]:
        return _held(case, run, [guard for guard in case.guards if guard not in passing], is_shared)
    if case.has_lost_its_tests and not any(map(run.skips, case.guards)):
        return without_tests(case)
    return _by_whole_run(case, run)


def _by_whole_run(case: Subject, run: Run) -> Verdict:
    """The run names none of the case's tests as passed or failed, or the case has none."""
    if not case.guards and _is_same_failure(case, run):
        return _regressed(case, run, "")
    if run.ran_no_test and (run.has_failed or not case.guards):
        return Verdict(CANNOT_RUN, f"ran no test{_and_undone(case)}", is_final=False)
    if run.finished.exit_code in SHELL_CANNOT_RUN:
        return Verdict(CANNOT_RUN, f"exited {run.finished.exit_code}: it needs a missing program")
    if case.guards and (silence := _silence(case, run)):
        return Verdict(CANNOT_RUN, silence + _and_undone(case), is_final=False)
    if run.has_failed and run.tally and not case.guards and case.fix.state == "in-place":
        unknown = "fails, but its fix is in place, and no test is known to have shown its bug"
        return Verdict(CANNOT_RUN, unknown)
    if run.has_failed:
        return _regressed(case, run, "")
    if case.guards and not _counts_every_test(case, run):
        unsaid = f"passed, but does not say whether {case.guards[0].name} ran{_and_undone(case)}"
        remedy = f"Have it list its tests, or give the case a command of its own: {_reprove(case)}"
        return Verdict(CANNOT_RUN, f"{unsaid}. {remedy}", is_final=False)
    if case.passed_then and not run.tally:
        return Verdict(CANNOT_RUN, f"passed, but no longer reports any test{_and_undone(case)}")
    return _holds(case, "passed")


def without_tests(case: Subject) -> Verdict:
    return _unguarded(case, _no_longer_has(case.guards[0].name))


def _no_longer_has(test: str) -> str:
    return f"no longer has {test}, which showed the bug"


def _fails(case: Subject, run: Run, guard: RegressionTest) -> bool:
    def is_among(tests: Sequence[Test]) -> bool:
        return any(points_to(run.finished.log, test.file) for test in tests)

    others = case.namesakes.get(guard.name, ())
    is_anothers = others and (guard.is_gone or (is_among(others) and not is_among(guard.places)))
    return run.fails(guard) and not is_anothers


def _passes(case: Subject, run: Run, guard: RegressionTest) -> bool:
    """Of a guard that does not fail."""
    is_anothers = guard.name in case.namesakes and (guard.is_gone or run.skips(guard))
    return run.lists_as_passed(guard) and not run.lacks_rows(guard) and not is_anothers


def _lost_row(case: Subject, run: Run) -> str:
    """A row that showed the bug, of which a run of the test's other rows says nothing."""
    if run.has_failed:
        return ""
    for guard in filter(run.lists_as_passed, case.guards):
        for row in run.lacks_rows(guard):
            if row not in run.listing.skipped:
                return guard.name + row
    return ""


def _counts_every_test(case: Subject, run: Run) -> bool:
    """For a run that names no test: its own count shows that it left none out."""
    if not run.tally or run.listing.leaves_some_out or case.fix.state == "undone":
        return False
    is_missing = any(guard.is_gone for guard in case.guards)
    return run.tally.passed >= case.passed_then and not is_missing


def _unguarded(case: Subject, lost: str) -> Verdict:
    if case.fix.state == "undone":
        return Verdict(REGRESSED, lost + _and_undone(case))
    return Verdict(UNGUARDED, f"{lost}. Restore it, or give it another: {_reprove(case)}")


def _holds(case: Subject, said: str) -> Verdict:
    if not case.edited:
        return Verdict(HOLDS, said + _and_undone(case, ", although"))
    reason = f"{said}, but {case.edited} is not the test that it was{_and_undone(case)}"
    status = REGRESSED
    if case.fix.state != "undone":
        status, reason = UNGUARDED, f"{reason}, and its fix cannot be seen in place"
    return Verdict(status, f"{reason}. If the bug is mended in another way: {_reprove(case)}")


def _reprove(case: Subject) -> str:
    return f"zero work reprove {case.record.short_id} -- COMMAND"


def _regressed(case: Subject, run: Run, where: str) -> Verdict:
    if _is_same_failure(case, run):
        reason = f"fails as it did before the fix{_and_undone(case)}"
        return Verdict(REGRESSED, reason, is_same_failure=True)
    has_failed_before = bool(Signature.from_fields(case.record.fields.get("signature")))
    how = where or f" (exit code {run.finished.exit_code})"
    difference = ", but not as it did before" if has_failed_before else ""
    return Verdict(REGRESSED, f"fails{how}{difference}{_and_undone(case)}")


def _held(case: Subject, run: Run, silent: list[RegressionTest], is_shared: bool) -> Verdict:
    """Some of its tests passed, and none failed. One that a failure cut off may still fail."""
    there = [guard for guard in silent if not guard.is_gone]
    failure = "shared a run that failed" if is_shared else "fails"
    said = f"{failure}, but the tests that showed this bug pass" if run.has_failed else "passed"
    if there and run.has_failed:
        return Verdict(CANNOT_RUN, f"fails before it runs {there[0].name}", is_final=False)
    if renamed := next((guard for guard in case.guards if guard.is_renamed), None):
        said += f", with {renamed.name} renamed to {renamed.places[0].name}"
    # The test that is silent may be the only one that would notice.
    if there:
        reason = f"{said}, but {there[0].name} did not run{_and_undone(case)}"
        return Verdict(CANNOT_RUN, reason, is_final=False)
    if silent:
        said += f", but {silent[0].name} is gone"
    return _unguarded(case, said) if silent and case.fix.state != "in-place" else _holds(case, said)


def _silence(case: Subject, run: Run) -> str:
    """Why the run says nothing of the case's tests."""
    guard = min(case.guards, key=lambda guard: guard.is_gone)
    if run.listing.passed or run.ran_no_test or run.skips(guard):
        ended = "fails" if run.has_failed else "passed"
        name = guard.name + "".join(run.lacks_rows(guard)[:1])
        is_sure = run.ran_no_test or run.skips(guard)
        fate = "did not run" if is_sure else "is not among the tests that it lists as passed"
        return f"{ended}, but {name}, which showed the bug, {fate}"
    if run.signature.tests:
        return f"fails in other tests, and does not say whether {guard.name} ran"
    return ""


def _is_same_failure(case: Subject, run: Run) -> bool:
    before = Signature.from_fields(case.record.fields.get("signature"))
    # Only the log has the values, as in `assert 7 == 0`.
    logged = run.read("\n".join(case.logs.values())).failures
    detailed = tuple(failure for failure in logged if failure.test in before.tests)
    before = before._replace(failures=before.failures + detailed)
    # A later proof may name a test otherwise than the signature does.
    known = {test_name(t): t for t in before.tests} | {test: test for test in before.tests}
    own = {
        name: known.get(guard.name) or known.get(test_name(guard.name), guard.name)
        for guard in case.guards
        for name in guard.names
    }
    now = run.signature
    if own:
        failures = (
            f._replace(test=own.get(f.test, "")) for f in now.failures if f.test in ("", *own)
        )
        now = Signature(tuple(failures), tuple(own[test] for test in now.tests if test in own))
    likeness = compare(now, before)
    is_alike = likeness.fails_exactly if own else likeness.fails_alike
    is_same_message = not own and {f[:3] for f in now.failures} & {f[:3] for f in before.failures}
    return bool(likeness.crash or likeness.message or is_alike or is_same_message)


def _and_undone(case: Subject, joint: str = ", and") -> str:
    return f"{joint} its fix in {case.fix.place} has been undone" * (case.fix.state == "undone")
