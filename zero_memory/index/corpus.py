"""What searching needs from an index."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Protocol

from zero_memory.index.analysis import Analyzer
from zero_memory.model.filters import Filters
from zero_memory.model.record import Record

NEAREST = 20
# Some record is always the nearest. Below this it is unrelated all the same.
LEAST_CLOSENESS = 0.25


class Candidate:
    """A record that may answer a query. An index can put off loading it until it is looked at."""

    def __init__(
        self,
        record: Record | Callable[[], Record],
        score: float,
        matched: frozenset[str],
        closeness: float = 0.0,
        case_date: float | None = None,
    ) -> None:
        self._record = record
        self.score = score
        """The sum over the query's terms of their weight times the record's `term_weights`."""
        self.matched = matched
        """The query's terms that the record has."""
        self.closeness = closeness
        """The cosine of the record's and the query's vectors, if there are any."""
        self.case_date = case_date
        """The timestamp of the record that stands for it, if that is known without loading it."""

    @property
    def record(self) -> Record:
        if callable(self._record):
            self._record = self._record()
        return self._record


class Documents(Protocol):
    """The numbered documents of a local index."""

    @property
    def checksums(self) -> Sequence[int]: ...

    def readable(self) -> set[int]: ...

    def record(self, number: int) -> Record: ...


class Meaning(Protocol):
    """A query's vector, and the `model` that made it."""

    @property
    def model(self) -> str: ...

    @property
    def vector(self) -> Iterable[float]: ...

    def closeness(self, documents: Documents) -> Sequence[float]:
        """Each document's cosine with the query."""


class Searchable(Protocol):
    @property
    def analyzer(self) -> Analyzer: ...

    @property
    def size(self) -> int:
        """The number of records."""

    def frequencies(self, terms: Collection[str]) -> dict[str, int]:
        """In how many records each term occurs. Terms that occur in none are left out."""

    def terms_starting(self, prefix: str, limit: int) -> list[str]: ...

    def candidates(
        self,
        query: Mapping[str, float],
        filters: Filters,
        limit: int,
        meaning: Meaning | None = None,
    ) -> list[Candidate]:
        """The best by keywords, best first, then any others of the `NEAREST` in meaning.

        Filters apply before either list is cut. Each occurrence of a case is a candidate by itself.
        """

    def cases_of(self, records: Sequence[Record]) -> list[Record]:
        """For each, the record that stands for it, with all that are merged into that one."""


class Corpus(Searchable, Protocol):
    def with_label(self, label: str, filters: Filters, *, is_start: bool = False) -> list[Record]:
        """A few of the records that have this label, or one that starts so."""

    def newest(
        self, filters: Filters, limit: int | None = None, offset: int = 0
    ) -> list[Record]: ...

    def count(self, filters: Filters) -> int: ...
