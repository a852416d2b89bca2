"""Reads git's unified diffs."""

import codecs
import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

_HUNK = re.compile(r"^@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,\d+)? @@(.*)\n?", re.MULTILINE)
_HEADER = re.compile(r"^(---|\+\+\+|rename from|rename to|index) (.+?)[ \t\r]*$", re.MULTILINE)
_BLOBS = re.compile(r"([0-9a-f]{7,64})\.\.([0-9a-f]{7,64})")
_LINES_OF_CONTEXT = 3


class Hunk(NamedTuple):
    start: int
    """How many lines of the old file come before it."""
    heading: str
    """The line that git takes to start the enclosing function."""
    lines: list[str]
    """Each starts with a space, `+` or `-`."""

    def marked(self, marks: str) -> list[str]:
        return [line[1:] for line in self.lines if line[0] in marks]


class FilePatch:
    """A path or a blob id is empty on the side where the file does not exist."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.header = text[: text.find("\n@@ ") + 1 or None]
        """Enough to read the patch again, where git has its blobs."""
        header = dict(_HEADER.findall(self.header))
        self.old_path = _unquoted(header.get("rename from", "")) or _path(header.get("---", ""))
        self.new_path = _unquoted(header.get("rename to", "")) or _path(header.get("+++", ""))
        blobs = _BLOBS.match(header.get("index", ""))
        self.old_blob = blobs[1] if blobs and blobs[1].strip("0") else ""
        self.new_blob = blobs[2] if blobs and blobs[2].strip("0") else ""

    @property
    def path(self) -> str:
        return self.new_path or self.old_path

    @property
    def size(self) -> int:
        """About how many lines it adds and removes."""
        return max(0, self.text.count("\n+") + self.text.count("\n-") - 2)

    def marked(self, mark: str) -> str:
        """The lines that it adds, or those that it removes."""
        return "\n".join(re.findall(rf"\n\{mark}(.*)", self.text[len(self.header) - 1 :]))

    @cached_property
    def hunks(self) -> list[Hunk]:
        return list(_hunks(self.text))


def applied(hunks: list[Hunk], old_text: str) -> str:
    """By line numbers alone, since redaction may have changed the lines around an edit."""
    old, new, place = old_text.split("\n"), [], 0
    for hunk in hunks:
        new += old[place : hunk.start]
        place = hunk.start
        for line in hunk.lines:
            new += {"+": [line[1:]], " ": old[place : place + 1]}.get(line[0], [])
            place += line[0] != "+"
    return "\n".join(new + old[place:])


def read_patch(text: str) -> list[FilePatch]:
    """Binary files and changes of mode have no path, and are left out."""
    files = (FilePatch(f"diff --git {part}\n") for part in f"\n{text}".split("\ndiff --git ")[1:])
    return [file for file in files if file.path]


def _hunks(text: str) -> Iterator[Hunk]:
    parts = _HUNK.split(text)[1:]
    for first, count, heading, body in zip(*(parts[n::4] for n in range(4)), strict=True):
        # An editor may have stripped the space that marks an empty line.
        lines = [line or " " for line in body.replace("\r", "").rstrip("\n").split("\n")]
        start = max(0, int(first) - (count != "0"))
        hunk = Hunk(start, heading.strip(), [line for line in lines if line[0] in " +-"])
        # A patch that was too long to store has lost its middle, and a hunk there is torn.
        if 0 <= int(count or 1) - sum(line[0] != "+" for line in hunk.lines) <= _LINES_OF_CONTEXT:
            yield hunk


def _path(written: str) -> str:
    return "" if written == "/dev/null" else _unquoted(written).partition("/")[2]


def _unquoted(path: str) -> str:
    if not path.startswith('"'):
        return path
    try:
        return os.fsdecode(codecs.escape_decode(path[1:-1].encode())[0])
    except ValueError:
        return ""
