"""Chooses the cases, and the commands in them, that `zero verify` runs again."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from zero_memory.model.filters import Filters
from zero_memory.model.record import Record
from zero_memory.model.vocabulary import PROJECT
from zero_memory.model.work import CODE_CHANGE
from zero_memory.records.catalog import Catalog
from zero_memory.records.work_files import holds_work
from zero_memory.store import git, locate
from zero_memory.work.consent import Command
from zero_memory.work.evidence import BY_RUN


def cases_to_verify(catalog: Catalog, named: list[Record], changed: str | None) -> list[Record]:
    """Those that are named, or else all; with `changed`, only those that it concerns."""
    wanted = Filters(types=("case",), scope=PROJECT)
    cases = named or list(filter(commands_of, catalog.query(lambda index: index.newest(wanted))))
    if changed is not None:
        cases = _touched_since(cases, catalog.shared.root, changed)
    return cases if named else cases + _unreadable_cases(catalog)


def commands_of(record: Record) -> list[Command]:
    """The passing commands. Where some are tests, the others may be steps such as `sed -i`."""
    passing = [
        entry
        for entry in record.proof
        if entry.get("verified_by") == BY_RUN and entry.get("exit_code") == 0
        if isinstance(entry.get("command"), list) and entry["command"]
    ]
    tests = [entry for entry in passing if entry.get("failed_before") or entry.get("passed")]
    return [
        Command(tuple(map(str, e["command"])), str(e.get("folder", "."))) for e in tests or passing
    ]


def _touched_since(records: Sequence[Record], store: Path, reference: str) -> list[Record]:
    root = locate.project_root(store)
    commit = git.require_commit(root, reference)
    changed = {*git.changed_since(root, commit), *git.untracked_files(root)}

    def may_be_touched(record: Record) -> bool:
        """A fix that names no file may lie in any."""
        if record.files:
            return not changed.isdisjoint(record.files)
        return record.outcome == CODE_CHANGE

    return list(filter(may_be_touched, records))


def _unreadable_cases(catalog: Catalog) -> list[Record]:
    """Their proof cannot be run, which must not pass for a case that holds."""
    return [
        replace(record, fields=record.fields | {"title": "(unreadable: `zero doctor` says why)"})
        for record in catalog.unreadable()
        if record.scope == catalog.shared.scope and holds_work(catalog.shared, record.id)
    ]
