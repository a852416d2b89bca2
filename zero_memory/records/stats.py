"""How much a store holds."""

from collections import Counter
from collections.abc import Iterable

from zero_memory.model.filters import Filters
from zero_memory.model.record import Fields
from zero_memory.records.catalog import Catalog


def stats(catalog: Catalog) -> Fields:
    records, unreadable = catalog.ask(
        lambda index: (index.newest(Filters()), len(index.unreadable))
    )
    project = catalog.config.project
    return {
        "store": str(catalog.shared.root),
        "project": project,
        "records": len(records),
        "verified": sum(record.verified for record in records),
        "unreadable": unreadable,
        "by_type": _tally(record.type for record in records),
        "by_outcome": _tally(record.outcome for record in records),
        "by_project": _tally(record.project or project for record in records),
        "by_scope": _tally(record.scope for record in records),
    }


def _tally(values: Iterable[str]) -> dict[str, int]:
    return dict(Counter(filter(None, values)).most_common())
