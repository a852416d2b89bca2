"""What searching needs from an index."""

from collections.abc import Collection, Mapping
from typing import NamedTuple, Protocol

from zero_memory.index.analysis import Analyzer
from zero_memory.model.filters import Filters
from zero_memory.model.record import Record


class Candidate(NamedTuple):
    record: Record
    score: float
    """The sum over the query's terms of their weight times the record's `term_weights`."""
    matched: frozenset[str]
    """The query's terms that the record has."""


class Corpus(Protocol):
    @property
    def analyzer(self) -> Analyzer: ...

    @property
    def size(self) -> int:
        """The number of records."""

    def frequencies(self, terms: Collection[str]) -> dict[str, int]:
        """In how many records each term stands. Terms that stand in none are left out."""

    def terms_starting(self, prefix: str, limit: int) -> list[str]: ...

    def candidates(
        self, query: Mapping[str, float], filters: Filters, limit: int
    ) -> list[Candidate]:
        """The best records among those that pass the filters, best first."""

    def newest(
        self, filters: Filters, limit: int | None = None, offset: int = 0
    ) -> list[Record]: ...

    def count(self, filters: Filters) -> int: ...
