"""Gives a case a new proof, as when its project has changed its test runner."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from zero_memory.errors import ConflictError, NoProofError
from zero_memory.failures.tally import listed_tests
from zero_memory.fixes.trees import WorkTree
from zero_memory.formats.case_text import proof_text
from zero_memory.model.proof import BY_RUN, Event, Proof, strength_of
from zero_memory.model.record import Record
from zero_memory.model.results import Saved
from zero_memory.model.work import CODE_CHANGE, Session
from zero_memory.proof import evidence, proof_files
from zero_memory.proof.case_tests import failing_logs
from zero_memory.proof.locating import Locator
from zero_memory.proof.regression_tests import (
    RegressionTest,
    failed_rows,
    points_to,
    regression_tests_of,
)
from zero_memory.records import lookup
from zero_memory.records.catalog import Catalog
from zero_memory.records.journal import Journal
from zero_memory.records.writer import subject, writing
from zero_memory.store import locate
from zero_memory.store.store import Store
from zero_memory.syntax.suites import test_name
from zero_memory.system.process import Streams
from zero_memory.text import dates, markdown


def reprove(
    catalog: Catalog,
    case_id: str,
    command: Sequence[str],
    folder: Path,
    echo: Streams | None,
    commit: bool | None,
) -> Saved:
    """The story, the diff, the signature and the logs that showed the bug stay as they are."""
    store, record_id = lookup.place_of(catalog, case_id)
    before = store.read(record_id).record
    if store is not catalog.shared or before.type != "case":
        raise ConflictError(
            f"{before.short_id} is not one of this project's cases, so it has no proof to replace. "
            f"`zero work reopen {before.short_id}` turns a bugfix record into one."
        )
    fields, log = proof_files.run_as_proof(command, folder, store.root, echo, lists_tests=True)
    seen = replace(Event.from_fields(fields), file="its log")
    if objections := evidence.assess([seen], CODE_CHANGE).objections:
        raise NoProofError(f"{objections[0]}, so the case keeps the proof that it had.")
    tests = _same_tests(store, before, log)
    with writing(catalog, store, commit) as writer:
        change, journal, case = writer.change, Journal(writer, record_id), writer.read(record_id)
        stored = journal.store_file(Session("s001", dates.now()), "test-output.txt", log)
        entry = Proof.from_fields(fields | stored)
        entry = replace(entry, verified_by=BY_RUN, failed_before=bool(tests), tests=tests)
        kept = [replace(e, verified_by="", failed_before=False, commit="") for e in case.proofs]
        proof = [entry, *kept]
        changes = {
            "verified": True,
            "proof": [each.to_fields() for each in proof],
            "proof_strength": strength_of(proof),
        }
        journal.keep_files_in_git()
        text = markdown.with_section(case.content, "Proof", proof_text(proof))
        record = writer.update(case, changes, text)
        change.include_folder(record_id)
        change.subject = subject("reprove", before.title)
        if regression_tests_of(before) and not tests:
            change.warnings.append(
                f"{regression_tests_of(before)[0]}, which showed the bug, did not run. "
                "The case is now judged by the whole command, and counts as checked."
            )
    return change.saved(record, "updated")


def _same_tests(store: Store, case: Record, log: str) -> tuple[str, ...]:
    """The tests that showed the bug and have just passed, as the new runner names them."""
    root, failed = locate.project_root(store.root), "\n".join(failing_logs(store, case).values())
    locator, tests = Locator(WorkTree(root), root), []
    passed = listed_tests(log).passed
    for name in regression_tests_of(case):
        found = locator.find(name)
        own = [test for test in found if points_to(failed, test.file)] or found
        names = RegressionTest(name, (*own,)).names
        if all(not passed.isdisjoint(n + row for n in names) for row in failed_rows(name, failed)):
            tests += own
    titles = {test.name for test in tests}

    def is_same(listed: str) -> bool:
        is_placed = ".py::" not in listed or listed in RegressionTest(listed, (*tests,)).names[1:]
        return is_placed and test_name(listed) in titles

    return tuple(sorted(filter(is_same, passed)))
