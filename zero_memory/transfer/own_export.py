"""Reads our own exports, and any store's folder."""

import base64
import re
from pathlib import Path
from typing import Any

from zero_memory.config import FORMAT, StoreConfig
from zero_memory.errors import UnreadableError
from zero_memory.formats import document
from zero_memory.model.record import COMPUTED_KEYS, Fields, in_key_order
from zero_memory.model.results import Problem
from zero_memory.model.vocabulary import PERSONAL, PROJECT
from zero_memory.store import locate
from zero_memory.store.store import RECORD_NAME, Store
from zero_memory.transfer.exporting import read_folder
from zero_memory.transfer.incoming import Batch, Folder


def read_json_export(export: Fields) -> Batch:
    # A tool that has passed the file on may have made the number text, or a fraction.
    number = re.fullmatch(r"(\d{1,9})(\.0+)?", str(export.get("format")).strip())
    if not number or int(number[1]) < FORMAT:
        said = repr(export["format"])[:40] if "format" in export else "missing"
        raise UnreadableError(f"the export's `format` is {said}", f'Write "format": {FORMAT}.')
    if int(number[1]) > FORMAT:
        raise UnreadableError(
            f"the export has format {number[1]}, and this release reads {FORMAT}",
            "Upgrade zero-memory.",
        )
    entries = [export.get("records"), export.get("other_folders") or []]
    if not all(isinstance(listed, list) for listed in entries):
        raise UnreadableError("`records` is not a list", "Export the store again.")
    batch = Batch(
        config={k: export[k] for k in ("project", "language") if isinstance(export.get(k), str)}
    )
    for place, entry in enumerate([*export["records"], *(export.get("other_folders") or [])], 1):
        try:
            batch.items.append(_folder(entry))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            cause = f"record {place} does not fit the export's schema ({error!r})"
            batch.problems.append(Problem("bad_row", cause, "It was left out; export it again."))
    return batch


def read_store_folder(root: Path) -> Batch:
    config = StoreConfig.load(root / locate.CONFIG_NAME)
    batch = Batch(config={"project": config.project, "language": config.language})
    for store in (Store(root), Store(root / PERSONAL, PERSONAL)):
        for record_id in (
            [] if store.root.is_symlink() and store.root != root else sorted(store.ids())
        ):
            batch.items.append(
                read_folder(store, record_id, lambda e: batch.problems.append(Problem.of(e)))
            )
    return batch


def _folder(entry: Any) -> Folder:
    if not isinstance(entry["id"], str):
        raise TypeError("id is not text")
    files = {name: _unpacked(packed) for name, packed in (entry.get("attachments") or {}).items()}
    if "markdown" in entry:
        files.setdefault(RECORD_NAME, entry["markdown"].encode())
    elif "title" in entry:
        # Written by a script, from the keys that `--json` shows.
        fields = in_key_order({k: v for k, v in entry.items() if k not in COMPUTED_KEYS})
        files[RECORD_NAME] = document.render(fields, entry.get("content") or "")
    if not files:
        raise KeyError("markdown")
    scope = PERSONAL if entry.get("scope") == PERSONAL else PROJECT
    return Folder(
        entry["id"], files, scope, is_composed="title" in entry and "markdown" not in entry
    )


def _unpacked(packed: Any) -> bytes:
    if "text" in packed:
        return bytes(packed["text"].encode())
    return base64.b64decode(packed["base64"], validate=True)
