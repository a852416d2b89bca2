"""A record's history, as what each edit changed."""

from itertools import islice, pairwise
from typing import NamedTuple

from zero_memory.formats.edits import whole_text
from zero_memory.model.record import SECTION_KEYS, Record
from zero_memory.web.pages.differences import ChangedPassage, differences

_MOST_SHOWN = 20
# These say nothing to a reader, or are shown as a section of the text.
_UNSHOWN = ("updated", "section_digests", "file_digests", "source_digest", *dict(SECTION_KEYS))


class ShownRevision(NamedTuple):
    time: str
    """Empty if the edit left the record's date alone, as a merge does."""
    changes: list[ChangedPassage]


def revisions(newest_first: list[Record]) -> list[ShownRevision]:
    return [
        ShownRevision(
            after.text("updated") * (after.text("updated") != before.text("updated")),
            differences(_text(before), _text(after)),
        )
        for after, before in islice(pairwise(newest_first), _MOST_SHOWN)
    ]


def _text(record: Record) -> str:
    header = [f"{key}: {_said(v)}" for key, v in record.fields.items() if key not in _UNSHOWN]
    return "\n".join([*header, "", whole_text(record)])


def _said(value: object) -> str:
    if isinstance(value, dict):
        return "(" + ", ".join(f"{key}: {_said(each)}" for key, each in value.items()) + ")"
    if isinstance(value, list):
        return ", ".join(map(_said, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value)
