"""Writes changed JSON over its old text, so that whatever did not change keeps its layout."""

import json
import re
from typing import Any, NamedTuple, NoReturn

from zero_memory.integrations.setup.file_edit import CannotEditError

_SPACE = re.compile(r"\s*")
_COLON = re.compile(r"\s*:\s*")
_AROUND = "\ufeff \t\r\n"
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    space_before: str
    label: str  # the key and its colon; empty in an array
    text: str


def parse(text: str | None) -> dict[str, Any]:
    if not text or not text.strip(_AROUND):
        return {}
    try:
        value = json.loads(
            text.removeprefix("\ufeff"), object_pairs_hook=_unique, parse_constant=_refuse
        )
    except json.JSONDecodeError as error:
        raise CannotEditError(
            f"line {error.lineno} is not plain JSON (a comment or a trailing comma?)"
        ) from None
    except (RecursionError, ValueError):
        raise CannotEditError("it is not plain JSON") from None
    if not isinstance(value, dict):
        raise CannotEditError("it does not hold a JSON object")
    return value


def render(value: dict[str, Any], old: str | None = None) -> str:
    if not old or not (body := old.strip(_AROUND)):
        return json.dumps(value, indent=2) + "\n"
    head, _, tail = old.partition(body)
    indented = re.search(r"\n([ \t]+)\S", body)
    line_end = "\r\n" if "\r\n" in old else "\n"
    return head + _rewrite(body, value, line_end, indented[1] if indented else "  ") + tail


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise CannotEditError(f'it has the key "{key}" twice')
        members[key] = value
    return members


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)


def _rewrite(text: str, new: Any, space_before: str, indent: str) -> str:
    old = json.loads(text)
    if old == new:
        return text
    if not (old and new and type(old) is type(new) and isinstance(new, dict | list)):
        return _fresh(new, space_before, indent)
    members = _members(text)
    parts = []
    for position, (label, member, value) in enumerate(_paired(old, new, members)):
        space = members[min(position, len(members) - 1)].space_before
        written = (
            _rewrite(member.text, value, space, indent) if member else _fresh(value, space, indent)
        )
        parts.append(space + label + written)
    return text[0] + ",".join(parts) + text[len(text[:-1].rstrip()) :]


def _paired(old: Any, new: Any, members: list[_Member]) -> list[tuple[str, _Member | None, Any]]:
    """Each new value with its label, and the old member that it takes its layout from."""
    if isinstance(new, dict):
        known = dict(zip(old, members, strict=True))
        return [
            (known[key].label if key in known else f"{json.dumps(key)}: ", known.get(key), value)
            for key, value in new.items()
        ]
    if len(old) == len(new):
        return [("", member, value) for member, value in zip(members, new, strict=True)]
    return [("", members[old.index(value)] if value in old else None, value) for value in new]


def _fresh(value: Any, space_before: str, indent: str) -> str:
    new_line = re.search(r"\r?\n[ \t]*\Z", space_before)
    if not new_line:
        return json.dumps(value)
    return json.dumps(value, indent=indent).replace("\n", new_line[0])


def _members(text: str) -> list[_Member]:
    """The parts of a valid object or array that is not empty."""
    members = []
    position = 1
    while position < len(text):
        label_start = start = _past(_SPACE, text, position)
        if text[0] == "{":
            start = _past(_COLON, text, _DECODER.raw_decode(text, start)[1])
        end = _DECODER.raw_decode(text, start)[1]
        members.append(
            _Member(text[position:label_start], text[label_start:start], text[start:end])
        )
        position = _past(_SPACE, text, end) + 1
    return members


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position
