"""Git's conflict markers."""

from collections.abc import Iterator
from typing import NamedTuple

from zero_memory.text.markdown import prose_lines

_OURS, _BASE, _THEIRS, _END = "<<<<<<< ", "||||||| ", "=======", ">>>>>>> "


class Marked(NamedTuple):
    """Lines between markers: a conflict, or a quotation of one."""

    first_line: int
    last_line: int
    unmarked: str
    """The first side, between the line above the markers and the line below them."""

    def has_replaced_text(self, earlier: str, text: str) -> bool:
        """Git puts markers around lines that the file had. A quotation comes with its own."""
        return f"\n{earlier}\n".count(self.unmarked) > f"\n{text}\n".count(self.unmarked)


def marked(text: str) -> Iterator[Marked]:
    """Each whole set of markers, in a code fence or not. Of nested ones, the innermost."""
    lines = text.split("\n")
    start = middle = None
    for index, line in enumerate(lines):
        if line.startswith(_OURS):
            start, middle = index, None
        elif start is not None and middle is None:
            middle = index if line.startswith(_BASE) or line == _THEIRS else None
        elif start is not None and line.startswith(_END):
            above, below = lines[start - 1 : start], lines[index + 1 : index + 2]
            unmarked = "\n".join(["", *above, *lines[start + 1 : middle], *below, ""])
            yield Marked(start + 1, index + 1, unmarked)
            start = None


def first_conflict(text: str) -> int | None:
    """The line on which a conflict starts. Markers quoted in a code fence do not count."""
    if _OURS not in text or f"\n{_END}" not in text:
        return None
    return next((index + 1 for index, line in prose_lines(text) if line.startswith(_OURS)), None)


def our_side(text: str) -> str:
    """The text as the checked-out branch had it."""
    kept, side = [], ""
    for line in text.split("\n"):
        if line.startswith(_OURS):
            side = "ours"
        elif side and (line.startswith(_BASE) or line == _THEIRS):
            side = "theirs"
        elif side and line.startswith(_END):
            side = ""
        elif side != "theirs":
            kept.append(line)
    return "\n".join(kept)
