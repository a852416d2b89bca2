"""Decides from evidence whether a failure has been seen before, and says what that rests on.

The evidence is how a record's fix stands now, and how the failure is like the one it remembers.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from zero_memory.errors import UnreadableError
from zero_memory.failures.likeness import Likeness, compare, is_assertion, quoted_message
from zero_memory.failures.own import OwnFiles
from zero_memory.failures.reading import read_signature
from zero_memory.fixes import regressions
from zero_memory.fixes.known import KnownFixes
from zero_memory.fixes.regressions import Regression
from zero_memory.limits import LOG_BYTES
from zero_memory.model.fixes import UNKNOWN, FixStatus
from zero_memory.model.hits import Reason
from zero_memory.model.record import Record, short_id
from zero_memory.model.signature import Failure, Signature
from zero_memory.search.symptom import Symptom
from zero_memory.store import project_files
from zero_memory.syntax.suites import test_name
from zero_memory.system.files import read_bytes

# How sure a verdict is. From `_TOLD` on, it is shown unasked.
_QUIET, _TOLD, _REWRITTEN, _UNDONE, _UNDONE_AND_ALIKE = range(5)
_LOGS_READ = 2
_OCCURRENCES_COMPARED = 10
_INTERPRETER = re.compile(r"(?:^|[\s/])(?:python[\d.]*|node|deno|bun|tsx|ruby|php|java|(?:ba)?sh) ")
_TASK = re.compile(
    r"(?:^|&& )(?:make|just|tox|(?:npm|pnpm|yarn|cargo|go|dotnet|uv) (?:run|test|start))\b"
)


class Weighed(NamedTuple):
    record: Record
    rank: int
    because: tuple[Reason, ...]
    status: FixStatus

    @property
    def is_told(self) -> bool:
        return self.rank >= _TOLD


def weigh(
    known: KnownFixes, symptom: Symptom, suspects: Sequence[Record], *, blames: bool
) -> list[Weighed]:
    """The surest first. With `blames`, a fix that was lately undone needs no other evidence."""
    judge = _Judge(known, symptom)
    blames = blames and _is_about_project(symptom, judge.own)
    lately = regressions.recent_regressions(known) if blames else []
    blamed = [(known.case_of(undoing.fix.record), undoing) for undoing in lately]
    undone = {case.id: undoing for case, undoing in blamed if not judge.is_fixed_anew(case)}
    cases = {r.identity: r for r in [*(case for case, _ in blamed), *suspects]}
    found = (judge.verdict(case, undone.get(case.id)) for case in cases.values())
    verdicts = sorted(filter(None, found), key=lambda verdict: -verdict.rank)
    if verdicts and (best := verdicts[0].rank) in (_UNDONE_AND_ALIKE, _REWRITTEN):
        # What has happened to that fix explains the failure, so the others are bystanders.
        return [v if v.rank == best else v._replace(rank=_QUIET) for v in verdicts]
    return verdicts


def _is_about_project(symptom: Symptom, own: OwnFiles) -> bool:
    """A test failed, a frame is in one of its files, or the command runs its code."""
    failures, tests = symptom.signature
    if not (symptom.is_output and (symptom.title or symptom.text)):
        return False
    files = [frame.partition(":")[0] for failure in failures for frame in failure.frames]
    files = [name for name in files if name[:1] != "<"]
    # A frame of Java or .NET names a class, and the reader has kept only the project's.
    if tests or any(own.has(name) or "." not in name for name in files):
        return True
    is_bare_assertion = not files and any(map(is_assertion, failures))
    return is_bare_assertion or _runs_project(symptom.command, own)


def _runs_project(command: str, own: OwnFiles) -> bool:
    if _TASK.search(command):
        return True
    words = re.findall(r"[\w./-]*\w", command)
    if words and "/" in words[0] and own.has(words[0]):
        return True
    named = (name for word in words[1:] for name in (word, f"{word.rpartition('.')[2]}.py"))
    return bool(_INTERPRETER.search(command)) and any(map(own.has, named))


class _Judge:
    def __init__(self, known: KnownFixes, symptom: Symptom) -> None:
        self._known = known
        self._symptom = symptom
        self.own = project_files.own_files(known.root)

    def verdict(self, case: Record, undoing: Regression | None) -> Weighed | None:
        """By the occurrence that is most like the failure."""
        likenesses = map(self._likeness, (case, *case.merged[-_OCCURRENCES_COMPARED:]))
        each = (self._by_likeness(case, likeness, undoing) for likeness in likenesses)
        return max(filter(None, each), key=lambda verdict: verdict.rank, default=None)

    def is_fixed_anew(self, case: Record) -> bool:
        """An earlier fix that was undone no longer matters once a later one is in place."""
        return bool(case.merged) and self._known.status_of(case.latest_fix).state == "in-place"

    def _by_likeness(
        self, record: Record, likeness: Likeness, undoing: Regression | None
    ) -> Weighed | None:
        if undoing:
            return self._of_undoing(undoing, likeness)._replace(record=record)
        if not likeness:
            return None
        fixed = record.latest_fix
        status = self._known.status_of(fixed) if fixed.has_fix else UNKNOWN
        earlier: tuple[Reason, ...] = ()
        if status.state == "undone":
            rank, earlier = _UNDONE_AND_ALIKE, (_undone(status),)
            reason = (
                _same_failure(likeness) or _same_test(likeness.test) or _same_error(likeness.site)
            )
        elif status.state in ("changed", "in-place"):
            rank, reason = self._with_standing_fix(fixed, likeness, status)
        else:
            rank, reason = _without_code(likeness)
        return Weighed(record, rank, (*earlier, reason), status) if reason else None

    def _of_undoing(self, undoing: Regression, likeness: Likeness) -> Weighed:
        fix, status, commit = undoing
        signature = self._symptom.signature
        guards = {test_name(test) for test in fix.tests}
        test = likeness.test or next((t for t in signature.tests if test_name(t) in guards), "")
        same = _same_failure(likeness) or _same_test(test)
        function = f":{status.function.rpartition('.')[2]}"
        is_in_it = any(frame.endswith(function) for f in signature.failures for frame in f.frames)
        because = (_undone(status, commit), *filter(None, [same]))
        rank = _UNDONE_AND_ALIKE if same or is_in_it else _UNDONE
        return Weighed(fix.record, rank, because, status)

    def _with_standing_fix(
        self, record: Record, likeness: Likeness, status: FixStatus
    ) -> tuple[int, Reason | None]:
        same, test, place = _same_failure(likeness), _same_test(likeness.test), status.place
        if status.state == "changed":
            reason = same or test or _same_error(likeness.site)
            return _REWRITTEN, reason and self._since(
                reason, f"its fix in {place} was rewritten", status
            )
        if likeness.crash and not likeness.has_same_callers:
            same = None  # the fix that stands was for another way to that crash
        # Another bug in the fix's function fails the same test, but seldom with the same values.
        reason = same or (test if likeness.fails_exactly else None)
        if reason and self._is_edited(record):
            edited = f"the function of its fix in {place} was edited"
            return _REWRITTEN, self._since(reason, edited, status)
        rank, reason = (_TOLD, same) if same else (_QUIET, test)
        return rank, reason and _adding(reason, f"although its fix is in place ({place})")

    def _likeness(self, record: Record) -> Likeness:
        symptom = self._symptom
        stored = Signature.from_fields(record.fields.get("signature"))
        then = stored or read_signature(record.content, self.own)
        if record.proof and symptom.signature:
            then = self._with_logs(record, then)
        likeness = compare(symptom.signature, then)
        if likeness.crash or likeness.message:
            return likeness
        # Where the record has the message with its frames, those have just been compared.
        placed = {failure.message for failure in then.failures if failure.frames}
        messages = (message for message in symptom.messages if message not in placed)
        text = "\n".join([record.title, record.root_cause, record.content])
        return likeness._replace(message=quoted_message(messages, text))

    def _with_logs(self, case: Record, stored: Signature) -> Signature:
        """Its failing logs have the values, and are read as today's failure has been."""
        if "team_repository" in case.fields:
            return stored
        store = self._known.catalog.store_for(case.scope)
        read = Signature()
        for entry in [entry for entry in case.proofs if entry.has_failed][:_LOGS_READ]:
            with suppress(OSError, ValueError, UnreadableError):
                log = read_bytes(store.path(case.id, entry.file), 2 * LOG_BYTES)
                read = read.merged(read_signature(log.decode(errors="replace"), self.own))
        # The logs may show tests that failed for other causes, which the case left out.
        tests = tuple(test for test in stored.tests if test in read.tests) or read.tests
        failures = [failure for failure in read.failures if failure.test in (*tests, "")]
        again = {failure[:2] for failure in failures}
        others = (failure for failure in stored.failures if failure[:2] not in again)
        return Signature((*failures, *others), tuple(dict.fromkeys(stored.tests + tests)))

    def _is_edited(self, record: Record) -> bool:
        fix = self._known.of_record(record)
        return fix is not None and regressions.is_edited_since(self._known, fix)

    def _since(self, reason: Reason, happened: str, status: FixStatus) -> Reason:
        commit = regressions.last_editor(self._known, status)
        by = "" if commit is None else f" by {short_id(commit)}" if commit else " in the work tree"
        return _adding(reason, f"and {happened}{by}")


def _without_code(likeness: Likeness) -> tuple[int, Reason | None]:
    if same := _same_failure(likeness):
        return _TOLD, same
    if likeness.test and likeness.fails_alike:
        return _TOLD, Reason("same-failure", f"{likeness.test} fails in the same way")
    return _QUIET, _same_test(likeness.test)


def _undone(status: FixStatus, commit: str = "") -> Reason:
    by = f" by {short_id(commit)}" if commit else ""
    return Reason("fix-undone", f"its fix in {status.place} has been undone{by}")


def _same_failure(likeness: Likeness) -> Reason | None:
    if likeness.crash or not likeness.message:
        return _same_error(likeness.crash)
    return Reason("same-failure", f'same message: "{likeness.message}"')


def _same_error(failure: Failure | None) -> Reason | None:
    return failure and Reason("same-failure", f"same {failure.error} in {failure.frames[0]}")


def _same_test(test: str) -> Reason | None:
    return Reason("same-test", f"{test} fails again") if test else None


def _adding(reason: Reason, more: str) -> Reason:
    return reason._replace(detail=f"{reason.detail}, {more}")
