"""Turns bytes into text: files exactly or not at all, and captured output whatever it holds."""

import codecs
import re

from zero_memory.errors import UnreadableError
from zero_memory.limits import LOG_BYTES, MIB

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"

_ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|[\]_][^\x07\x1b]*+(?:\x07|\x1b\\)|[(-/].|[@-~])"
)
# Room for the notice, so that the result is within the limit.
_HALF = LOG_BYTES // 2 - 100


class EncodingError(UnreadableError):
    """The bytes are not text in the encoding that they were read in."""


def codec_of(data: bytes, named: str | None = None) -> str:
    """The encoding of the byte-order mark, else the one that the user `named`, else UTF-8."""
    return next((codec for mark, codec in _MARKS if data.startswith(mark)), named or "utf-8")


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text, read as `codec_of` says. Raises EncodingError if it is anything else."""
    codec = codec_of(data, encoding)
    cause = f"the text is not valid {codec.removesuffix('-sig').upper()}"
    try:
        text = data.decode(codec)
    except LookupError:
        raise UnreadableError(f"unknown encoding {encoding!r}", "Try utf-8 or cp1252.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise EncodingError(cause, "Save the file as UTF-8.", line=line) from None
    if "\0" in text[:2]:  # UTF-16 without its mark would pass, with a NUL beside each letter
        raise EncodingError(cause, "Save the file as UTF-8.", line=1)
    return text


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
