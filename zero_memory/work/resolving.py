"""Turns a Work item with verified proof into a case."""

import platform
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from zero_memory import git
from zero_memory.errors import NoProofError
from zero_memory.failures.reading import read_signature
from zero_memory.formats.case_text import case_text, dropped_commands, peoples_text, within_a_case
from zero_memory.git import repository
from zero_memory.model.proof import DIFF, Proof, strength_of
from zero_memory.model.record import Fields, Record
from zero_memory.model.signature import MOST_TESTS, Signature
from zero_memory.model.work import CODE_CHANGE, DUPLICATE, FINDING, RESOLVED, RULED_OUT, Work
from zero_memory.proof import evidence
from zero_memory.records import proof_check, work_files
from zero_memory.records.journal import Journal
from zero_memory.store import locate, project_files
from zero_memory.store.store import Store
from zero_memory.text import dates
from zero_memory.work.code_diff import diff_since

_NO_FAULT = "A fault in this repository's code"
_MOST_FILES = 200


class Conclusion(NamedTuple):
    outcome: str
    root_cause: str
    fix: str
    tags: tuple[str, ...]
    files: tuple[str, ...]
    checked: tuple[str, ...]
    not_found: tuple[str, ...]
    conditions: tuple[str, ...]
    repeat_of: str
    """The id of the case that this is a recurrence of, if it is."""


def write_case(journal: Journal, verdict: Conclusion) -> Record:
    change, store = journal.change, journal.change.store
    found = _verified_evidence(journal, journal.work, verdict)
    earlier = Record({}, "")
    with suppress(FileNotFoundError):
        earlier = store.read(journal.id).record
    verdict = _with_diff(journal, verdict, found, earlier)
    for session in journal.work.current_sessions[-1:]:
        journal.end(session)
    change.warnings += [
        f"`zero verify` no longer runs {command}, which was the earlier case's proof."
        for command in dropped_commands(earlier, found.proof)
    ]

    work = journal.work
    case = _case_fields(store, work, verdict, found, earlier)
    description, added = peoples_text(earlier, work.description.strip())
    text = case_text(description, earlier.fields | case, found.proof, _notes(work, FINDING), added)
    mark = partial(journal.mark, status=RESOLVED, replaces=work_files.case_version(store, work.id))
    if earlier.path:
        # Keys that people or an import added, such as a topic, still hold.
        record = journal.writer.update(earlier, case | {"source_digest": None}, text, first=mark)
    else:
        record = journal.writer.create(case, text, work.id, first=mark)
    change.include_folder(work.id)
    return record


def _with_diff(
    journal: Journal, verdict: Conclusion, found: evidence.Assessment, earlier: Record
) -> Conclusion:
    """Add the diff to the proof, and its files to the verdict."""
    work, store, warnings = journal.work, journal.change.store, journal.change.warnings
    root = locate.project_root(store.root)
    began = str(work.fields.get("reopened") or work.fields.get("created"))
    base = work.fields.get("commit")
    patch, changed, left_out = diff_since(root, store.root, base, began, verdict.files)
    warnings += left_out
    if patch:
        stored = journal.store_file(
            (work.current_sessions or [journal.session()])[-1], "diff.patch", patch
        )
        found.proof.append(Proof.from_fields({"type": DIFF} | stored))
    files, fix = [*verdict.files, *changed], verdict.fix
    if earlier.outcome == verdict.outcome:
        files += earlier.files
        fix = fix or ("" if patch else earlier.text("fix_summary"))
    files = list(dict.fromkeys(files))
    if not files and verdict.outcome == CODE_CHANGE and repository.git_root(root):
        remedy = f"Name the fixed files with `zero mem update {work.short_id} --file PATH`."
        warnings.append(f"No code has changed since this Work began. {remedy}")
    if len(files) > _MOST_FILES:
        warnings.append(f"{len(files):,} files changed. The case lists the first {_MOST_FILES}.")
    return verdict._replace(files=tuple(files[:_MOST_FILES]), fix=fix)


