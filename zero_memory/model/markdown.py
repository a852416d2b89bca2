"""The little that we need to know of markdown: headings, sections and code fences."""

import re
from collections.abc import Iterator

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")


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


def section(text: str, name: str) -> str:
    """The text under the heading `name`, up to the next heading that is no deeper."""
    lines = _section_lines(text, name) if "# " in text else None
    return "" if lines is None else "\n".join(text.split("\n")[lines]).strip()


def with_section(text: str, name: str, body: str) -> str:
    """The text with `body` under the heading `name`, which is added if it is not there."""
    if (span := _section_lines(text, name)) is None:
        return f"{text.rstrip()}\n\n## {name}\n\n{body}".lstrip("\n")
    lines = text.split("\n")
    lines[span] = ["", body] if span.stop is None else ["", body, ""]
    return "\n".join(lines)


def _section_lines(text: str, name: str) -> slice | None:
    start, depth, end = None, 0, None
    for index, level, title in headings(text):
        if start is not None and level <= depth:
            end = index
            break
        if start is None and title.rstrip(":").lower() == name.lower():
            start, depth = index + 1, level
    return None if start is None else slice(start, end)


def one_line(text: str, width: int | None = None) -> str:
    """The text on one line, cut at a word and marked if it is wider than `width`."""
    line = " ".join((text if width is None else text[: width * 8]).split())
    if width is None or len(line) <= width:
        return line
    head = line[:width]
    return (head.rpartition(" ")[0] if " " in head[width // 2 :] else head[:-1]) + "…"
