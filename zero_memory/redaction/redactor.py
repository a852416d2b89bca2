"""Removes credentials and `<private>` spans from text that is about to be written.

Only text with the shape of a known credential goes, or a value whose place or name marks it as
one. Entropy alone never counts, so hashes, UUIDs and stack traces stay. Time is linear.
"""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import Any, TypeVar, cast

from zero_memory.redaction.secret_shapes import Secret, secrets_in

MARK = "[REDACTED]"

T = TypeVar("T")

_SPAN, _OPEN_SPAN = "private span", "all text after a <private> that is never closed"
# A tag in backticks is being spoken of, not used.
_PRIVATE_TAG = r"(?i)(?<!`)</?private>|</?private>(?!`)"
_FENCE = r"(?m)^[ \t>]*+(`{3,}+(?![^\n`]*+`)|~{3,}+)([^\n]*+)"
_INLINE_CODE = r"(?<!`)(`{1,2}+)[^`\n]++\1"


class Redactor:
    """Redacts any number of values, and counts what it removed by kind."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def __call__(self, value: T) -> T:
        return cast(T, self._value(value))

    def output(self, text: str) -> str:
        """For logs and code, in which a `<private>` that is never closed is not the user's mark."""
        return self._text(text, is_prose=False)

    def _value(self, value: Any, key: str = "") -> Any:
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, Mapping):
            return {key: self._value(item, key) for key, item in value.items()}
        if isinstance(value, list | tuple):
            items = [self._value(item) for item in value]
            return self._arguments(items) if key == "command" else items
        return value

    def _arguments(self, words: list[Any]) -> list[Any]:
        """A secret may be marked by an earlier word, so the command is also read as one line."""
        texts = [f"'{word}'" if " " in str(word) else str(word) for word in words]
        found, clean, start = secrets_in(" ".join(texts))[::-1], [], 0
        for word, text in zip(words, texts, strict=True):
            shift, end, own = start + (text != str(word)), start + len(text), []
            while found and found[-1].start < end:
                first, last, kind = found.pop()
                own.append(Secret(max(0, first - shift), last - shift, kind))
            clean.append(self._without(str(word), own) if own else word)
            start = end + 1
        return clean

    def _text(self, text: str, *, is_prose: bool = True) -> str:
        if "<private>" in text.lower():
            text = self._without(text, _private_spans(text, is_prose))
        return self._without(text, secrets_in(text))

    def _without(self, text: str, secrets: Iterable[Secret]) -> str:
        kept, position = [], 0
        for start, end, kind in secrets:
            kept += [text[position:start], MARK]
            self.counts[kind] += 1
            position = end
        return "".join(kept) + text[position:]


def _private_spans(text: str, is_prose: bool) -> Iterator[Secret]:
    """In prose, a span that is never closed runs to the end: hiding too much is the safer fault."""
    start = end = depth = 0
    for tag in _privacy_tags(text):
        if "/" not in tag[0]:
            start, depth = start if depth else tag.start(), depth + 1
        elif depth:
            end, depth = tag.end(), depth - 1
            if not depth:
                yield Secret(start, end, _SPAN)
    if depth and is_prose:
        yield Secret(start, len(text), _OPEN_SPAN)
    elif depth and end > start:
        yield Secret(start, end, _SPAN)


def _privacy_tags(text: str) -> Iterator[re.Match[str]]:
    """What looks like code is a tag only if it is closed on the spot, as nothing but a tag is."""
    tags, edges = list(re.finditer(_PRIVATE_TAG, text)), _code_edges(text)
    for tag, following in zip_longest(tags, tags[1:]):
        start, end = tag.span()
        place = bisect(edges, start)
        is_generic = not tag[0].islower() and re.fullmatch(r"[\w:]", text[start - 1 : start])
        is_markup = text.startswith("</", end)
        if "/" in tag[0] or not (place % 2 or is_generic or is_markup):
            yield tag
        elif following and "/" in following[0]:
            is_beside = not place % 2 or bisect(edges, following.start()) == place
            if is_beside and text[end : following.start()] not in ("true", "false"):
                yield tag


def _code_edges(text: str) -> list[int]:
    """Where code starts and ends, in turn. A fence that is never closed shields nothing."""
    edges: list[int] = []
    opening, prose = None, 0

    def add_inline(end: int) -> None:
        for found in re.compile(_INLINE_CODE).finditer(text, prose, end):
            edges.extend(found.span())

    for fence in re.finditer(_FENCE, text):
        if not opening:
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            add_inline(opening.start())
            edges += [opening.start(), fence.end()]
            opening, prose = None, fence.end()
    add_inline(len(text))
    return edges


def describe(counts: Mapping[str, int]) -> str:
    found = ", ".join(kind if n == 1 else f"{kind} ({n})" for kind, n in counts.items())
    return f"Redacted before writing: {found}."
