"""A record as a row of `observations`, and back.

`search` holds our own terms, stemmed in the store's language, because PostgreSQL's parser would
break up `N+1` and `C++`. A lexeme's class, A to D, is its weight roughly, for a quick first
ranking on the server. Its position is its weight exactly.
"""

import heapq
import json
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from zero_memory.index import labels
from zero_memory.model.record import Fields, Record
from zero_memory.text import dates

COLUMNS = (
    "repository, id, title, type, project, scope, topic_key, session_id, created_at, dated_at, "
    "version, labels, search, content"
)
# A label of every row. Raising it makes the next publish send older rows again, and unlike a
# migration does not shut out those who still run an earlier release.
ANALYSIS = "analysis:2"
POSITIONS_PER_WEIGHT = 5000
# The least weight of each class; and the usual weights of D, C, B and A, as shares of the most.
_CLASSES = ((2.1, "A"), (1.6, "B"), (1.0, "C"), (0.0, "D"))
CLASS_SHARES = [0.2, 0.43, 0.62, 0.77]
# A tsvector may be 1 MiB, and an index entry about 2,700 bytes.
_MOST_TERMS = 4000
_LONGEST_LABEL = 500


def indexed_terms(weights: Mapping[str, float]) -> dict[str, float]:
    if len(weights) <= _MOST_TERMS:
        return dict(weights)
    return dict(heapq.nlargest(_MOST_TERMS, weights.items(), key=lambda item: item[1]))


def to_row(repository: str, record: Record, weights: Mapping[str, float]) -> tuple[object, ...]:
    created, moment = record.text("created"), record.timestamp
    names = (record.id, record.title, record.type, record.project, record.scope)
    content = json.dumps({"fields": record.fields, "content": record.content}, ensure_ascii=False)
    return (
        repository,
        *map(storable, names),
        storable(record.topic_key) or None,
        storable(record.text("session_id")) or None,
        dates.parse(created) if dates.is_iso(created) else None,
        datetime.fromtimestamp(moment, UTC) if moment else None,
        record.version,
        storable_labels([*labels.record_labels(record), ANALYSIS]),
        " ".join(_lexeme(term, weight) for term, weight in weights.items()),
        storable(re.sub(r"(\\\\)|\\u0000", lambda escape: escape[1] or "\ufffd", content)),
    )


def to_record(repository: str, version: str, stored: Fields) -> Record:
    fields = {"repository": repository} | stored["fields"] | {"team_repository": repository}
    return Record(fields, stored["content"], f"team:{repository}/cases/{fields['id']}", version)


def storable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


def storable_labels(names: Iterable[str]) -> list[str]:
    return [storable(name[:_LONGEST_LABEL]) for name in names]


def quoted(term: str) -> str:
    """Terms are made of letters, digits and `.+-#:`, so none needs escaping."""
    return f"'{term}'"


def vector_text(vector: Iterable[float]) -> str:
    return f"[{','.join(f'{value:.5f}' for value in vector)}]"


def _lexeme(term: str, weight: float) -> str:
    grade = next(name for least, name in _CLASSES if weight >= least)
    return f"{quoted(term)}:{max(1, round(weight * POSITIONS_PER_WEIGHT))}{grade}"
