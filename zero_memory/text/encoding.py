"""Turns bytes into text: files, however they were saved, and captured output."""

import codecs
import re
from contextlib import suppress
from typing import NamedTuple

from zero_memory.errors import UnreadableError
from zero_memory.limits import LOG_BYTES, MIB

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
GUESSED = "cp1252"
_PIECE_BYTES = 200_000
NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"

_ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|[\]_][^\x07\x1b]*+(?:\x07|\x1b\\)|[(-/].|[@-~])"
)
# Room for the notice, so that the result is within the limit.
_HALF = LOG_BYTES // 2 - 100


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(data: bytes, encoding: str | None = None) -> Decoded:
    """Decode by `encoding` or the byte-order mark, else as UTF-8, else as Windows-1252."""
    declared = encoding or _declared(data)
    try:
        return Decoded(data.decode(declared or "utf-8").removeprefix("\ufeff"), declared or "utf-8")
    except LookupError:
        raise UnreadableError(f"unknown encoding {encoding!r}", "Try utf-8 or cp1252.") from None
    except UnicodeDecodeError as error:
        # UTF-8 with one damaged byte must not turn into a page of mojibake.
        if not declared and data.decode("utf-8", "ignore").isascii() and b"\0" not in data:
            try:
                return Decoded(data.decode(GUESSED), GUESSED)
            except UnicodeDecodeError:
                pass
        raise UnreadableError(
            f"the text is not valid {(declared or 'utf-8').removesuffix('-sig').upper()}",
            "Save the file as UTF-8.",
            line=data.count(b"\n", 0, error.start) + 1,
        ) from None


def decode_in_pieces(data: bytes, encoding: str | None = None) -> tuple[list[str], str]:
    """As `decode`, but cut after line ends: one emoji makes a whole string four times as large."""
    if not encoding and (declared := _declared(data)) in (None, "utf-8-sig"):
        pieces, start = [], len(codecs.BOM_UTF8) if declared else 0
        with suppress(UnicodeDecodeError):
            while start < len(data):
                end = data.find(b"\n", start + _PIECE_BYTES) + 1 or len(data)
                pieces.append(data[start:end].decode())
                start = end
            return pieces, declared or "utf-8"
    text, encoding = decode(data, encoding)
    return [text], encoding


def _declared(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:8]
    if len(head) == 8 and not any(head[1::2]) and all(head[::2]):
        return "utf-16-le"
    if len(head) == 8 and not any(head[::2]) and all(head[1::2]):
        return "utf-16-be"
    return None


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def without_escapes(text: str) -> str:
    return _ESCAPE.sub("", text) if "\x1b" in text else text


class LogBuffer:
    """Keeps the head and the tail of any amount of output."""

    def __init__(self) -> None:
        self._data = bytearray()
        self._dropped = 0

    def add(self, chunk: bytes) -> None:
        self._data += chunk
        if len(self._data) > 2 * LOG_BYTES:
            self._trim()

    def text(self) -> str:
        data = self._data
        if self._dropped or len(data) > LOG_BYTES:
            self._trim()
            head, tail = data[:_HALF], data[_HALF:]
            # Cut at line ends, so that no secret is halved and then missed by redaction.
            head, tail = head[: head.rfind(b"\n") + 1 or None], tail[tail.find(b"\n", 0, MIB) + 1 :]
            left_out = self._dropped + len(data) - len(head) - len(tail)
            notice = f"\n[{left_out:,} bytes left out: a log over 5 MiB keeps its head and tail]\n"
            data = head + notice.encode() + tail
        return unix_lines(without_escapes(data.decode(errors="replace"))).replace("\0", "")

    def _trim(self) -> None:
        self._dropped += len(self._data) - 2 * _HALF
        del self._data[_HALF:-_HALF]
