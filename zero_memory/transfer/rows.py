"""Other tools' rows: CSV as spreadsheets save it, and JSON whose values may be of any type."""

import csv
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from zero_memory.errors import UnreadableError
from zero_memory.limits import IMPORT_BYTES
from zero_memory.model.record import Fields
from zero_memory.model.results import Problem
from zero_memory.model.vocabulary import squeeze
from zero_memory.text import dates
from zero_memory.text.encoding import unix_lines, without_escapes
from zero_memory.transfer.incoming import Batch

T = TypeVar("T")
_TERMINAL_NOISE = re.compile(r"\x1b\[[0-9;]*m|\x00")
_EXPORT_AGAIN = "Export the file again."
_NOT_SPACE = re.compile(r"[^ \t\r\n]")
_DECODER = json.JSONDecoder()
_key = lru_cache(maxsize=1024)(squeeze)  # every row has the same keys
_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 30
_EXCEL_HINT = re.compile(r'"?sep=.{1,2}[\r\n]')
_LINE = re.compile(r"(?!\Z)([^\r\n]*)(?:\r\n?|\n|\Z)")


class CsvRow(NamedTuple):
    line: int
    cells: list[str]


def read_table(
    text: Sequence[str], is_header: Callable[[list[str]], bool]
) -> tuple[CsvRow, Iterator[CsvRow]] | None:
    """The header, and the rows under it that are not empty, one by one. None without a header."""
    # The limit is process-wide, and its default refuses a description with a long log.
    csv.field_size_limit(max(csv.field_size_limit(), IMPORT_BYTES))
    first = 2 if _EXCEL_HINT.match(text[0]) else 1
    for separator in _SEPARATORS:
        top = islice(
            _rows([text[0][:200_000]], separator, first, strict=False), _HEADER_WITHIN_ROWS
        )
        if header := next((row for row in top if is_header(row.cells)), None):
            rows = islice(_rows(text, separator, header.line, strict=True), 1, None)
            return header, (row for row in rows if row.cells != header.cells)
    return None


def _rows(text: Sequence[str], separator: str, first: int, *, strict: bool) -> Iterator[CsvRow]:
    """From the line with the number `first`."""
    lines = (
        f"{line[1]}\n"
        for line in islice(chain.from_iterable(map(_LINE.finditer, text)), first - 1, None)
    )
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
    """Values that follow each other, as pages and JSON Lines do, come as one list."""
    value, position = _value(text, 0)
    values = [value]
    while position < len(text):
        value, position = _value(text, position)
        values.append(value)
    return values[0] if len(values) == 1 else values


def json_items(text: str) -> Iterator[Any]:
    """Each item of each list in turn, since all of them at once take many times the text's size."""
    position = _after_space(text, 0)
    while position < len(text):
        if text[position] != "[":
            value, position = _value(text, position)
            yield value
            continue
        position = _after_space(text, position + 1)
        has_more = not text.startswith("]", position)
        while has_more:
            value, position = _value(text, position)
            yield value
            has_more = text.startswith(",", position)
            position += has_more
        if not text.startswith("]", position):
            line = text.count("\n", 0, position) + 1
            raise UnreadableError("invalid JSON (a list is not closed)", _EXPORT_AGAIN, line=line)
        position = _after_space(text, position + 1)


def _value(text: str, position: int) -> tuple[Any, int]:
    """The next value, and where the one after it starts."""
    try:
        value, end = _DECODER.raw_decode(text, _after_space(text, position))
    except json.JSONDecodeError as error:
        cause = f"invalid JSON ({error.msg})"
        raise UnreadableError(cause, _EXPORT_AGAIN, line=error.lineno) from None
    except (RecursionError, ValueError):
        raise UnreadableError("the JSON is nested too deeply", _EXPORT_AGAIN) from None
    return value, _after_space(text, end)


def _after_space(text: str, position: int) -> int:
    found = _NOT_SPACE.search(text, position)
    return found.start() if found else len(text)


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
    values: Iterable[Any], noun: str, read: Callable[[Row], T | None], batch: Batch, path: str = ""
) -> list[T]:
    """What `read` makes of each row. One that it cannot read becomes a problem."""
    results = []
    for number, value in enumerate(values, 1):
        try:
            if (result := read(Row(value))) is not None:
                results.append(result)
        except ValueError as error:
            cause = f"{noun} {number} in the list was left out: {error}"
            batch.problems.append(Problem("bad_row", cause, "Correct it and import again.", path))
    return results
