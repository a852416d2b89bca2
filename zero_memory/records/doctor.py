"""Finds every fault in a store's files. It reads the files themselves, never the index."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from zero_memory import git
from zero_memory.errors import GitError, UnreadableError
from zero_memory.formats.document import CONFLICT_REMEDY
from zero_memory.git import repository
from zero_memory.model.record import Record
from zero_memory.model.results import Problem
from zero_memory.model.vocabulary import topic_key
from zero_memory.records.catalog import Catalog
from zero_memory.records.converting import markdown_files, undecodable
from zero_memory.records.proof_check import folder_problems
from zero_memory.records.transaction import changing
from zero_memory.records.uncommitted import uncommitted_lines
from zero_memory.records.work_files import WORK_NAME
from zero_memory.redaction.redactor import Redactor
from zero_memory.store import history, locate
from zero_memory.store.store import RECORD_NAME, Store, in_store
from zero_memory.text import conflicts
from zero_memory.text.encoding import decode

_README = "readme.md"


def examine(catalog: Catalog) -> list[Problem]:
    problems, readable = [], []
    try:
        project = catalog.config.project
    except UnreadableError as error:
        problems.append(Problem.of(error))
        project = locate.project_name(catalog.shared.root)
    for store in catalog.stores:
        try:
            records, faults = _read_all(catalog, store)
        except UnreadableError as error:
            problems.append(Problem.of(error))
            continue
        readable.append(store)
        problems += [*faults, *_misplaced(store), *_duplicate_topics(records, project)]
    try:
        for store in readable:
            for record_id in sorted(store.ids()):
                problems += _fenced_conflicts(store, record_id)
        problems += uncommitted_lines(catalog.shared, locate.project_root(catalog.shared.root))
    except GitError as error:
        catalog.feedback.warn(f"The checks that need git were not made. {error}")
    return problems


def fold_duplicate_topics(catalog: Catalog) -> None:
    """Move each older record of a topic into the newest one's history."""
    for store in catalog.stores:
        with changing(catalog, store) as change:
            records, _ = _read_all(catalog, store)
            for current, *older in _topic_groups(records, catalog.config.project):
                for record in reversed(older):
                    names = [revision.file for revision in history.revisions(store, record.id)]
                    for name in (*names, RECORD_NAME):
                        change.archive(current.id, store.read_bytes(record.id, name))
                    # Deleted and not purged, because it may have proof or other files.
                    change.delete(record.id)
                    change.warnings.append(f"Folded {record.id} into the history of {current.id}.")
            change.subject = "fold duplicate topics"


def _read_all(catalog: Catalog, store: Store) -> tuple[list[Record], list[Problem]]:
    records, problems = [], []
    for record_id in catalog.feedback.track(sorted(store.ids()), "Checking"):
        proof = []
        try:
            record, _, faults = store.read(record_id)
            records.append(record)
            problems += [*faults, *_secrets(record)]
            proof = record.proof
        except FileNotFoundError:
            pass
        except UnreadableError as error:
            problems.append(Problem.of(error if error.path else error.at(store.cases / record_id)))
        problems += folder_problems(store, record_id, proof)
        for name, fault in undecodable(store, record_id):
            problems.append(Problem.of(in_store(fault, store.path(record_id, name))))
    return records, list(dict.fromkeys(problems))


def _fenced_conflicts(store: Store, record_id: str) -> Iterator[Problem]:
    """Markers in a code fence read as a quotation. Only git's history shows a real conflict."""
    for name in markdown_files(store, record_id):
        try:
            path, text = store.path(record_id, name), _text(store.read_bytes(record_id, name))
        except (OSError, UnreadableError):
            continue
        for block in () if conflicts.first_conflict(text) else conflicts.marked(text):
            if block.has_replaced_text(_before_line_came(path, block.last_line), text):
                cause = "it has git conflict markers in a code fence"
                remedy = f"{CONFLICT_REMEDY} If they are a quotation, indent them."
                yield Problem("conflict", cause, remedy, str(path), block.first_line)
                break


def _before_line_came(path: Path, line: int) -> str:
    """The file as git had it before this line was written. Empty if git does not know."""
    folder = path.parent
    if not (repository.git_root(folder) and git.head_commit(folder)):
        return ""
    if not git.run(folder, "ls-files", "--", path.name):
        return ""
    options = ("--porcelain", "--no-textconv", "--ignore-revs-file=", f"-L{line},{line}")
    blame = git.run(folder, "blame", *options, "--", path.name)
    previous = re.search(r"^previous (\w+) ", blame, re.MULTILINE)
    with closing(git.Blobs(folder)) as blobs, suppress(UnreadableError):
        return _text((previous and blobs.read(f"{previous[1]}:./{path.name}")) or b"")
    return ""


def _text(data: bytes) -> str:
    return decode(data).replace("\r\n", "\n")


def _secrets(record: Record) -> Iterator[Problem]:
    """What people write into a file themselves is not redacted."""
    redact = Redactor()
    redact.output(f"{record.title}\n{record.content}")
    if redact.counts:
        remedy = "If it is real, change it where it is used, and purge this record."
        yield Problem(
            "secret", f"it seems to hold a {', '.join(redact.counts)}", remedy, record.path
        )


def _misplaced(store: Store) -> Iterator[Problem]:
    """What looks like a record, but is not where records are read from."""
    for path in sorted(store.cases.glob("[!.]*")):
        if path.is_symlink():
            yield Problem("unreadable", "it is a symbolic link", "Copy the folder in.", str(path))
        elif path.is_file() and path.suffix == ".md" and path.name.lower() != _README:
            remedy = f"Move it to cases/{path.stem}/{RECORD_NAME}."
            yield Problem("misplaced", "a record needs a folder of its own", remedy, str(path))
        elif os.path.isdir(path) and not os.path.lexists(path / RECORD_NAME):
            for stray in (
                p for p in path.glob("*.md*") if p.name != WORK_NAME and p.name[0] != "."
            ):
                remedy = f"Rename it to {RECORD_NAME}."
                yield Problem("misplaced", "a record by this name is not read", remedy, str(stray))


def _duplicate_topics(records: list[Record], project: str) -> Iterator[Problem]:
    for current, *older in _topic_groups(records, project):
        for record in older:
            yield Problem(
                "duplicate_topic",
                f"the topic {record.topic_key} also has a newer record, {current.id}",
                "Run `zero doctor --fix` to fold this one into that record's history.",
                record.path,
            )


def _topic_groups(records: list[Record], project: str) -> list[list[Record]]:
    """The records of each topic that has several, newest first."""
    groups = defaultdict(list)
    for record in sorted(records, key=lambda r: (r.timestamp, r.version), reverse=True):
        if record.topic_key:
            groups[(record.project or project).casefold(), topic_key(record.topic_key)].append(
                record
            )
    return [group for group in groups.values() if len(group) > 1]
