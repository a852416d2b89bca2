"""Decides which of a Work item's runs and attachments verify an outcome. No I/O."""

import shlex
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from zero_memory.model.record import Fields
from zero_memory.model.work import ATTACHMENT, CODE_CHANGE, RUN
from zero_memory.work.attachments import DIFF, JUNIT, TEST_LOG
from zero_memory.work.process import SHELL_CANNOT_RUN

BY_RUN, BY_REPORT, BY_ATTESTATION = "run", "junit", "attested"
STILL_FAILS = "failed in its latest run"
_KEPT_KEYS = ("type", "file", "sha256", "command", "folder", "exit_code", "passed", "failed")


class Evidence(NamedTuple):
    proof: list[Fields]
    """Entries for the case. Those that verify it have `verified_by`, and come first."""
    objections: list[str]
    """Why the others do not."""
    symptoms: list[str]
    """The files that show the failure: where some failures are known to be fixed, only those."""

    @property
    def verified(self) -> bool:
        return any("verified_by" in entry for entry in self.proof)


def weigh(events: Iterable[Fields], outcome: str) -> Evidence:
    evidence = Evidence([], [], [])
    fixed_symptoms: list[str] = []
    for attempts in _by_subject(events):
        latest = attempts[-1]
        failures = [attempt for attempt in attempts if _failed(attempt)]
        entry = _entry(latest)
        if objection := _objection(latest, outcome):
            evidence.objections.append(f"{describe(latest)} {objection}")
        else:
            entry["verified_by"] = _verifier(latest)
        evidence.proof.append(entry)
        if failures and not _failed(latest):
            entry["failed_before"] = True
            evidence.proof.append(_entry(failures[-1]))
        shown = failures[:1] + failures[-1:] or [a for a in attempts if _is_plain_log(a)]
        files = list(dict.fromkeys(attempt["file"] for attempt in shown))
        evidence.symptoms.extend(files)
        fixed_symptoms += files if "failed_before" in entry else []
    if fixed_symptoms:
        evidence.symptoms[:] = fixed_symptoms
    evidence.proof.sort(key=lambda entry: "verified_by" not in entry)
    return evidence


def describe(entry: Fields) -> str:
    command = entry.get("command")
    return (
        f"`{shlex.join(map(str, command))}`"
        if isinstance(command, list)
        else str(entry.get("file"))
    )


def _by_subject(events: Iterable[Fields]) -> list[list[Fields]]:
    """Each command's runs, and each report's versions, in order."""
    subjects = defaultdict(list)
    for event in events:
        if event.get("kind") in (RUN, ATTACHMENT) and isinstance(event.get("file"), str):
            report = event.get("name") if event.get("type") == JUNIT else None
            subject = (
                (event.get("command"), event.get("folder")) if event["kind"] == RUN else report
            )
            subjects[repr(subject or event["file"])].append(event)
    return list(subjects.values())


def _failed(event: Fields) -> bool:
    return bool(event.get("exit_code") or event.get("failed"))


def _is_plain_log(event: Fields) -> bool:
    return event["kind"] == ATTACHMENT and event.get("type") not in (JUNIT, DIFF)


def _objection(event: Fields, outcome: str) -> str | None:
    is_code, is_measured = (
        outcome == CODE_CHANGE,
        event["kind"] == RUN or event.get("type") == JUNIT,
    )
    if event.get("attested") and not is_code:
        return None
    if not is_measured:
        return "is evidence, but nothing verified it" if is_code else "is not attested"
    if event.get("passed") == 0 and not event.get("failed"):
        return "ran no test"
    if event.get("exit_code") in SHELL_CANNOT_RUN:
        return "could not run"
    if event.get("interrupted"):
        return "was interrupted"
    if _failed(event) and (is_code or event["kind"] != RUN):
        return STILL_FAILS
    return None


def _verifier(event: Fields) -> str:
    if event["kind"] == RUN:
        return BY_RUN
    return BY_ATTESTATION if event.get("attested") and not event.get("passed") else BY_REPORT


def _entry(event: Fields) -> Fields:
    return {"type": TEST_LOG} | {key: event[key] for key in _KEPT_KEYS if key in event}
