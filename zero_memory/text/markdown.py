"""The little that we need to know of markdown: headings, sections and code fences."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_BULLET = re.compile(r"(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$)")


class Heading(NamedTuple):
    line: int
    level: int
    title: str


class _OutlineTokens(list["Token"]):
    """Keeps only fences and headings: a long list's tokens take hundreds of times its size."""

    def append(self, token: "Token") -> None:
        is_title = self and self[-1].type == "heading_open"
        if is_title or token.type in ("fence", "heading_open"):
            super().append(token)


@cache
def _parser() -> "MarkdownIt":
    """Blocks only. An underline makes no heading here, because pasted logs are full of rules."""
    from markdown_it import MarkdownIt  # a plain search need not pay for it

    parser = MarkdownIt("zero", {"maxNesting": 100})
    return parser.enable(["code", "fence", "heading", "hr", "list"])


@lru_cache(maxsize=2)  # a record is asked for several sections in a row
def _outline(text: str) -> tuple[list[Heading], set[int]]:
    """The headings outside lists, and the indexes of the lines in code fences."""
    found, fenced = [], set[int]()
    parser, tokens = _parser(), _OutlineTokens()
    parser.block.parse(text.replace("\r", " "), parser, {}, tokens)  # our lines end at LF alone
    for number, token in enumerate(tokens):
        if token.map and token.type == "fence":
            fenced.update(range(*token.map))
        elif token.map and token.type == "heading_open" and token.level == 0:
            found.append(Heading(token.map[0], len(token.markup), tokens[number + 1].content))
    return [heading for heading in found if heading.title], fenced


def prose_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line outside code fences, with its index."""
    fenced = _outline(text)[1] if "```" in text or "~~~" in text else ()
    return ((index, line) for index, line in enumerate(text.split("\n")) if index not in fenced)


def headings(text: str) -> list[Heading]:
    return _outline(text)[0] if "#" in text else []


def first_heading(text: str) -> str:
    return next((heading.title for heading in headings(text)), "")


def section(text: str, name: str, *, last: bool = False) -> str:
    """The text under the heading `name`, up to the next heading that is no deeper.

    A case's own sections come `last`, below a report that may have the same headings.
    """
    lines = _section_lines(text, name, last)
    return "" if lines is None else "\n".join(text.split("\n")[lines]).strip()


def with_section(text: str, name: str, body: str) -> str:
    """The text with `body` under the heading `name`, which is added if it is not there."""
    if (span := _section_lines(text, name, last=True)) is None:
        return f"{text.rstrip()}\n\n## {name}\n\n{body}".lstrip("\n")
    lines = text.split("\n")
    lines[span] = ["", body] if span.stop is None else ["", body, ""]
    return "\n".join(lines)


def _section_lines(text: str, name: str, last: bool) -> slice | None:
    if not re.search(rf"#[ \t]+{re.escape(name)}", text, re.IGNORECASE):
        return None  # without loading the parser
    named = [each for each in headings(text) if each.title.rstrip(":").lower() == name.lower()]
    if not named:
        return None
    own = named[-1 if last else 0]
    ends = (
        each.line for each in headings(text) if each.line > own.line and each.level <= own.level
    )
    return slice(own.line + 1, next(ends, None))


def bullets(items: Iterable[str]) -> str:
    return "\n".join("- " + item.replace("\n", "\n  ") for item in items)


def list_items(text: str) -> list[str]:
    """What `bullets` was given. A paragraph counts as an item too."""
    items: list[list[str]] = []
    for line in text.replace("\r\n", "\n").split("\n"):
        bullet = _BULLET.match(line)
        if bullet or not items or (line[:1].strip() and not items[-1][-1].strip()):
            items.append([line[bullet.end() :] if bullet else line])
        else:
            items[-1].append(line.removeprefix("  "))
    return [item for lines in items if (item := "\n".join(lines).strip())]


def one_line(text: str, width: int | None = None) -> str:
    """The text on one line, cut at a word and marked if it is wider than `width`."""
    line = " ".join((text if width is None else text[: width * 8]).split())
    if width is None or len(line) <= width:
        return line
    head = line[:width]
    return (head.rpartition(" ")[0] if " " in head[width // 2 :] else head[:-1]) + "…"
