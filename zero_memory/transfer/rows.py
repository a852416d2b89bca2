"""Other tools' rows: CSV as spreadsheets save it, and JSON whose values may be of any type."""

import csv
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from zero_memory.errors import UnreadableError
from zero_memory.limits import IMPORT_BYTES
from zero_memory.model.record import Fields
from zero_memory.model.results import Problem
from zero_memory.model.vocabulary import squeeze
from zero_memory.text import dates
from zero_memory.text.encoding import unix_lines, without_escapes
from zero_memory.transfer.incoming import Batch

_TERMINAL_NOISE = re.compile(r"\x1b\[[0-9;]*m|\x00")
_EXPORT_AGAIN = "Export the file again."
_NOT_SPACE = re.compile(r"[^ \t\r\n]")
_DECODER = json.JSONDecoder()
_key = lru_cache(maxsize=1024)(squeeze)  # every row has the same keys
_SEPARATORS = ",;\t|"
_SEPARATOR = re.compile(f"[{_SEPARATORS}]")
_HEADER_WITHIN_CHARACTERS = 200_000
_LINE = re.compile(r"(?!\Z)([^\r\n]*)(?:\r\n?|\n|\Z)")


class CsvRow(NamedTuple):
    line: int
    cells: list[str]


def read_table(
    text: str, is_header: Callable[[list[str]], bool]
) -> tuple[CsvRow, Iterator[CsvRow]] | None:
    """The header, and the rows under it that are not empty, one by one. None without a header."""
    # The limit is process-wide, and its default refuses a description with a long log.
    csv.field_size_limit(max(csv.field_size_limit(), IMPORT_BYTES))
    top = text[:_HEADER_WITHIN_CHARACTERS]
    # A title may stand above the header, so only the line that names columns shows the separator.
    names = next((line for line in _lines(top) if is_header(_SEPARATOR.split(line))), "")
    separator = max(_SEPARATORS, key=names.count)
    for header in _rows(top, separator, 1, strict=False):
        if is_header(header.cells):
            rows = islice(_rows(text, separator, header.line, strict=True), 1, None)
            return header, (row for row in rows if row.cells != header.cells)
    return None


def _lines(text: str) -> Iterator[str]:
    return (f"{line[1]}\n" for line in _LINE.finditer(text))


def _rows(text: str, separator: str, first: int, *, strict: bool) -> Iterator[CsvRow]:
    """From the line with the number `first`."""
    lines = islice(_lines(text), first - 1, None)
    reader = csv.reader(lines, delimiter=separator, strict=strict, skipinitialspace=True)
    line = first
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield CsvRow(
                    line, [without_escapes(cell).replace("\0", "").strip() for cell in cells]
                )
            line = first + reader.line_num
    except csv.Error as error:
        raise UnreadableError(
            f"a quote in this row is misplaced or never closed ({error})",
            "Export the file again, or correct the row.",
            line=line,
        ) from None


def parse_json(text: str) -> Any:
    """Values that follow each other, as the pages of `gh api --paginate` do, come as one list."""
    values, end = [], 0
    try:
        while start := _NOT_SPACE.search(text, end):
            value, end = _DECODER.raw_decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        cause = f"invalid JSON ({error.msg})"
        raise UnreadableError(cause, _EXPORT_AGAIN, line=error.lineno) from None
    except (RecursionError, ValueError):
        raise UnreadableError("the JSON is nested too deeply", _EXPORT_AGAIN) from None
    if not values:
        raise UnreadableError("the file is empty", _EXPORT_AGAIN)
    return values[0] if len(values) == 1 else values


class Row:
    """An object whose keys match in any spelling. A misfit raises ValueError with the cause."""

    def __init__(self, value: object) -> None:
        if not isinstance(value, dict):
            raise ValueError("it is not an object")
        self._values: Fields = {_key(str(key)): item for key, item in value.items()}

    def __contains__(self, key: str) -> bool:
        return _key(key) in self._values

    def get(self, key: str) -> Any:
        return self._values.get(_key(key))

    def text(self, key: str) -> str:
        value = self.get(key)
        if isinstance(value, dict | list):
            raise ValueError(f"`{key}` is not text")
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return "" if value is None else unix_lines(_TERMINAL_NOISE.sub("", str(value))).strip()

    def word(self, key: str) -> str:
        """A keyword, in whatever case or width it was typed."""
        return unicodedata.normalize("NFKC", self.text(key)).lower()

    def required(self, key: str) -> str:
        if text := self.text(key):
            return text
        raise ValueError(f"it has no `{key}`")

    def items(self, key: str) -> list[Any]:
        value = self.get(key) or []
        if not isinstance(value, list):
            raise ValueError(f"`{key}` is not a list")
        return value

    def date(self, key: str) -> str:
        text = self.text(key)
        try:
            # Go writes a time that is not set as the year 1.
            return dates.tidy(text) if text and not text.startswith("0001-") else ""
        except ValueError as error:
            raise ValueError(f"`{key}`: {error}") from None


def read_rows(
    values: Iterable[Any], noun: str, read: Callable[[Row], None], batch: Batch, path: str = ""
) -> None:
    """A row that `read` cannot read becomes a problem."""
    for number, value in enumerate(values, 1):
        try:
            read(Row(value))
        except ValueError as error:
            cause = f"{noun} {number} in the list was left out: {error}"
            batch.problems.append(Problem("bad_row", cause, "Correct it and import again.", path))
