"""A record's history, as what each edit changed."""

from difflib import unified_diff
from itertools import islice, pairwise
from typing import NamedTuple

from zero_memory.model.record import Record
from zero_memory.web.pages.listing import Listing, diff_listing

_MOST_SHOWN = 20
# Comparing takes quadratic time at worst.
_MOST_LINES = 3000


class Revision(NamedTuple):
    record: Record
    changes: Listing


def revisions(newest_first: list[Record]) -> list[Revision]:
    edits = islice(pairwise(newest_first), _MOST_SHOWN)
    return [Revision(after, _changes(before, after)) for after, before in edits]


def _changes(before: Record, after: Record) -> Listing:
    diff = unified_diff(_lines(before), _lines(after), n=2, lineterm="")
    return diff_listing("\n".join(islice(diff, 2, None)))


def _lines(record: Record) -> list[str]:
    header = [f"{key}: {value}" for key, value in record.fields.items() if key != "updated"]
    return [*header, "", *record.content.splitlines()[:_MOST_LINES]]
