"""Writes a batch into the stores. Nothing that is already there is overwritten."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from zero_memory.config import checked_language
from zero_memory.errors import InvalidInputError, LimitError, UnreadableError
from zero_memory.model import dates, document
from zero_memory.model.encoding import decode
from zero_memory.model.limits import ATTACHMENT_BYTES, RECORD_BYTES
from zero_memory.model.record import Fields, Record, digest, in_key_order, is_empty
from zero_memory.model.results import Problem
from zero_memory.records.catalog import Catalog
from zero_memory.records.change import Change
from zero_memory.records.draft import check_text
from zero_memory.store import history, locate
from zero_memory.store.files import read_bytes, too_large
from zero_memory.store.store import RECORD_NAME
from zero_memory.transfer.holders import Holders
from zero_memory.transfer.incoming import Batch, Folder, Foreign
from zero_memory.transfer.projects import select_project

CREATED, UPDATED, UNCHANGED = "created", "updated", "unchanged"
_DIFFERS = "kept, because the record here differs"
_TOPIC_TAKEN = "another record has this topic"
_DELETED = "deleted here"
# What an import and a person may both change. The digest tells whose change it was.
_TRACKED_KEYS = ("title", "outcome", "resolved", "root_cause", "status", "type", "topic_key")


@dataclass
class ImportReport:
    dry_run: bool
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def count(self, result: str) -> None:
        if result in (CREATED, UPDATED, UNCHANGED):
            setattr(self, result, getattr(self, result) + 1)
        else:
            self.skipped[result] += 1

    def to_json(self) -> Fields:
        return vars(self) | {
            "skipped": self.skipped.total(),
            "skipped_by_reason": dict(self.skipped),
            "problems": [problem.to_json() for problem in self.problems],
        }


def import_batch(
    catalog: Catalog,
    batch: Batch,
    origin: str,
    *,
    project: str | None,
    dry_run: bool,
    commit: bool | None,
) -> ImportReport:
    select_project(batch, project, catalog.config.project)
    report = ImportReport(dry_run, skipped=batch.skipped, problems=batch.problems)
    for note in batch.notes:
        report.warnings.append(note)
        catalog.feedback.warn(note)
    if project and any(isinstance(item, Folder) for item in batch.items):
        raise InvalidInputError(
            "Records from our own export keep their project. Leave out --project."
        )
    config = catalog.config
    if not locate.is_store(catalog.shared.root):
        # Restored records name their old project, so a new store takes that name.
        config = config._replace(**{key: value for key, value in batch.config.items() if value})
        checked_language(config.language)
    for store in catalog.stores:
        items = _distinct((item for item in batch.items if item.scope == store.scope), report)
        if not items:
            continue
        with catalog.changing(store, commit) as change:
            change.config = config
            writer = _Writer(catalog, change, project or config.project, dry_run)
            for item in catalog.feedback.track(items, "Importing"):
                try:
                    report.count(writer.put(item))
                except (UnreadableError, LimitError, InvalidInputError) as error:
                    name = item.fields["source"] if isinstance(item, Foreign) else item.id
                    cause = f"{name} was left out: {str(error).rstrip('.')}"
                    report.problems.append(Problem("bad_row", cause, "Then import again.", origin))
            change.subject = f"import {len(change.record_ids)} records"
        report.warnings += change.warnings
    return report


def _distinct(items: Iterable[Foreign | Folder], report: ImportReport) -> list[Foreign | Folder]:
    by_id: dict[str, Foreign | Folder] = {}
    for item in items:
        if by_id.setdefault(item.id, item) is not item:
            report.count("repeats an earlier id")
    return list(by_id.values())


class _Writer:
    def __init__(self, catalog: Catalog, change: Change, project: str, dry_run: bool) -> None:
        self._personal = catalog.personal
        self._holders = Holders(catalog, change.store)
        self._change = change
        self._store = change.store
        self._project = project
        self._dry_run = dry_run

    def put(self, item: Foreign | Folder) -> str:
        if history.deleted_revision(self._store, item.id):
            return _DELETED
        return self._put_foreign(item) if isinstance(item, Foreign) else self._put_folder(item)

    def _put_foreign(self, item: Foreign) -> str:
        check_text("record", [item.fields, item.content])
        counts = self._change.redact.counts.copy()
        fields, content = self._change.redact(item.fields), self._change.redact(item.content)
        fields["source_digest"] = _source_digest(Record(fields, content))
        identity = {"id": item.id, "project": self._project, "scope": item.scope}
        incoming = Record(identity | fields, content)
        result = self._merge(incoming, item.unique_source)
        if result in (CREATED, UPDATED):
            self._holders.claim(incoming)
        else:
            self._change.redact.counts = counts
        return result

    def _merge(self, incoming: Record, unique_source: bool) -> str:
        if self._store is not self._personal and self._personal.path(incoming.id).exists():
            # An older copy of a row that has since been made personal must not be shared.
            return "already a personal record"
        holder = self._holders.of(incoming)
        try:
            existing = self._store.read(incoming.id)
        except FileNotFoundError:
            if holder is None:
                data = document.render(in_key_order(incoming.fields), incoming.content)
                self._write(incoming.id, {RECORD_NAME: data})
                return CREATED
            if _source_digest(holder) == incoming.text("source_digest") or not holder.topic_key:
                return UNCHANGED
            if not _is_same_adr(holder, incoming):
                return _TOPIC_TAKEN
            existing, holder = self._store.read(holder.id), None
        known = existing.record
        if incoming.text("source_digest") in (known.text("source_digest"), _source_digest(known)):
            return UNCHANGED
        if self._was_edited(known):
            return _DIFFERS
        if holder and incoming.topic_key and incoming.topic_key != known.topic_key:
            return _TOPIC_TAKEN
        if reason := _why_not_newer(incoming, known, unique_source):
            return reason
        if not self._dry_run:
            self._change.edit(existing, _changes(incoming, known), incoming.content)
        return UPDATED

    def _was_edited(self, known: Record) -> bool:
        if imported := known.text("source_digest"):
            return imported != _source_digest(known)
        # Automatic capture leaves no digest, so only the history can tell.
        is_captured = known.text("source").startswith("adr:")
        return not is_captured or self._store.path(known.id, "history").exists()

    def _put_folder(self, folder: Folder) -> str:
        missing = {}
        for name, data in folder.files.items():
            path = self._store.path(folder.id, name)
            limit = RECORD_BYTES if name == RECORD_NAME else ATTACHMENT_BYTES
            if len(data) > limit:
                raise too_large(limit)
            present = read_bytes(path, limit) if path.exists() else None
            if present != data and present != (clean := self._redacted(data)):
                if present is not None:
                    return _DIFFERS
                missing[name] = clean
        self._write(folder.id, missing)
        if not missing:
            return UNCHANGED
        return (
            CREATED if RECORD_NAME in missing or missing.keys() == folder.files.keys() else UPDATED
        )

    def _write(self, record_id: str, files: dict[str, bytes]) -> None:
        # The record comes last, so that it never names a proof that is not there yet.
        for name in [] if self._dry_run else sorted(files, key=lambda name: name == RECORD_NAME):
            self._change.write(record_id, name, files[name])

    def _redacted(self, data: bytes) -> bytes:
        try:
            text = decode(data).text
        except UnreadableError:
            return data
        clean = self._change.redact(text)
        return data if clean == text else clean.encode()


def _is_same_adr(holder: Record, incoming: Record) -> bool:
    """Automatic capture saves a decision under an id of its own."""
    return all(record.text("source").startswith("adr:") for record in (holder, incoming))


def _why_not_newer(incoming: Record, known: Record, unique_source: bool) -> str | None:
    day = incoming.text("created")[:10]
    is_same_row = unique_source or bool(day and known.text("created").startswith(day))
    ours, theirs = known.text("source_updated"), incoming.text("source_updated")
    if dates.is_iso(ours) and dates.is_iso(theirs):
        if dates.parse(theirs) < dates.parse(ours):
            return "older than the record here"
        # An edit would have moved the time.
        is_same_row = theirs != ours
    if known.title != incoming.title and not is_same_row:
        return "another issue has this id; tell the two sources apart with --label"
    return None


def _changes(incoming: Record, known: Record) -> Fields:
    wanted = incoming.fields | {"tags": list(dict.fromkeys([*known.tags, *incoming.tags]))}
    return {
        key: value
        for key, value in wanted.items()
        if key not in ("id", "project", "scope")
        and (None if is_empty(value) else value) != known.fields.get(key)
    }


def _source_digest(record: Record) -> str:
    return digest(json.dumps([*map(record.text, _TRACKED_KEYS), record.content]).encode())
