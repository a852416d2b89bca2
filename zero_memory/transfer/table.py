"""Reads CSV as spreadsheets save it: any usual separator, a title above the header, empty rows."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from zero_memory.errors import UnreadableError
from zero_memory.model.encoding import unix_lines
from zero_memory.model.limits import IMPORT_BYTES
from zero_memory.model.logs import without_escapes

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 30
_EXCEL_HINT = re.compile(r'"?sep=.{1,2}\n')


class CsvRow(NamedTuple):
    line: int
    cells: list[str]


def read_table(
    text: str, is_header: Callable[[list[str]], bool]
) -> tuple[CsvRow, list[CsvRow]] | None:
    """The header and the rows under it that are not empty. None if no row is a header."""
    # The limit is process-wide, and its default refuses a description with a long log.
    csv.field_size_limit(max(csv.field_size_limit(), IMPORT_BYTES))
    text = (
        _EXCEL_HINT.sub("\n", unix_lines(text), count=1) if "sep=" in text[:6] else unix_lines(text)
    )
    for separator in _SEPARATORS:
        top = islice(_rows(text[:200_000], separator, strict=False), _HEADER_WITHIN_ROWS)
        if header := next((row for row in top if is_header(row.cells)), None):
            body = "\n" * (header.line - 1) + text.split("\n", header.line - 1)[-1]
            _, *rows = _rows(body, separator, strict=True)
            return header, [row for row in rows if row.cells != header.cells]
    return None


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[CsvRow]:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, strict=strict, skipinitialspace=True
    )
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield CsvRow(
                    line, [without_escapes(cell).replace("\0", "").strip() for cell in cells]
                )
            line = reader.line_num + 1
    except csv.Error as error:
        raise UnreadableError(
            f"a quote in this row is misplaced or never closed ({error})",
            "Export the file again, or correct the row.",
            line=line,
        ) from None
