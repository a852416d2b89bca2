"""Converts a store's markdown files to UTF-8, and keeps their bytes in the history."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from zero_memory.errors import InvalidInputError, UnreadableError
from zero_memory.limits import RECORD_BYTES
from zero_memory.model.record import digest
from zero_memory.records.catalog import Catalog
from zero_memory.records.transaction import Transaction, changing
from zero_memory.records.work_files import WORK_NAME, session_file, session_ids
from zero_memory.store import history
from zero_memory.store.store import RECORD_NAME, Store
from zero_memory.text.encoding import EncodingError, decode


def convert(catalog: Catalog, encoding: str) -> None:
    try:
        "text".encode(encoding)
    except (LookupError, ValueError):
        raise InvalidInputError(f"Unknown encoding {encoding!r}. Try one such as cp1252.") from None
    for store in catalog.stores:
        with changing(catalog, store) as change:
            for record_id in sorted(store.ids()):
                for name, _ in undecodable(store, record_id):
                    outcome = _convert_file(change, record_id, name, encoding)
                    change.warnings.append(f"{store.path(record_id, name)} {outcome}.")
            change.subject = "convert to UTF-8"


def markdown_files(store: Store, record_id: str) -> list[str]:
    """The record, its Work and its sessions. Not proof, whose bytes have a checksum."""
    names = [RECORD_NAME, WORK_NAME]
    with suppress(OSError, UnreadableError):
        names += map(session_file, session_ids(store, record_id))
    return names


def undecodable(store: Store, record_id: str) -> Iterator[tuple[str, EncodingError]]:
    """Each of a folder's markdown files and earlier revisions that is in another encoding."""
    names = markdown_files(store, record_id)
    with suppress(OSError, UnreadableError):
        names += (revision.file for revision in history.revisions(store, record_id))
    for name in names:
        try:
            decode(store.read_bytes(record_id, name))
        except EncodingError as error:
            yield name, error
        except (OSError, UnreadableError):
            continue


def _convert_file(change: Transaction, record_id: str, name: str, encoding: str) -> str:
    """Returns what became of it."""
    data = change.store.read_bytes(record_id, name)
    try:
        converted = decode(data, encoding).encode()
    except (EncodingError, UnicodeError):
        return f"is not {encoding}, and was left as it is"
    if data.startswith(b"---") and not converted.startswith(b"---"):
        return f"would lose its front matter as {encoding}, and was left as it is"
    if len(converted) > RECORD_BYTES:
        return "would be over the limit of 1 MiB in UTF-8, and was left as it is"
    original = f"{history.FOLDER}/original-{PurePosixPath(name).stem}-{digest(data)[:8]}.md"
    change.write(record_id, original, data)
    change.write(record_id, name, converted)
    return f"was converted from {encoding}, and its bytes are kept in {original}"
