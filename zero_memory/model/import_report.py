"""What an import did, and what it took the source's records to be."""

from collections import Counter
from dataclasses import dataclass, field

from zero_memory.model.record import Fields, Record
from zero_memory.model.results import Problem

_EXAMPLES = 3


@dataclass
class Kind:
    """The records of one type, outcome and status, with the first few titles."""

    type: str
    outcome: str
    status: str
    count: int = 0
    titles: list[str] = field(default_factory=list)


@dataclass
class ImportReport:
    dry_run: bool
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    personal: int = 0
    """How many of the created and updated records went to the user's own store."""
    joined: int = 0
    """Duplicates that are merged into an original which is here."""
    presumed_bugs: int = 0
    """Finished issues that have no type, and whose words or resolution point to a bug."""
    presumed_work: int = 0
    """Finished issues that have no type, and no sign of being a bug."""
    kinds: dict[tuple[str, str, str], Kind] = field(default_factory=dict)
    """What the source's records are here, whether or not this import changed them."""

    def describe(self, record: Record) -> None:
        key = (record.type, record.outcome, record.text("status"))
        kind = self.kinds.get(key) or self.kinds.setdefault(key, Kind(*key))
        kind.count += 1
        if len(kind.titles) < _EXAMPLES:
            kind.titles.append(record.title)

    @property
    def summary(self) -> list[Kind]:
        """The commonest first."""
        return sorted(self.kinds.values(), key=lambda kind: -kind.count)

    def to_json(self) -> Fields:
        return {key: value for key, value in vars(self).items() if key != "kinds"} | {
            "summary": list(map(vars, self.summary)),
            "skipped": self.skipped.total(),
            "skipped_by_reason": dict(self.skipped),
            "problems": [problem.to_json() for problem in self.problems],
        }
