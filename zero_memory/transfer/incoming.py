"""What a reader hands to the importer."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from zero_memory.model.record import Fields
from zero_memory.model.results import Problem
from zero_memory.model.vocabulary import PROJECT
from zero_memory.records.sources import Sourced
from zero_memory.text.dates import DateOrder


class ReadOptions(NamedTuple):
    encoding: str | None = None
    date_order: DateOrder | None = None
    label: str | None = None
    """Names the source, where two of one kind could use the same ids."""
    repository: str = ""
    """The name of the repository that is imported into."""
    columns: Mapping[str, str] = {}
    """A CSV file's header for each of our columns that it calls otherwise."""
    words: Mapping[str, str] = {}
    """The English for a CSV file's own resolutions, statuses and types."""


class Folder(NamedTuple):
    """A record's folder from our own export, file for file."""

    id: str
    files: dict[str, bytes]
    scope: str = PROJECT
    is_composed: bool = False
    """A script wrote it, and it has not been in a store before."""


@dataclass
class Batch:
    items: list[Sourced | Folder] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    """What was left out on purpose, by reason."""
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    config: Fields = field(default_factory=dict)
    """The exporting store's settings, which a new store takes over."""
    presumed_bugs: int = 0
    presumed_work: int = 0
    """How many finished issues have no type, and read as bugs or as other work."""
