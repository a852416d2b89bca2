"""Reads front matter as its author meant it: scalars stay text, and tags mean nothing."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from zero_memory.errors import UnreadableError
from zero_memory.limits import NESTING_DEPTH, RECORD_BYTES
from zero_memory.model.record import KEY_ORDER, Fields

FIRST_LINE = 2  # of the file, after the opening ---
# Most lines are like this, and PyYAML takes ten times as long to read or write one.
PLAIN_LINE = re.compile(
    r"([a-z_]{1,80}): ([A-Za-z0-9](?:[!-9;-~]|:(?=[!-~])| (?=[ !\"$-~]))*+)(?<! )\n"
)
_QUOTED_LINE = re.compile(r"([a-z_]{1,80}): '([ -&(-~]*+)'\n")

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_LINE = re.compile(r"[^\n\r\x85\u2028\u2029]*(?:\r\n|[\n\r\x85\u2028\u2029])|.+", re.DOTALL)
_PAIR = re.compile(r"(\w[\w .-]{0,80}):(?:[ \t\xa0]+|(?=\S))(\S.*)")
_BLOCK_SCALAR = re.compile(r"[|>][-+0-9]{0,2}(\s+#.*)?")
_TEXT_AFTER_QUOTES = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+')\s*+[^\s#]""")
_MISREAD = re.compile(r": |:$|\s#|^[#@`%&*!\[{|>,\]}]|^[-?](\s|$)")
_COMMENT = re.compile(r"(?:^|(?<=\s))#(?:\s.*|$)")
_TOO_DEEP = f"the front matter is nested past the limit of {NESTING_DEPTH} levels"
_NULLS = ("~", "null", "Null", "NULL")
_PROSE_KEYS = ("title", "root_cause", "fix_summary", "summary")


class Header(NamedTuple):
    fields: Fields
    lines: list[str]
    spans: dict[str, range]
    """The lines that each top-level key takes up."""


def read_header(text: str) -> Header:
    lines = _LINE.findall(text)
    return _plain_header(lines) or _parsed_header(lines)


def _plain_header(lines: list[str]) -> Header | None:
    fields, spans = {}, {}
    for number, line in enumerate(lines):
        pair = PLAIN_LINE.fullmatch(line) or _QUOTED_LINE.fullmatch(line)
        if not pair or pair[1] in fields or pair[2] in _NULLS:
            return None
        fields[pair[1]], spans[pair[1]] = pair[2], range(number, number + 1)
    return Header(fields, lines, spans)


def _parsed_header(lines: list[str]) -> Header:
    try:
        fields, starts = _Builder(yaml.parse("".join(_quote_prose(lines)), _LOADER)).document()
    except yaml.MarkedYAMLError as error:
        raise _explained(error) from None
    except yaml.YAMLError:
        raise UnreadableError(
            "the front matter has a control character", "Remove it.", line=FIRST_LINE
        ) from None
    ends = [*list(starts.values())[1:], len(lines)]
    spans = {
        key: _span(lines, start, end)
        for (key, start), end in zip(starts.items(), ends, strict=False)
    }
    return Header(fields, lines, spans)


def comments(lines: list[str]) -> list[str]:
    """The comment that ends each of these lines, with the space before it. Empty if none does."""
    if not any("#" in line for line in lines):
        return [""] * len(lines)
    repaired = list(_quote_prose(lines))
    value_ends = [0] * (len(lines) + 1)
    for token in yaml.scan("".join(repaired), _LOADER):
        start, end = token.start_mark, token.end_mark
        if end.index > start.index:
            value_ends[start.line : end.line] = [RECORD_BYTES] * (end.line - start.line)
            value_ends[end.line] = end.column
        if getattr(token, "style", None) in ("|", ">"):
            indicator = repaired[start.line][start.column :].split()[0]
            value_ends[start.line] = start.column + len(indicator)
    found = []
    for line, read, column in zip(lines, repaired, value_ends, strict=False):
        rest = read[column:].rstrip()
        is_prose = canonical_key(lines[0].partition(":")[0]) in _PROSE_KEYS
        if (
            not rest
            and "#" not in read
            and not is_prose
            and (cut := _COMMENT.search(line.rstrip()))
        ):
            rest = f" {cut[0]}"  # quoting the value has dropped it
        found.append(rest if "#" in rest else "")
    return found


def canonical_key(key: str) -> str:
    """`Root Cause` is `root_cause`. Keys that we do not know keep their spelling."""
    known = re.sub(r"[ -]", "_", key.strip().lower())
    return known if known in KEY_ORDER else key


def _span(lines: list[str], start: int, end: int) -> range:
    """Comments and blank lines before the next key are not part of this one."""
    while end > start + 1 and (lines[end - 1].startswith("#") or not lines[end - 1].strip()):
        end -= 1
    return range(start, end)


