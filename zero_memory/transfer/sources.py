"""Recognises what a path holds, and picks its reader."""

import json
from pathlib import Path
from typing import Any

from zero_memory.errors import InvalidInputError, NotFoundError, UnreadableError
from zero_memory.model.encoding import GUESSED, decode
from zero_memory.model.limits import IMPORT_BYTES
from zero_memory.store import files, locate
from zero_memory.transfer import own_export, tracker_csv
from zero_memory.transfer.incoming import Batch, Options

FORMATS = ("jira", "bugzilla", "csv", "json", "markdown")
_SPREADSHEETS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_source(path: Path, kind: str | None, options: Options) -> Batch:
    if kind not in (None, *FORMATS):
        raise InvalidInputError(f"Unknown format {kind!r}. Use one of: {', '.join(FORMATS)}.")
    try:
        batch = _read_folder(path) if path.is_dir() else _read_file(path, kind, options)
    except FileNotFoundError:
        raise NotFoundError(f"{path} does not exist. Check the path.") from None
    except UnreadableError as error:
        raise error.at(error.path or path) from None
    batch.problems = [
        problem._replace(path=problem.path or str(path)) for problem in batch.problems
    ]
    return batch


def _read_folder(path: Path) -> Batch:
    for root in (path, path / locate.STORE_NAME, *([path.parent] if path.name == "cases" else [])):
        if locate.is_store(root):
            return own_export.read_store_folder(root)
    raise UnreadableError("the folder has no cases/ in it", "Name a store or a markdown export.")


def _read_file(path: Path, kind: str | None, options: Options) -> Batch:
    data = files.read_bytes(path.resolve(), IMPORT_BYTES)
    if data.startswith(_SPREADSHEETS):
        raise UnreadableError("it is a workbook or an archive", "Save the sheet as CSV.")
    try:
        text, encoding = decode(data, options.encoding)
    except UnreadableError as error:
        remedy = f"{error.remedy} Or name its encoding with --encoding."
        raise UnreadableError(error.cause, remedy, line=error.line) from None
    if not text.strip():
        raise UnreadableError("the file is empty", "Export it again.")
    if kind == "json" or (kind is None and (path.suffix == ".json" or text.lstrip()[0] in "[{")):
        batch = _read_json(parse_json(text))
    else:
        batch = tracker_csv.read_tracker(text, options, None if kind == "csv" else kind)
    if encoding == GUESSED and not options.encoding:
        batch.notes.append("The file is not UTF-8 and was read as Windows-1252; see --encoding.")
    return batch


def _read_json(parsed: Any) -> Batch:
    if isinstance(parsed, dict) and "records" in parsed:
        return own_export.read_json_export(parsed)
    raise UnreadableError("the JSON is not an export that we know", "Make one with `zero export`.")


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"invalid JSON ({error.msg})"
        raise UnreadableError(cause, "Export the file again.", line=error.lineno) from None
    except (RecursionError, ValueError):
        raise UnreadableError("the JSON is nested too deeply", "Export the file again.") from None
