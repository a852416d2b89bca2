"""A markdown file with YAML front matter: reading one, writing one, and editing one in place."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from zero_memory.errors import LimitError, UnreadableError
from zero_memory.formats.yaml_reader import FIRST_LINE, FRONT_MATTER, Header, read_header
from zero_memory.formats.yaml_writer import edit_header, write_header
from zero_memory.limits import RECORD_BYTES
from zero_memory.text import conflicts
from zero_memory.text.encoding import codec_of, decode

_NEWLINE = re.compile(r"\r\n|\r|\n")
CONFLICT_REMEDY = "Edit the file to keep the lines you want, and remove the markers."


class Document(NamedTuple):
    header: Header
    content: str
    newline: str = "\n"
    encoding: str = "utf-8"
    conflict_line: int | None = None
    header_in_conflict: bool = False
    """Then `header` and `content` are those of the checked-out branch."""
    text: str = ""
    """All of the file, with its own line ends."""

    @classmethod
    def parse(cls, data: bytes) -> "Document":
        if len(data) > RECORD_BYTES:
            raise UnreadableError(
                "the file is over the limit of 1 MiB", "Move long logs to a file beside it."
            )
        raw, encoding = decode(data), codec_of(data)
        first_break = _NEWLINE.search(raw)
        newline = first_break[0] if first_break else "\n"
        text = raw.replace(newline, "\n")
        conflict = conflicts.first_conflict(text)
        in_header = conflict is not None and _ends_inside_header(text, conflict)
        header, content = _split(conflicts.our_side(text) if in_header else text)
        return cls(read_header(header), content, newline, encoding, conflict, in_header, raw)

    def line_of(self, key: str) -> int | None:
        span = self.header.spans.get(key)
        return None if span is None else span.start + FIRST_LINE

    def refuse_conflict(self, remedy: str = CONFLICT_REMEDY) -> None:
        if self.conflict_line:
            raise UnreadableError("it has git conflict markers", remedy, line=self.conflict_line)

    @property
    def what_an_edit_changes(self) -> str:
        """A sentence, if it changes more of the file than was asked for."""
        if self._is_json:
            return "Its JSON front matter was rewritten as plain YAML."
        is_kept = self.encoding.startswith("utf-8")
        return "" if is_kept else f"It was {self.encoding.upper()}, and is now UTF-8."

    @property
    def _is_json(self) -> bool:
        """Or YAML in braces. Either has no lines that are one key's alone."""
        lines = (line.strip() for line in self.header.lines)
        first = next((line for line in lines if line and line[0] != "#"), "")
        return first.startswith("{") or not all(self.header.spans.values())

    def edited(self, changes: Mapping[str, Any], content: str | None = None) -> bytes:
        """The file with only these keys rewritten. An empty value removes its key."""
        if self.header_in_conflict:
            self.refuse_conflict()
        if content and self.newline == "\r\n":
            content = content.replace("\r\n", "\n")
        if self._is_json:
            header = edit_header(read_header(""), self.header.fields | dict(changes))
        else:
            header = edit_header(self.header, changes)
        text = self._framed(header, self.content if content is None else content)
        if self.newline != "\n":
            text = with_line_ends_of(self.text, text, self.newline, ends=(self.newline, "\n"))
        mark = "\ufeff" if self.encoding == "utf-8-sig" else ""
        return _within_limit((mark + text).encode())

    def _framed(self, header: str, content: str) -> str:
        """With a blank line above the text, and a line end after it, only if they were there."""
        old = self.text.replace(self.newline, "\n")
        above, _, below = old.rpartition(self.content) if self.content.strip() else ("", "", "")
        if not (above.strip() and content) or content != content.strip("\n"):
            return _join(header, content)
        return f"---\n{header}---{above[len(above.rstrip()) :]}{content}{below}"


def render(fields: Mapping[str, Any], content: str) -> bytes:
    return _within_limit(_join(write_header(fields), content).encode())


def with_line_ends_of(old: str, new: str, usual: str, ends: Sequence[str]) -> str:
    """`new`, whose lines end in LF, with the end that each line has in `old`, of these `ends`."""
    pieces = re.split(f"({'|'.join(ends)})", old)
    old_lines, old_ends = pieces[::2], pieces[1::2]
    if set(old_ends) <= {usual}:
        return new.replace("\n", usual)
    lines = new.split("\n")
    kept: dict[int, str] = {}
    for _, start, stop, first, last in SequenceMatcher(None, old_lines, lines).get_opcodes():
        kept.update(zip(range(first, last), old_ends[start:stop], strict=False))
    return "".join(line + kept.get(n, usual) for n, line in enumerate(lines[:-1])) + lines[-1]


def _join(header: str, content: str) -> str:
    return f"---\n{header}---\n" + (f"\n{content}\n" if content else "")


def _split(text: str) -> tuple[str, str]:
    start = text.lstrip()
    if not FRONT_MATTER.detect(start):
        return "", text.removesuffix("\n")
    try:
        header, content = FRONT_MATTER.split(start)
    except ValueError:
        raise UnreadableError(
            "the front matter is never closed", "Add a line of --- after its last key.", line=1
        ) from None
    # Blank lines above the front matter stay in it, so that line numbers hold.
    padding = "\n" * text.count("\n", 0, len(text) - len(start))
    return padding + header, content.removeprefix("\n").removesuffix("\n")


def _ends_inside_header(text: str, line: int) -> bool:
    boundaries = sum(row.rstrip() == "---" for row in text.split("\n", line)[: line - 1])
    return line == 1 or (text.startswith("---") and boundaries < 2)


def _within_limit(data: bytes) -> bytes:
    if len(data) > RECORD_BYTES:
        raise LimitError(
            f"The record would be {len(data):,} bytes, and the limit is 1 MiB. "
            "Shorten it, or keep the long part in a file that it names."
        )
    return data
