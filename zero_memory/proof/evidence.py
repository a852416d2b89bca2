"""Decides which of a Work item's runs and attachments verify an outcome. No I/O."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

from zero_memory.model.proof import BY_ATTESTATION, BY_REPORT, BY_RUN, DIFF, JUNIT, Event, Proof
from zero_memory.model.work import ATTACHMENT, CODE_CHANGE, RUN
from zero_memory.system.process import SHELL_CANNOT_RUN

_FAILED_TO_LOAD = (1, 2)


class Flaw(Enum):
    """Why a run or a file verifies nothing."""

    UNMEASURED = "is evidence, but nothing verified it"
    UNATTESTED = "is not attested"
    NO_TEST = "ran no test"
    COULD_NOT_RUN = "could not run"
    INTERRUPTED = "was interrupted"
    STILL_FAILS = "failed in its latest run"
    NO_ANSWER = "runs no test, so it does not answer the one that failed"


class Objection(NamedTuple):
    event: Event
    flaw: Flaw

    def __str__(self) -> str:
        return f"{self.event} {self.flaw.value}"


class Assessment(NamedTuple):
    proof: list[Proof]
    """Entries for the case. Those that verify it come first."""
    objections: list[Objection]
    """Why the others do not."""
    symptoms: list[str]
    """The files that show the failure: where some failures are known to be fixed, only those."""

    @property
    def verified(self) -> bool:
        return any(entry.verified_by for entry in self.proof)


def assess(events: Iterable[Event], outcome: str) -> Assessment:
    evidence, subjects = Assessment([], [], []), _by_subject(events)
    fixed_symptoms: list[str] = []
    a_test_fails = outcome == CODE_CHANGE and any(_is_failing_test(a[-1]) for a in subjects)
    for attempts in subjects:
        latest = attempts[-1]
        failures = [attempt for attempt in attempts if attempt.has_failed]
        is_fixed = bool(failures) and not latest.has_failed
        flaw = _flaw(latest, outcome)
        if not flaw and a_test_fails and not latest.ran_tests:
            flaw = Flaw.NO_ANSWER
        evidence.objections.extend([Objection(latest, flaw)] if flaw else [])
        verifier = "" if flaw else _verifier(latest)
        entry = replace(Proof.of(latest), verified_by=verifier, failed_before=is_fixed)
        evidence.proof.extend([entry, Proof.of(failures[-1])] if is_fixed else [entry])
        shown = failures[:1] + failures[-1:] or [a for a in attempts if _is_plain_log(a)]
        files = list(dict.fromkeys(attempt.file for attempt in shown))
        evidence.symptoms.extend(files)
        fixed_symptoms += files if is_fixed else []
    if fixed_symptoms:
        evidence.symptoms[:] = fixed_symptoms
    evidence.proof.sort(key=lambda entry: not entry.verified_by)
    return evidence


def _by_subject(events: Iterable[Event]) -> list[list[Event]]:
    """Each command's runs, and each report's versions, in order."""
    subjects: dict[object, list[Event]] = defaultdict(list)
    for event in events:
        if event.kind == RUN and event.file:
            subjects[event.command, event.folder].append(event)
        elif event.kind == ATTACHMENT and event.file:
            subjects[(event.type == JUNIT and event.name) or event.file].append(event)
    return list(subjects.values())


def _is_failing_test(event: Event) -> bool:
    """Also a runner that could not load its tests."""
    return event.has_failed and event.failed is not None


def _is_plain_log(event: Event) -> bool:
    return event.kind == ATTACHMENT and event.type not in (JUNIT, DIFF)


def _flaw(event: Event, outcome: str) -> Flaw | None:
    is_code = outcome == CODE_CHANGE
    if event.attested and not is_code:
        return None
    if event.kind != RUN and event.type != JUNIT:
        return Flaw.UNMEASURED if is_code else Flaw.UNATTESTED
    # That the tests cannot be loaded is a finding, but proves no fix.
    could_not_load = not is_code and event.exit_code in _FAILED_TO_LOAD
    if event.passed == 0 and not event.failed and not could_not_load:
        return Flaw.NO_TEST
    if event.exit_code in SHELL_CANNOT_RUN:
        return Flaw.COULD_NOT_RUN
    if event.interrupted:
        return Flaw.INTERRUPTED
    return Flaw.STILL_FAILS if event.has_failed and (is_code or event.kind != RUN) else None


def _verifier(event: Event) -> str:
    if event.kind == RUN:
        return BY_RUN
    return BY_ATTESTATION if event.attested and not event.passed else BY_REPORT
