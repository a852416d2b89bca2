"""What the facade returns. `to_json` is the one shape that every adapter shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from zero_memory.errors import UnreadableError
from zero_memory.model.hits import Hit
from zero_memory.model.record import Fields, Record
from zero_memory.model.vocabulary import Undo
from zero_memory.model.work import CODE_CHANGE
from zero_memory.text.encoding import EncodingError

Action = Literal[
    "created", "updated", "unchanged", "deleted", "purged", "restored", "merged", "retired"
]


@dataclass(frozen=True)
class Saved(Record):
    """A record as a write left it."""

    action: Action = "unchanged"
    redacted: dict[str, int] = field(default_factory=dict)
    committed: bool = False
    warnings: tuple[str, ...] = ()

    def to_json(self) -> Fields:
        return super().to_json() | {
            "action": self.action,
            "redacted": self.redacted,
            "committed": self.committed,
            "warnings": list(self.warnings),
        }


@dataclass(frozen=True)
class Restored(Saved):
    """A record as `restore` left it."""

    undid: Undo = "delete"

    def to_json(self) -> Fields:
        return super().to_json() | {"undid": self.undid}


@dataclass(frozen=True)
class Resolved(Saved):
    """A case as resolving left it."""

    repeats: tuple[Hit, ...] = ()
    """Earlier cases that it may be a repeat of, each with its evidence."""

    def to_json(self) -> Fields:
        return super().to_json() | {"repeats": [hit.to_json() for hit in self.repeats]}


class Problem(NamedTuple):
    """A fault in a file, and what to do about it."""

    kind: str
    message: str
    remedy: str
    path: str = ""
    line: int | None = None

    @classmethod
    def of(cls, error: UnreadableError) -> "Problem":
        kind = "conflict" if "conflict markers" in error.cause else "unreadable"
        if isinstance(error, EncodingError):
            kind = "encoding"
        return cls(kind, error.cause, error.remedy, error.path, error.line)

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {self.message}. {self.remedy}"

    def to_json(self) -> Fields:
        return self._asdict()


@dataclass(frozen=True)
class Similar(Hit):
    sessions: list[Fields] = field(default_factory=list)
    """Those that produced the most proof and findings, best first."""

    @property
    def kind(self) -> str:
        is_code = self.outcome == CODE_CHANGE if self.outcome else self.type == "bugfix"
        return "code change" if is_code else "finding"

    def to_json(self) -> Fields:
        shown = {"root_cause": self.root_cause, "proof": self.proof, "kind": self.kind}
        return super().to_json() | shown | {"sessions": self.sessions}


@dataclass
class CaptureReport:
    dry_run: bool = False
    saved: list[Saved] = field(default_factory=list)
    proposed: list[Record] = field(default_factory=list)
    known: int = 0
    older_guesses: int = 0
    """Those that were left out of the inbox, to keep it short."""

    def to_json(self) -> Fields:
        lists: dict[str, Sequence[Record]] = {"saved": self.saved, "proposed": self.proposed}
        return vars(self) | {key: [r.to_json() for r in records] for key, records in lists.items()}