def _quote_prose(lines: list[str]) -> Iterator[str]:
    """Quote the values that YAML would reject or cut, such as `a: b` and `PR #12`.

    Each line stays at its place, so that errors and edits name the right one.
    """
    index = 0
    while index < len(lines):
        end = index + 1
        pair = _PAIR.fullmatch(lines[index].rstrip())
        while pair and end < len(lines) and lines[end][0] in " \t" and lines[end].strip():
            end += 1
        if pair:
            yield from _repaired(pair[1], pair[2], lines[index + 1 : end])
        else:
            yield lines[index]
        index = end


def _repaired(key: str, first: str, continued: list[str]) -> list[str]:
    value = " ".join([first, *(line.strip() for line in continued if line.strip()[0] != "#")])
    is_prose = canonical_key(key) in _PROSE_KEYS
    if first[0] in "\"'":
        literal = bool(_TEXT_AFTER_QUOTES.match(value))
    elif _BLOCK_SCALAR.fullmatch(first) or (not is_prose and first[0] in "[{&*!#"):
        literal = False
    else:
        value = value if is_prose else _COMMENT.sub("", value).rstrip()
        literal = bool(_MISREAD.search(value))
    if not literal:
        return [f"{key}: {first}\n", *continued]
    quoted = value.replace("'", "''")
    return [f"{key}: '{quoted}'\n", *("\n" for _ in continued)]


def _explained(error: yaml.MarkedYAMLError) -> UnreadableError:
    in_quotes = "quoted scalar" in (error.context or "") and "escape" not in (error.problem or "")
    mark = error.context_mark if in_quotes else error.problem_mark
    line = mark.line + FIRST_LINE if mark else None
    if in_quotes:
        return UnreadableError("a quote is never closed", "Add the closing quote.", line=line)
    if "nesting depth" in (error.problem or ""):  # libyaml looks ahead, and has a limit of its own
        return UnreadableError(_TOO_DEEP, "Flatten it.", line=line)
    return UnreadableError(
        f"invalid YAML ({error.problem})",
        "Indent with spaces, and put a value with special characters in single quotes.",
        line=line,
    )


class _Builder:
    """Builds values from parser events, and stops as soon as a limit is passed."""

    def __init__(self, events: Iterator[Any]) -> None:
        self._events = events
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._size = 0
        self._deepest = 0

    def document(self) -> tuple[Fields, dict[str, int]]:
        """The top-level values, and the line on which each key stands."""
        framing = (yaml.StreamStartEvent, yaml.DocumentStartEvent)
        event = next(e for e in self._events if not isinstance(e, framing))
        starts: dict[str, int] = {}
        if isinstance(event, yaml.StreamEndEvent):
            return {}, starts
        if not isinstance(event, yaml.MappingStartEvent):
            raise _refusal(event, "the front matter has no keys", "Write lines of `key: value`.")
        fields = self._mapping(1, starts)
        for _ in self._events:  # an error may follow the last key
            pass
        return fields, starts

    def _mapping(self, depth: int, starts: dict[str, int] | None = None) -> Fields:
        fields: Fields = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._value(event, depth)
            if not isinstance(key, str):
                raise _refusal(event, "a key is not plain text", "Put the value in quotes.")
            if starts is not None:
                key = canonical_key(key)
                starts[key] = event.start_mark.line
            if key in fields:
                raise _refusal(event, f"the key {key!r} stands twice", "Keep one of them.")
            fields[key] = self._value(event := next(self._events), depth)
            if starts is not None and _means_nothing(key, event):
                fields[key] = ""
        return fields

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _refusal(event, f"*{event.anchor} names no anchor", "Put it in quotes.")
            value, size, height = self._anchors[event.anchor]
            self._count(event, size, depth + height)
            return value
        size_before, deepest_before = self._size, self._deepest
        self._deepest = 0
        if isinstance(event, yaml.ScalarEvent):
            value = event.value
            self._count(event, len(value) + 1, depth)
        else:
            self._count(event, 1, depth + 1)
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            value = self._mapping(depth + 1) if is_mapping else self._sequence(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - size_before, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _sequence(self, depth: int) -> list[Any]:
        items = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.append(self._value(event, depth))
        return items

    def _count(self, event: Any, size: int, depth: int) -> None:
        self._size += size
        self._deepest = max(self._deepest, depth)
        if depth > NESTING_DEPTH:
            raise _refusal(event, _TOO_DEEP, "Flatten it.")
        if self._size > RECORD_BYTES:
            cause = "aliases multiply the front matter past the limit of 1 MiB"
            raise _refusal(event, cause, "Write the values out without aliases.")


def _means_nothing(key: str, event: Any) -> bool:
    """Other tools write an unquoted `null` for a key that they leave empty."""
    is_null = isinstance(event, yaml.ScalarEvent) and not event.style and event.value in _NULLS
    return is_null and key in KEY_ORDER and key != "title"


def _refusal(event: Any, cause: str, remedy: str) -> UnreadableError:
    return UnreadableError(cause, remedy, line=event.start_mark.line + FIRST_LINE)
