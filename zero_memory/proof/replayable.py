"""Chooses the cases, and the commands in them, that `zero verify` runs again."""

import posixpath
from dataclasses import replace

from zero_memory import git
from zero_memory.fixes.known import KnownFixes
from zero_memory.index import labels
from zero_memory.model.checks import Command, commands_of
from zero_memory.model.filters import Filters
from zero_memory.model.record import Record
from zero_memory.model.vocabulary import PROJECT
from zero_memory.model.work import CODE_CHANGE
from zero_memory.proof.case_tests import subject_of
from zero_memory.proof.locating import Locator
from zero_memory.proof.proof_files import ROOT
from zero_memory.proof.verdicts import Subject
from zero_memory.records import lookup
from zero_memory.records.catalog import Catalog
from zero_memory.records.work_files import holds_work


def cases_to_verify(
    known: KnownFixes, named: list[Record], changed: str | None
) -> tuple[list[Subject], int]:
    """Those that are named, or else all; with `changed`, only those that it concerns.

    Also how many were passed over as superseded.
    """
    catalog, wanted = known.catalog, Filters(types=("case",), scope=PROJECT)
    # A recurrence has a proof of its own.
    again = [each for case in named for each in case.merged if commands_of(each)]
    named = list({record.identity: record for record in (*named, *again)}.values())
    found = named or catalog.index.query(
        lambda index: list(filter(commands_of, index.every_record(wanted, labels.RUNNABLE)))
    )
    current = named or [record for record in found if not record.superseded]
    locator = Locator(known.work_tree, known.root)
    cases = [subject_of(known, locator, record) for record in current]
    if changed is not None:
        commit = git.require_commit(known.root, changed)
        files = {*git.changed_since(known.root, commit), *git.untracked_files(known.root)}
        cases = [case for case in cases if _may_be_touched(case, files)]
    unreadable = [] if named else _unreadable_cases(catalog)
    return cases + [subject_of(known, locator, r) for r in unreadable], len(found) - len(current)


def is_harmless(record: Record, command: Command) -> bool:
    """It ran tests, or failed and then passed. Any other may be a step, such as `git reset`."""
    own = (entry for entry in record.proofs if entry.command == command.arguments)
    return any(entry.failed_before or entry.passed for entry in own)


def _may_be_touched(case: Subject, changed: set[str]) -> bool:
    """Through its files, where its fix and its tests are now, or what its command names."""
    record = case.record
    if not record.files and record.outcome == CODE_CHANGE:
        return True  # a fix that names no file may lie in any
    named = (
        posixpath.normpath(posixpath.join(folder, word.removeprefix(f"{ROOT}/").partition("::")[0]))
        for arguments, folder in commands_of(record)
        for word in arguments
    )
    tests = (test.file for guard in case.guards for test in guard.places)
    is_adrift = case.fix.state == "gone" or any(guard.is_gone for guard in case.guards)
    return bool(changed and is_adrift) or not changed.isdisjoint(
        [*record.files, case.fix.file, *named, *tests]
    )


def _unreadable_cases(catalog: Catalog) -> list[Record]:
    """Their proof cannot be run, which must not pass for a case that holds."""
    return [
        replace(record, fields=record.fields | {"title": "(unreadable: `zero doctor` says why)"})
        for record in lookup.unreadable(catalog)
        if record.scope == catalog.shared.scope and holds_work(catalog.shared, record.id)
    ]
