"""The little that we need to know of markdown: headings, sections and code fences."""

import re
from collections.abc import Iterable, Iterator

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_FENCE = re.compile(r" {0,3}(`{3,}+(?!.*`)|~{3,})")
_BULLET = re.compile(r"(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$)")


def prose_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line outside code fences, with its index."""
    fence = ""
    for index, line in enumerate(text.split("\n")):
        mark = _FENCE.match(line)
        if fence:
            if mark and mark[1].startswith(fence) and line.strip() == mark[1]:
                fence = ""
        elif mark:
            fence = mark[1]
        else:
            yield index, line


def headings(text: str) -> Iterator[tuple[int, int, str]]:
    """Each heading's line index, level and text."""
    for index, line in prose_lines(text):
        if heading := _HEADING.match(line):
            yield index, len(heading[1]), heading[2].strip()


def first_heading(text: str) -> str:
    return next((title for _, _, title in headings(text)), "")


def section(text: str, name: str, *, last: bool = False) -> str:
    """The text under the heading `name`, up to the next heading that is no deeper.

    A case's own sections come `last`, below a report that may have the same headings.
    """
    may_have_it = "# " in text and name.lower() in text.lower()
    lines = _section_lines(text, name, last) if may_have_it else None
    return "" if lines is None else "\n".join(text.split("\n")[lines]).strip()


def with_section(text: str, name: str, body: str) -> str:
    """The text with `body` under the heading `name`, which is added if it is not there."""
    if (span := _section_lines(text, name, last=True)) is None:
        return f"{text.rstrip()}\n\n## {name}\n\n{body}".lstrip("\n")
    lines = text.split("\n")
    lines[span] = ["", body] if span.stop is None else ["", body, ""]
    return "\n".join(lines)


def _section_lines(text: str, name: str, last: bool) -> slice | None:
    found = list(headings(text))
    named = [n for n, (*_, title) in enumerate(found) if title.rstrip(":").lower() == name.lower()]
    if not named:
        return None
    (start, depth, _), *following = found[named[-1 if last else 0] :]
    lines = text.split("\n")
    margin = lines[start].partition("#")[0]
    # A heading that is indented further belongs to an item of a list.
    ends = (n for n, level, _ in following if level <= depth and "#" in lines[n][: len(margin) + 2])
    return slice(start + 1, next(ends, None))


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
