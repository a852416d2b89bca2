"""Saves what was stated and queues what was guessed. Doing so twice adds nothing."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from zero_memory.capture.statements import Statement
from zero_memory.model.record import Fields, Record, fingerprint
from zero_memory.model.results import CaptureReport
from zero_memory.records import lookup
from zero_memory.records.catalog import Catalog

if TYPE_CHECKING:
    from zero_memory.capture.inbox import Inbox
    from zero_memory.records.writer import Writer

# Nobody reviews a thousand old guesses.
_MOST_GUESSES = 100


class Found(NamedTuple):
    statement: Statement
    origin: Fields
    """The record's `source`, and any other keys that say where it comes from."""


def keep(catalog: Catalog, found: Sequence[Found], report: CaptureReport) -> CaptureReport:
    """`found` has the newest first."""
    if not found:
        return report
    # Most prompts state nothing, and must not pay for loading the writers.
    from zero_memory.capture.inbox import Inbox
    from zero_memory.records.writer import writing

    for store in catalog.stores:
        if sure := [f for f in found if f.statement.sure and f.statement.scope == store.scope]:
            with writing(catalog, store, dry_run=report.dry_run) as writer:
                change, records = writer.change, _save(catalog, writer, sure)
                change.subject = f"capture {len(records)} record{'' if len(records) == 1 else 's'}"
            report.saved += [change.saved(record, "created") for record in records]
            report.known += len(sure) - len(records)
    _propose(Inbox(catalog), found, report)
    return report


def _propose(inbox: "Inbox", found: Sequence[Found], report: CaptureReport) -> None:
    """A long history fills the inbox with its newest guesses, and the next capture refills it."""
    stated = {item.statement.title for item in found if item.statement.sure}
    guesses = [f for f in found if not f.statement.sure and f.statement.title not in stated]
    room = _MOST_GUESSES - (len(inbox.list()) if len(guesses) > _MOST_GUESSES else 0)
    for place, (statement, origin) in enumerate(guesses):
        if len(report.proposed) >= room:
            report.older_guesses = len(guesses) - place
            break
        title, content, kind, scope, _ = statement
        where = {
            key: origin[key] for key in ("source", "files", "commit", "created") if key in origin
        }
        guess = inbox.propose(title, content, kind, scope=scope, dry_run=report.dry_run, **where)
        report.proposed += [guess] if guess else []
        report.known += guess is None


def captured_id(project: str, source: str, said: str) -> str:
    """`said` is the statement's fingerprint."""
    from zero_memory.records.writer import id_of

    return id_of(f"{project} {source} {said}")


def _save(catalog: Catalog, writer: "Writer", found: list[Found]) -> list[Record]:
    store, project = writer.store, writer.change.config.project
    records: dict[str, Record] = {}
    for statement, origin in catalog.feedback.track(found, "Capturing"):
        title, content = writer.change.redact((statement.title, statement.content))
        said = fingerprint(statement.type, title, content)
        record_id = captured_id(project, origin["source"], said)
        # A deleted one stays deleted. A writer that was killed leaves a folder with nothing in it.
        is_known = said in records or bool(store.contents(record_id))
        if not (is_known or lookup.saying(catalog, said, project, store.scope)):
            fields = {"title": title, "type": statement.type} | origin
            records[said] = writer.create(fields, content, record_id)
    return list(records.values())
