"""Reads and checks a folder's proof files, Work and sessions."""

from collections.abc import Iterator

from zero_memory.errors import NotFoundError, UnreadableError
from zero_memory.limits import ATTACHMENT_BYTES
from zero_memory.model.record import Fields, checksum
from zero_memory.model.results import Problem
from zero_memory.records import lookup, work_files
from zero_memory.records.catalog import Catalog
from zero_memory.records.lookup import holds_record
from zero_memory.store.store import RECORD_NAME, Store
from zero_memory.system.files import read_bytes


def read_proof(catalog: Catalog, prefix: str, file: str) -> bytes:
    store, record_id = lookup.place_of(
        catalog, prefix, lambda *place: holds_record(*place) or work_files.holds_work(*place)
    )
    if file not in store.contents(record_id):
        raise NotFoundError(f"{record_id} has no file {file[:200]!r}. Its `proof` lists them.")
    return read_bytes(store.path(record_id, file), ATTACHMENT_BYTES)


def folder_problems(store: Store, record_id: str, proof: list[Fields]) -> Iterator[Problem]:
    """`proof` is the case's own list, if there is a case."""
    named = {str(entry["file"]): (entry, RECORD_NAME) for entry in proof if entry.get("file")}
    try:
        if work_files.holds_work(store, record_id):
            work_files.read_document(store, record_id, work_files.WORK_NAME)
        session_ids = work_files.session_ids(store, record_id)
    except UnreadableError as error:
        yield Problem.of(error)
        session_ids = []
    except PermissionError:  # reading the record has said so
        session_ids = []
    for session_id in session_ids:
        try:
            for event in work_files.read_session(store, record_id, session_id).events:
                if event.get("file"):
                    named.setdefault(
                        str(event["file"]), (event, work_files.session_file(session_id))
                    )
        except UnreadableError as error:
            yield Problem.of(error)
    for entry, named_in in named.values():
        if fault := proof_fault(store, record_id, entry):
            yield fault._replace(path=str(store.cases / record_id / named_in))


def proof_fault(store: Store, record_id: str, entry: Fields) -> Problem | None:
    name = str(entry.get("file"))
    try:
        data = read_bytes(store.path(record_id, name), ATTACHMENT_BYTES)
    except FileNotFoundError:
        remedy = "Restore it from git, or remove the entry that names it."
        return Problem("missing_proof", f"the proof {name} is missing", remedy)
    except UnreadableError as error:
        return Problem("unsafe_proof", f"the proof {name} is not read: {error.cause}", error.remedy)
    if entry.get("sha256") not in (None, checksum(data)):
        cause = f"the proof {name} does not match its checksum"
        return Problem("changed_proof", cause, "Restore it from git, or record the proof again.")
    return None
