"""Reads `work.md` and the sessions beside it."""

import os
from contextlib import suppress
from typing import Any

from zero_memory.errors import UnreadableError
from zero_memory.formats.document import CONFLICT_REMEDY, Document
from zero_memory.formats.record_file import typed_entry
from zero_memory.model import work
from zero_memory.model.record import Fields, digest
from zero_memory.model.vocabulary import squeeze
from zero_memory.model.work import Session, Work
from zero_memory.store import history
from zero_memory.store.store import Store, in_store

WORK_NAME = "work.md"
NO_CASE = "none"
_SESSION_CONFLICT_REMEDY = (
    "If two branches began this session, keep one side, and move the other's files to a new folder "
    "with the next number. Otherwise keep the events of both sides."
)


def holds_work(store: Store, work_id: str) -> bool:
    return os.path.exists(store.path(work_id, WORK_NAME))


def session_file(session_id: str) -> str:
    return f"sessions/{session_id}/session.md"


def read_document(store: Store, work_id: str, relative: str) -> Document:
    try:
        document = Document.parse(store.read_bytes(work_id, relative))
        remedy = CONFLICT_REMEDY if relative == WORK_NAME else _SESSION_CONFLICT_REMEDY
        document.refuse_conflict(remedy)
    except UnreadableError as error:
        raise in_store(error, store.path(work_id, relative)) from None
    return document


def read_work(store: Store, work_id: str) -> Work:
    document = read_document(store, work_id, WORK_NAME)
    fields = document.header.fields
    sessions = [read_session(store, work_id, name) for name in session_ids(store, work_id)]
    title, status = str(fields.get("title") or work_id), _status(store, work_id, fields)
    path = str(store.path(work_id, WORK_NAME))
    return Work(work_id, title, document.content, status, fields, sessions, path)


def is_open(store: Store, work_id: str) -> bool:
    """Without reading its sessions."""
    fields = read_document(store, work_id, WORK_NAME).header.fields
    return _status(store, work_id, fields) != work.RESOLVED


def _status(store: Store, work_id: str, fields: Fields) -> str:
    said = squeeze(str(fields.get("status")))
    status = next((known for known in work.STATUSES if squeeze(known) == said), work.OPEN)
    # The case is written last. Until it has replaced what was there, the Work is not resolved.
    if status == work.RESOLVED and fields.get("replaces") == case_version(store, work_id):
        return work.IN_PROGRESS
    return status


def case_version(store: Store, work_id: str) -> str:
    deleted = history.deleted_revision(store, work_id)
    try:
        return deleted.digest if deleted else digest(store.read_bytes(work_id))[:8]
    except FileNotFoundError:
        return NO_CASE


def session_ids(store: Store, work_id: str) -> list[str]:
    files = store.path(work_id, "sessions").glob("*/session.md")
    return sorted(
        filter(work.session_number, (file.parent.name for file in files)), key=work.session_number
    )


def read_session(store: Store, work_id: str, session_id: str) -> Session:
    document = read_document(store, work_id, session_file(session_id))
    fields = document.header.fields
    return Session(
        session_id,
        str(fields.get("started", "")),
        str(fields.get("ended", "")),
        document.content,
        _events(fields.get("events")),
    )


def readable_sessions(store: Store, record_id: str) -> list[Session]:
    """For showing beside a case, where a broken session must not hide the rest."""
    sessions = []
    with suppress(UnreadableError):
        for name in session_ids(store, record_id):
            with suppress(UnreadableError, FileNotFoundError):
                sessions.append(read_session(store, record_id, name))
    return sessions


def _events(stored: Any) -> list[Fields]:
    listed = stored if isinstance(stored, list) else []
    return [typed_entry(event) for event in listed if isinstance(event, dict)]
