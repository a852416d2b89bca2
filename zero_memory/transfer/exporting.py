"""Export: one JSON document, or a folder of markdown in the store's own layout."""

import base64
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from zero_memory.config import FORMAT
from zero_memory.errors import ConflictError, UnreadableError
from zero_memory.formats.record_file import RecordFile, parse_record
from zero_memory.limits import ATTACHMENT_BYTES
from zero_memory.model.record import Fields
from zero_memory.model.vocabulary import PERSONAL
from zero_memory.model.work import RESOLVED
from zero_memory.records.catalog import Catalog
from zero_memory.records.work_files import WORK_NAME, read_work, readable_sessions
from zero_memory.store import history, locate
from zero_memory.store.store import RECORD_NAME, Store
from zero_memory.system import files
from zero_memory.transfer.incoming import Folder


def export_json(catalog: Catalog, personal: bool) -> Fields:
    """`records` and `other_folders` are iterators, to be read in that order."""
    config, others = catalog.config, list[tuple[Store, str]]()

    def records() -> Iterator[Fields]:
        for place in catalog.feedback.track(_places(catalog, personal), "Exporting"):
            store, record_id = place
            if not os.path.lexists(f"{store.cases}/{record_id}/{RECORD_NAME}"):
                others.append(place)
            elif folder := _exported(catalog, *place, personal):
                try:
                    yield _record(store, folder)
                except UnreadableError as error:
                    catalog.feedback.warn(f"{error} It is exported as it is, under other_folders.")
                    others.append(place)

    def other_folders() -> Iterator[Fields]:
        for folder in filter(None, (_exported(catalog, *place, personal) for place in others)):
            yield {"id": folder.id, "scope": folder.scope, "attachments": _attachments(folder)}

    return {
        "format": FORMAT,
        "project": config.project,
        "language": config.language,
        "records": records(),
        "other_folders": other_folders(),
    }


def export_markdown(catalog: Catalog, target: Path, personal: bool) -> int:
    """Returns the number of records written."""
    if target.is_file() or (target.is_dir() and any(target.iterdir())):
        raise ConflictError(f"{target} exists and is not empty. Name a new folder with --output.")
    config = catalog.config._replace(auto_commit=False)
    files.write_atomically(target / locate.CONFIG_NAME, config.render().encode())
    count = 0
    places = catalog.feedback.track(_places(catalog, personal), "Exporting")
    for folder in filter(None, (_exported(catalog, *place, personal) for place in places)):
        base = target / PERSONAL if folder.scope == PERSONAL else target
        for name, data in folder.files.items():
            files.write_atomically(base / "cases" / folder.id / name, data)
        count += RECORD_NAME in folder.files
    return count


def read_folder(
    store: Store, record_id: str, left_out: Callable[[UnreadableError], None]
) -> Folder:
    """`left_out` is called for each file that is too large or out of reach."""
    data = {}
    try:
        for name in store.contents(record_id):
            try:
                data[name] = files.read_bytes(store.path(record_id, name), ATTACHMENT_BYTES)
            except UnreadableError as error:
                left_out(error)
    except UnreadableError as error:
        left_out(error)
    return Folder(record_id, data, store.scope)


def _places(catalog: Catalog, personal: bool) -> list[tuple[Store, str]]:
    stores = catalog.stores if personal else [catalog.shared]
    return [(store, record_id) for store in stores for record_id in sorted(store.ids())]


def _exported(catalog: Catalog, store: Store, record_id: str, personal: bool) -> Folder | None:
    """Any folder but that of a deleted record."""

    def left_out(error: UnreadableError) -> None:
        catalog.feedback.warn(f"Not in the export: {error}")

    with suppress(FileNotFoundError):
        folder = read_folder(store, record_id, left_out)
        if not personal and _is_stray(store, folder):
            catalog.feedback.warn(f"{record_id} says `scope: personal`; add --personal for it.")
        elif folder.files and not _is_deleted(store, folder):
            return folder
    return None


def _record(store: Store, folder: Folder) -> Fields:
    record, document, _ = _parsed(store, folder)
    attachments = _attachments(folder)
    if "text" in attachments[RECORD_NAME]:
        markdown = attachments.pop(RECORD_NAME)["text"]
    else:
        markdown = document.edited({}).decode()
    place: Fields = {"path": f"cases/{folder.id}/{RECORD_NAME}"}
    if attachments and (sessions := readable_sessions(store, folder.id)):
        place["sessions"] = [session.to_json() for session in sessions]
    return record.to_json() | place | {"markdown": markdown, "attachments": attachments}


def _parsed(store: Store, folder: Folder) -> RecordFile:
    path = store.cases / folder.id / RECORD_NAME
    try:
        if RECORD_NAME not in folder.files:
            raise UnreadableError("the file cannot be read", "`zero doctor` says why.")
        return parse_record(folder.files[RECORD_NAME], folder.id, store.scope, str(path))
    except UnreadableError as error:
        raise error.at(path) from None


def _attachments(folder: Folder) -> dict[str, dict[str, str]]:
    return {name: _packed(data) for name, data in folder.files.items()}


def _is_stray(store: Store, folder: Folder) -> bool:
    data = folder.files.get(RECORD_NAME, b"").replace(b"\0", b"")
    try:
        return b"personal" in data and _parsed(store, folder).is_stray
    except UnreadableError:
        return store.scope != PERSONAL and b"scope: personal" in data.lower()


def _is_deleted(store: Store, folder: Folder) -> bool:
    """Not if its Work has been taken up again."""
    names = folder.files
    if RECORD_NAME in names or not any(name.endswith(history.DELETED_SUFFIX) for name in names):
        return False
    with suppress(UnreadableError):
        return WORK_NAME not in names or read_work(store, folder.id).status == RESOLVED
    return False


def _packed(data: bytes) -> dict[str, str]:
    try:
        return {"text": data.decode()}
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(data).decode()}