def _case_fields(
    store: Store, work: Work, verdict: Conclusion, found: evidence.Assessment, earlier: Record
) -> Fields:
    root = locate.project_root(store.root)
    commit = git.head_commit(root)
    return {
        "title": earlier.title or work.title,
        "type": "case",
        "project": work.fields.get("project") or earlier.project,
        "tags": [*earlier.tags, *verdict.tags],
        "files": list(verdict.files),
        "outcome": verdict.outcome,
        "resolved": dates.now()[:10],
        "root_cause": verdict.root_cause,
        "fix_summary": verdict.fix,
        "merged_into": verdict.repeat_of or earlier.text("merged_into"),
        "verified": found.verified,
        "proof_strength": strength_of(found.proof),
        "proof": [entry.to_fields() for entry in found.proof],
        "repository": repository.repository_name(root),
        "session_count": len(work.sessions),
        "duration_seconds": work.duration_seconds,
        "commit": commit,
        "signature": _signature(store, work, found, earlier).to_fields(),
        "ruled_out": _dead_ends(work, earlier),
        "file_digests": project_files.file_digests(root, verdict.files),
    } | _circumstances(verdict, found, commit)


def _verified_evidence(journal: Journal, work: Work, verdict: Conclusion) -> evidence.Assessment:
    outcome = verdict.outcome
    found = evidence.assess((e for s in work.current_sessions for e in s.observations), outcome)
    objections = list(map(str, found.objections))
    for entry in list(found.proof):
        if fault := proof_check.proof_fault(journal.change.store, work.id, entry.to_fields()):
            found.proof.remove(entry)
            objections.append(fault.message)
    if found.verified:
        failing = (o for o in found.objections if o.flaw is evidence.Flaw.STILL_FAILS)
        journal.change.warnings += [f"The case is verified, but {each}." for each in failing]
        return found
    if verdict.repeat_of and outcome == DUPLICATE:
        return found
    remedy = f"Run `zero work run {work.short_id} -- COMMAND` "
    if outcome == CODE_CHANGE:
        remedy += "with a test that passes, or attach a passing JUnit report."
    else:
        remedy += f"with your check, or `zero work attach {work.short_id} FILE --attest`."
    if outcome == DUPLICATE or verdict.repeat_of:
        remedy += " A Duplicate needs none, if --repeat-of names its case."
    reasons = f": {'; '.join(objections)}" if objections else ""
    raise NoProofError(
        f"No verified proof{reasons}. {remedy} --without-proof closes the Work with no case."
    )


def _circumstances(verdict: Conclusion, found: evidence.Assessment, commit: str) -> Fields:
    """A finding holds only for what was checked, and under the conditions of that check."""
    fields = {
        "conditions": verdict.conditions,
        "checked": verdict.checked,
        "not_found": verdict.not_found,
    }
    if verdict.outcome == CODE_CHANGE:
        return fields
    system = f"{platform.system()} {platform.release()} {platform.machine()}"
    known = [system, f"Python {platform.python_version()}", commit and f"commit {commit[:12]}"]
    checks = (str(entry) for entry in found.proof if entry.verified_by)
    looked_for = [] if verdict.outcome in ("WontFix", "Duplicate") else [_NO_FAULT]
    return {
        "conditions": [*filter(None, known), *verdict.conditions],
        "checked": [*verdict.checked, *checks],
        "not_found": verdict.not_found or looked_for,
    }


def _signature(store: Store, work: Work, found: evidence.Assessment, earlier: Record) -> Signature:
    own = project_files.own_files(locate.project_root(store.root))
    signature = read_signature(work.description, own)
    for name in found.symptoms:
        with suppress(OSError):
            log = store.path(work.id, name).read_bytes()
            signature = signature.merged(read_signature(log.decode(errors="replace"), own))
    # If the proof ran only some of the tests that failed, the others may have other causes.
    passing = " ".join(str(entry) for entry in found.proof if entry.verified_by)
    if proved := tuple(test for test in signature.tests if test.partition("::")[0] in passing):
        others = {test.rpartition("::")[2] for test in signature.tests if test not in proved}
        failures = (
            f
            for f in signature.failures
            if f.test in proved
            or (not f.test and others.isdisjoint(p.partition(":")[2] for p in f.frames))
        )
        signature = Signature(tuple(failures), proved)
    signature = signature._replace(tests=signature.tests[:MOST_TESTS])
    return Signature.from_fields(earlier.fields.get("signature")).merged(signature).shortened()


def _notes(work: Work, kind: str) -> list[str]:
    return within_a_case([note for session in work.sessions for note in session.notes(kind)])


def _dead_ends(work: Work, earlier: Record) -> list[str]:
    """The earlier case has those of the earlier sessions, as people have corrected them."""
    sessions = work.current_sessions if earlier.path else work.sessions
    noted = (note for session in sessions for note in session.notes(RULED_OUT))
    return within_a_case(list(dict.fromkeys([*earlier.texts("ruled_out"), *noted])))
