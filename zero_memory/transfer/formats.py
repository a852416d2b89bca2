"""Recognises what a path holds, and picks its reader."""

from pathlib import Path
from typing import Any

from zero_memory.errors import InvalidInputError, NotFoundError, UnreadableError
from zero_memory.limits import IMPORT_BYTES
from zero_memory.store import locate
from zero_memory.system import files
from zero_memory.text.encoding import decode
from zero_memory.transfer import (
    changelog,
    engram,
    issue_json,
    markdown_folder,
    own_export,
    tracker_csv,
)
from zero_memory.transfer.incoming import Batch, ReadOptions
from zero_memory.transfer.rows import parse_json

_CSV_FORMATS = ("jira", "bugzilla", "linear", "csv")
_JSON_FORMATS = ("json", "engram", "github")
_MARKDOWN_FORMATS = ("adr", "notes", "changelog")
FORMATS = (*_CSV_FORMATS, "gitlab", *_JSON_FORMATS, *_MARKDOWN_FORMATS, "markdown")
_GZIP = b"\x1f\x8b"
_SPREADSHEETS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_source(path: Path, kind: str | None, options: ReadOptions) -> Batch:
    if kind not in (None, *FORMATS):
        raise InvalidInputError(f"Unknown format {kind!r}. Use one of: {', '.join(FORMATS)}.")
    try:
        batch = (_read_folder if path.is_dir() else _read_file)(path, kind, options)
    except FileNotFoundError:
        raise NotFoundError(f"{path} does not exist. Check the path.") from None
    except UnreadableError as error:
        raise error.at(error.path or path) from None
    batch.problems = [
        problem._replace(path=problem.path or str(path)) for problem in batch.problems
    ]
    return batch


def _read_folder(path: Path, kind: str | None, options: ReadOptions) -> Batch:
    if kind in _MARKDOWN_FORMATS:
        return markdown_folder.read_markdown(path, kind, options)
    roots = (path, path / locate.STORE_NAME, *([path.parent] if path.name == "cases" else []))
    if kind != "engram" and (root := next(filter(locate.is_store, roots), None)):
        return own_export.read_store_folder(root)
    if kind in (None, "engram") and (folder := engram.find_sync_folder(path.resolve())):
        return engram.read_sync_folder(folder, options)
    if kind is None:
        return markdown_folder.read_markdown(path, None, options)
    if kind == "engram":
        raise UnreadableError(
            "the folder has no Engram chunks in it", "Name an .engram folder or a JSON export."
        )
    if kind == "markdown":
        raise UnreadableError(
            "the folder has no cases/ in it", "Name a markdown export, or use --from notes."
        )
    raise UnreadableError("it is a folder", f"Name the {kind} file.")


def _read_file(path: Path, kind: str | None, options: ReadOptions) -> Batch:
    is_markdown = path.suffix.lower() in markdown_folder.SUFFIXES
    if kind is None and not is_markdown and changelog.is_changelog_name(path.name):
        kind = "changelog"
    if path.exists() and ((kind is None and is_markdown) or kind in _MARKDOWN_FORMATS):
        return markdown_folder.read_markdown(path, kind, options)
    data = files.read_bytes(path.resolve(), IMPORT_BYTES)
    if path.name == engram.MANIFEST and engram.find_sync_folder(path.resolve().parent):
        return engram.read_sync_folder(path.parent, options)
    if data.startswith(_GZIP):
        data = engram.unzip(data)
    if data.startswith(_SPREADSHEETS):
        raise UnreadableError("it is a workbook or an archive", "Save the sheet as CSV.")
    try:
        text = decode(data, options.encoding)
    except UnreadableError as error:
        remedy = f"{error.remedy} Or name its encoding with --encoding."
        raise UnreadableError(error.cause, remedy, line=error.line) from None
    del data
    start = text.lstrip()[:1]
    if not start:
        raise UnreadableError("the file is empty", "Export it again.")
    if kind in _JSON_FORMATS or (
        kind in (None, "gitlab") and (path.suffix == ".json" or start in "[{")
    ):
        return _read_json(parse_json(text), kind, options)
    return tracker_csv.read_tracker(text, options, None if kind == "csv" else kind)


def _read_json(parsed: Any, kind: str | None, options: ReadOptions) -> Batch:
    if kind == "engram":
        return engram.read_export(parsed, options)
    is_issues = isinstance(parsed, list) or issue_json.is_search_result(parsed)
    if is_issues or kind in ("github", "gitlab"):
        return issue_json.read_issues(parsed if isinstance(parsed, list) else [parsed], options)
    if isinstance(parsed, dict) and "records" in parsed:
        return own_export.read_json_export(parsed)
    if engram.is_engram(parsed):
        return engram.read_export(parsed, options)
    raise UnreadableError(
        "the JSON is not an export that we know",
        "Make one with `zero export`, `engram export` or `gh issue list --json`.",
    )
