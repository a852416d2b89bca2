"""The fixes in git's history, as something that can be searched beside the records."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from zero_memory.fixes.cache import FixCache
from zero_memory.fixes.history import History
from zero_memory.index.analysis import Analyzer
from zero_memory.index.corpus import Candidate, Meaning
from zero_memory.model.filters import Filters
from zero_memory.model.record import Record

# Ranking one takes longer than finding all, and a search must stay nearly as quick as without them.
_MOST_CANDIDATES = 20
_VISIBLE = "+fix <= ? AND +fix NOT IN (SELECT value FROM json_each(?))"


class CommitCorpus:
    def __init__(self, history: History, cache: FixCache, language: str) -> None:
        self._history = history
        self._cache = cache
        self.analyzer = Analyzer(language)

    @cached_property
    def size(self) -> int:
        query = f"SELECT count(*) FROM details JOIN entries ON number = fix WHERE {_VISIBLE}"
        return int(self._cache.value(f"{query} AND NOT is_merge", *self._history.visible))

    def frequencies(self, terms: Collection[str]) -> dict[str, int]:
        return dict(self._postings("term, count(*)", terms, "GROUP BY term"))

    def terms_starting(self, prefix: str, limit: int) -> list[str]:
        rows = self._cache.rows(
            f"SELECT DISTINCT term FROM terms WHERE {_VISIBLE} "
            "AND term >= ? AND term < ? || char(1114111) ORDER BY term LIMIT ?",
            *self._history.visible,
            prefix,
            prefix,
            limit,
        )
        return [row[0] for row in rows]

    def candidates(
        self,
        query: Mapping[str, float],
        filters: Filters,
        limit: int,
        meaning: Meaning | None = None,
    ) -> list[Candidate]:
        scores: dict[str, float] = {}
        matched: dict[str, list[str]] = {}
        for name, term, weight in self._postings(
            "name, term, weight",
            query,
            "AND seconds BETWEEN ? AND ? AND (? = '[]' OR EXISTS (SELECT 1 FROM details, "
            "json_each(data, '$.fields.files') AS own, json_each(?) AS asked "
            "WHERE details.fix = number AND instr(own.value || '/', asked.value || '/') = 1)) "
            "ORDER BY term",
            filters.since or 0,
            filters.until or float("inf"),
            list(filters.files),
            list(filters.files),
        ):
            scores[name] = scores.get(name, 0) + query[term] * weight
            matched.setdefault(name, []).append(term)
        best = sorted(scores, key=lambda name: (-scores[name], name))[
            : min(limit, _MOST_CANDIDATES)
        ]
        records = filter(None, map(self._history.record, best))
        return [Candidate(r, scores[r.id], frozenset(matched[r.id])) for r in records]

    def cases_of(self, records: Sequence[Record]) -> list[Record]:
        return list(records)

    def _postings(
        self, columns: str, terms: Iterable[str], rest: str, *values: object
    ) -> list[Any]:
        return self._cache.rows(
            f"SELECT {columns} FROM terms CROSS JOIN entries ON number = fix "
            f"WHERE term IN (SELECT value FROM json_each(?)) AND {_VISIBLE} {rest}",
            list(terms),
            *self._history.visible,
            *values,
        )
