"""Finds the record that already has a commit's fix, so that capture makes no second one."""

from collections.abc import Sequence
from typing import NamedTuple

from zero_memory.fixes.known import KnownFixes, with_fixes
from zero_memory.index import labels
from zero_memory.model.record import Record, checksum
from zero_memory.records.catalog import Catalog
from zero_memory.store.project_files import ABSENT
from zero_memory.text import dates

_CASES_FOR_A_COMMIT = 8
_MOST_FILES = 200


class LoggedCommit(NamedTuple):
    hash: str
    date: str
    files: Sequence[str]


def records_of(catalog: Catalog, commits: Sequence[LoggedCommit]) -> dict[str, Record]:
    """By its hash, each commit that a record names or that brought in the fix of a case."""

    def ask(known: KnownFixes) -> dict[str, Record]:
        found = ((c.hash, known.record_for(c.hash) or _case_in(known, c)) for c in commits)
        return {commit: record for commit, record in found if record}

    return with_fixes(catalog, ask) if commits and catalog.has_records else {}


def _case_in(known: KnownFixes, commit: LoggedCommit) -> Record | None:
    """`record_for` needs the commit to have been read as history, which a hook cannot wait for."""
    if not (commit.files and known.cases.versions):
        return None
    names = [labels.label("file", name) for name in commit.files[:_MOST_FILES]]
    about = known.catalog.index.ask(lambda index: list(map(index.record, index.labelled(names))))
    cases = [case for case in about if case.diff_file and not known.catalog.is_foreign(case)]
    made = dates.parse(commit.date).timestamp() if dates.is_iso(commit.date) else 0
    cases.sort(key=lambda case: (abs(case.timestamp - made), case.id))
    for case in cases[:_CASES_FOR_A_COMMIT]:
        carrier = known.cases.commit_of(case)
        if carrier == commit.hash or (not carrier and _ends_as_resolved(known, commit, case)):
            return case
    return None


def _ends_as_resolved(known: KnownFixes, commit: LoggedCommit, case: Record) -> bool:
    """For a fix that has no code to look for: the commit's files are byte for byte the case's."""
    then = case.fields.get("file_digests")
    if not isinstance(then, dict):
        return False
    blobs = {
        name: known.blobs.read(f"{commit.hash}:{name}") for name in then if name in commit.files
    }
    return bool(blobs) and all(
        then[name] == (ABSENT if data is None else checksum(data)[:12])
        for name, data in blobs.items()
    )
