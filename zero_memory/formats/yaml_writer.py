"""Writes front matter that any YAML reader takes as we do, and in which grep finds a phrase."""

import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from textwrap import dedent, indent
from typing import Any

import yaml

from zero_memory.errors import UnreadableError
from zero_memory.formats.yaml_reader import FRONT_MATTER, Header, comments, read_header
from zero_memory.model.record import DATE_KEYS, is_empty
from zero_memory.text import dates

_TEXT, _TIMESTAMP = "tag:yaml.org,2002:str", "tag:yaml.org,2002:timestamp"
# What YAML 1.2 readers take for a number, and PyYAML does not.
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|0o[0-7]+")
_ODD_BREAK = re.compile(r"[\r\x85\u2028\u2029]")


class _Date(str):
    pass


class _InlineList(list[Any]):
    pass


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: object) -> bool:
        return True

    def choose_scalar_style(self) -> Any:
        style = super().choose_scalar_style()
        text = getattr(self.event, "value", "")
        # Single quotes would hide `it's` from grep by doubling the apostrophe. Double quotes would
        # hide an emoji by escaping it.
        return '"' if style == "'" and "'" in text and max(text) <= "\uffff" else style


def _represent_text(dumper: _Dumper, text: str) -> yaml.Node:
    style = None
    if _ODD_BREAK.search(text) or text != text.strip():
        style = '"'
    elif "\n" in text:
        style = "|"
    elif _NUMBER.fullmatch(text):
        style = "'"
    return dumper.represent_scalar(_TEXT, text, style)


def _represent_date(dumper: _Dumper, date: _Date) -> yaml.Node:
    return dumper.represent_scalar(_TIMESTAMP, date)


def _represent_inline(dumper: _Dumper, items: _InlineList) -> yaml.Node:
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=True)


_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(_Date, _represent_date)
_Dumper.add_representer(_InlineList, _represent_inline)


def write_header(fields: Mapping[str, Any]) -> str:
    if not fields:
        return ""
    styled = _styled("", dict(fields))
    return FRONT_MATTER.export(styled, Dumper=_Dumper, sort_keys=False, width=sys.maxsize) + "\n"


def edit_header(header: Header, changes: Mapping[str, Any]) -> str:
    """With only these keys rewritten. An empty value removes its key, and no comment is lost."""
    lines = list(header.lines)
    first = next((lines[span.start] for span in header.spans.values()), "")
    margin = first[: len(first) - len(first.lstrip(" "))]
    for key, value in (_aliases_of(header, changes) | dict(changes)).items():
        span = header.spans.get(key, range(len(lines), len(lines)))
        old = [line.removeprefix(margin) for line in lines[span.start : span.stop]]
        written = indent(_rewritten(key, value, old), margin, lambda line: line != "\n")
        lines[span.start : span.stop] = [written] + [""] * (len(span) - 1)
    return "".join(lines)


def _aliases_of(header: Header, keys: Iterable[str]) -> dict[str, Any]:
    """The keys that refer to an anchor in one of these, which is about to go."""
    texts = {key: "".join(header.lines[s.start : s.stop]) for key, s in header.spans.items()}
    anchors = {name for key in keys for name in re.findall(r"&([\w-]+)", texts.get(key, ""))}
    return {
        key: header.fields[key]
        for key, text in texts.items()
        if anchors.intersection(re.findall(r"\*([\w-]+)", text))
    }


def _rewritten(key: str, value: Any, old: list[str]) -> str:
    """In the shape that it had, where that reads the same. Otherwise its comments go above it."""
    notes = comments(old)
    if is_empty(value):
        return _own_lines(notes)
    written = write_header({key: value})
    first, _, rest = written.partition("\n")
    shapes = [_as_block_list(value, old, notes)] if old[1:] and isinstance(value, list) else []
    if notes and notes[0]:
        shapes.append(f"{_own_lines(notes[1:])}{first}{notes[0]}\n{rest}")
    for shape in shapes:
        with suppress(UnreadableError):
            if read_header(shape).fields == read_header(written).fields:
                return shape
    return _own_lines(notes) + written


def _as_block_list(items: list[Any], old: list[str], notes: list[str]) -> str:
    """The lines of the items that stay are not touched."""
    missing = dict.fromkeys(item for item in items if isinstance(item, str))
    lines, margin = [old[0]], "  "
    for line, note in zip(old[1:], notes[1:], strict=True):
        before, dash, item = line.rstrip().removesuffix(note).partition("- ")
        item = item.strip().strip("\"'")
        margin = before if dash and not before.strip() else margin
        lines.append(line if not dash or item in missing else _own_lines([note]))
        missing.pop(item, None)
    added = write_header({"list": list(missing)}).partition("\n")[2]
    return "".join(lines) + indent(dedent(added), margin)


def _own_lines(notes: list[str]) -> str:
    return "".join(f"{note.strip()}\n" for note in notes if note)


def _styled(key: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {inner: _styled(inner, item) for inner, item in value.items()}
    if isinstance(value, list):
        items = [_styled("", item) for item in value]
        return _InlineList(items) if key in ("tags", "command", "frames") else items
    if key in DATE_KEYS and isinstance(value, str) and dates.is_iso(value) and "-" in value:
        return _Date(value)
    return value
