"""How much a store holds, and what keeps coming back."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable
from copy import deepcopy

from zero_memory.index import labels
from zero_memory.index.snapshot import Snapshot
from zero_memory.model.filters import Filters
from zero_memory.model.record import Fields, Record
from zero_memory.records.catalog import Catalog
from zero_memory.syntax.roles import Role, role_of

_FAMILIES_READ, _LISTED = 200, 10


def stats(catalog: Catalog) -> Fields:
    project = catalog.config.project
    return {"store": str(catalog.shared.root), "project": project} | deepcopy(
        catalog.index.ask(
            lambda index: index.kept(("stats", project), lambda: _count(index, project))
        )
    )


def _count(index: Snapshot, project: str) -> Fields:
    """From the index's labels, without loading the records."""
    outcomes = _groups(index, "outcome", lambda record: record.outcome)
    months: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for outcome, numbers in outcomes.items():
        for month, size in index.months(numbers).items():
            months[month][outcome] = size
    return {
        "records": index.count(Filters()),
        "verified": len(index.as_cases(index.labelled([labels.VERIFIED]))),
        "unreadable": len(index.unreadable),
        "by_type": _sizes(_groups(index, "type", lambda record: record.type)),
        "by_outcome": _sizes(outcomes),
        "by_project": _sizes(_groups(index, "project", lambda record: record.project or project)),
        "by_scope": _sizes(_groups(index, "scope", lambda record: record.scope)),
        "outcomes_by_month": {month: dict(months[month]) for month in sorted(months)},
    } | _recurring(index)


def _recurring(index: Snapshot) -> Fields:
    """The bugs that came back most often, and the files in which any did."""
    largest = heapq.nlargest(_FAMILIES_READ, index.families, key=lambda n: len(index.families[n]))
    cases = [case for case in map(index.case, largest) if case.recurrences and not case.superseded]
    cases.sort(key=lambda case: (-len(case.recurrences), -case.recurrences[-1].timestamp))
    files = Counter(
        name
        for case in cases
        for again in case.recurrences
        for name in (again.files or case.files)
        if role_of(name) is Role.CODE
    )
    return {
        "recurring": [
            {
                "id": c.id,
                "title": c.title,
                "came_back": len(c.recurrences),
                "last": c.recurrences[-1].date,
            }
            for c in cases[:_LISTED]
        ],
        "recurring_files": dict(files.most_common(_LISTED)),
    }


def _groups(index: Snapshot, kind: str, name_of: Callable[[Record], str]) -> dict[str, set[int]]:
    """Labels are in lower case, so each group takes its name from one of its records."""
    groups = defaultdict[str, set[int]](set)
    for label in index.labels_starting(labels.label(kind, "")):
        if numbers := index.as_cases(index.labelled([label])) - index.unreadable:
            groups[name_of(index.record(index.newest_first(numbers, 1)[0]))] |= numbers
    return groups


def _sizes(groups: dict[str, set[int]]) -> dict[str, int]:
    return dict(Counter({name: len(numbers) for name, numbers in groups.items()}).most_common())
