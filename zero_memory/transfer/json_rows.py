"""Other tools' JSON: parsing it, and reading rows whose values may be of any type."""

import json
import re
import unicodedata
from collections.abc import Callable
from typing import Any, TypeVar

from zero_memory.errors import UnreadableError
from zero_memory.model import dates
from zero_memory.model.encoding import unix_lines
from zero_memory.model.record import Fields
from zero_memory.model.results import Problem
from zero_memory.model.vocabulary import squeeze
from zero_memory.transfer.incoming import Batch

T = TypeVar("T")
_TERMINAL_NOISE = re.compile(r"\x1b\[[0-9;]*m|\x00")
_EXPORT_AGAIN = "Export the file again."


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"invalid JSON ({error.msg})"
        raise UnreadableError(cause, _EXPORT_AGAIN, line=error.lineno) from None
    except (RecursionError, ValueError):
        raise UnreadableError("the JSON is nested too deeply", _EXPORT_AGAIN) from None


class Row:
    """An object whose keys match in any spelling. A misfit raises ValueError with the cause."""

    def __init__(self, value: object) -> None:
        if not isinstance(value, dict):
            raise ValueError("it is not an object")
        self._values: Fields = {squeeze(str(key)): item for key, item in value.items()}

    def __contains__(self, key: str) -> bool:
        return squeeze(key) in self._values

    def get(self, key: str) -> Any:
        return self._values.get(squeeze(key))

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
    values: list[Any], noun: str, read: Callable[[Row], T | None], batch: Batch, path: str = ""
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
