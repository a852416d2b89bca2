"""From a query to hits."""

import math
from typing import NamedTuple

from zero_memory.errors import InvalidInputError
from zero_memory.index.corpus import Corpus
from zero_memory.index.weights import TITLE_WEIGHT
from zero_memory.model.filters import Filters
from zero_memory.model.results import Hit
from zero_memory.recall.snippet import highlights, snippet

SORTS = ("relevance", "newest", "oldest")
_QUERY_TERMS = 40


class Request(NamedTuple):
    title: str
    description: str
    filters: Filters
    limit: int
    offset: int = 0
    sort: str = "relevance"


def find(corpus: Corpus, request: Request) -> list[Hit]:
    title, description, filters, limit, offset, sort = request
    if sort not in SORTS:
        raise InvalidInputError(f"Unknown sort {sort!r}. Use one of: {', '.join(SORTS)}.")
    analyzer = corpus.analyzer
    counts = analyzer.counts(" ".join(analyzer.telling_tokens(description)))
    for term, count in analyzer.counts(" ".join(analyzer.telling_tokens(title))).items():
        counts[term] += TITLE_WEIGHT * count
    counts = counts or analyzer.counts(f"{title} {description}")
    weights = {
        term: (1 + math.log(counts[term])) * math.log(1 + (corpus.size - n + 0.5) / (n + 0.5))
        for term, n in corpus.frequencies(counts).items()
    }
    query = dict(sorted(weights.items(), key=lambda item: (-item[1], item[0]))[:_QUERY_TERMS])
    hits = []
    found = corpus.candidates(query, filters, offset + limit if sort == "relevance" else 200)
    if sort != "relevance":
        found.sort(key=lambda candidate: candidate.record.timestamp, reverse=sort == "newest")
    for record, score in found[offset : offset + limit]:
        text = snippet(record, query, analyzer)
        hits.append(
            Hit(
                **vars(record),
                score=score,
                snippet=text,
                highlights=highlights(text, query, analyzer),
                title_highlights=highlights(record.title, query, analyzer),
            )
        )
    return hits
