"""One markdown note: Claude Code's auto memory, basic-memory, Obsidian, Logseq, or plain text."""

import re
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from zero_memory.errors import UnreadableError
from zero_memory.formats.document import Document
from zero_memory.formats.record_file import typed
from zero_memory.model.record import Fields
from zero_memory.model.vocabulary import PERSONAL, PROJECT, nearest_type
from zero_memory.records.sources import Sourced
from zero_memory.text import markdown
from zero_memory.text.encoding import decode, unix_lines
from zero_memory.transfer.rows import Row

_PERSONAL_TYPES = ("user", "feedback")
# Of Obsidian's templates, and of Templater's.
_PLACEHOLDER = re.compile(r"\{\{[^{}\n]*\}\}|<%[^%]*%>")
_PROPERTY = re.compile(r"(?:- |\s*)([\w-]+)::(?: +(.*))?")
_TAG = re.compile(r"\[\[[^][]*\]\]|[^,#\[]+")
_NAMESPACE = "___"


def parse_note(data: bytes) -> Document:
    """As `Document.parse`, but a placeholder that was never filled in counts as empty."""
    try:
        return Document.parse(data)
    except UnreadableError:
        text = unix_lines(decode(data))
        header = re.match(r"(?s)\s*---.*?\n---", text)
        if not (header and _PLACEHOLDER.search(header[0])):
            raise
    emptied = _PLACEHOLDER.sub(lambda found: "\n" * found[0].count("\n"), header[0])
    return Document.parse((emptied + text[header.end() :]).encode())


def read_note(document: Document, name: str, source: str) -> Sourced | None:
    """None if the note says nothing."""
    properties, text = _logseq_properties(document.content.strip())
    keys = properties | document.header.fields
    nested = Row(keys).get("metadata")
    header = Row(keys | nested if isinstance(nested, dict) else keys)
    stem = PurePosixPath(name).stem
    description = _first(header, "description")
    if not (text or description):
        return None
    heading = markdown.first_heading(text) if text.startswith("# ") else ""
    titles = (_first(header, "title"), _first(header, "name"), heading)
    title = next((t for t in titles if t and not _PLACEHOLDER.search(t)), _title_of_name(stem))
    if heading == title:
        text = text.partition("\n")[2].strip()
    # Claude Code also puts the type before the file's name, as in user_role.md.
    in_name = stem.partition("_")[0] if "_" in stem and _NAMESPACE not in stem else ""
    kind = _unlinked(_first(header, "type")).lower() or in_name
    # A list or a link is a note-taker's own category, and not Claude Code's type.
    is_about_user = kind in _PERSONAL_TYPES and "type" not in properties
    is_about_user &= not isinstance(header.get("type"), list)
    fields: Fields = {
        "title": markdown.one_line(title),
        "type": "preference" if is_about_user else nearest_type(kind),
        "session_id": _first(header, "originSessionId"),
        "tags": _tags(header.get("tags")),
        "source": source,
        **_dates(header),
    }
    content = "\n\n".join(filter(None, ["" if description in text else description, text]))
    personal = is_about_user or PERSONAL in map(str.lower, _texts(header.get("scope")))
    return Sourced(fields, content, PERSONAL if personal else PROJECT, unique_source=True)


def is_memory_index(name: str, text: str) -> bool:
    return PurePosixPath(name).name == "MEMORY.md" and bool(re.search(r"\.md[)`]", text))


def _logseq_properties(text: str) -> tuple[Fields, str]:
    """The `key:: value` lines that open a page, and the text without its title and tags."""
    properties: Fields = {}
    kept, lines = [], text.split("\n")
    end = 0
    while end < len(lines) and (found := _PROPERTY.fullmatch(line := lines[end].rstrip())):
        if properties and line.startswith("- "):
            break  # the next block's own
        key, value = found[1].lower(), found[2] or ""
        properties[key] = _TAG.findall(value) if key == "tags" else value
        kept += [] if key in ("title", "tags") else [line]
        end += 1
    return properties, "\n".join([*kept, *lines[end:]]).strip() or text


def _title_of_name(stem: str) -> str:
    """Logseq writes a slash in a page's name as ___, and other signs as in a URL."""
    return re.sub(
        r"(?:%[0-9A-F]{2})+", lambda code: unquote(code[0]), stem.replace(_NAMESPACE, "/")
    )


def _texts(value: Any) -> list[str]:
    """Any property may be a list, and YAML reads a [[link]] as a list in a list."""
    if isinstance(value, list):
        return [text for item in value for text in _texts(item)]
    return [value.strip()] if isinstance(value, str) and value.strip() else []


def _first(header: Row, key: str) -> str:
    is_text = isinstance(header.get(key), str)
    return header.text(key) if is_text else next(iter(_texts(header.get(key))), "")


def _unlinked(text: str) -> str:
    return re.sub(r"\[\[([^][|]*)(?:\|[^][]*)?\]\]", r"\1", text)


def _tags(value: Any) -> list[str]:
    listed = typed("tags", _unlinked(value)) or [] if isinstance(value, str) else _texts(value)
    names = (name for tag in listed for name in re.split(r"(?:^|\s)#", _unlinked(tag)))
    return [name.strip() for name in names if name.strip() and not _PLACEHOLDER.search(name)]


def _dates(header: Row) -> Fields:
    found = {}
    for key in ("created", "date", "modified", "updated"):
        # Notes are typed by hand, and a doubtful date is no reason to lose one.
        with suppress(ValueError):
            found[key] = header.date(key)
    created = found.get("created") or found.get("date")
    updated = found.get("modified") or found.get("updated") or created
    return {key: value for key, value in (("created", created), ("updated", updated)) if value}
