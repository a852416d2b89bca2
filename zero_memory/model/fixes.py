"""What `check`, `why` and `show` return: fixes, where their code is now, and in what state."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Literal, NamedTuple

from zero_memory.model.record import Fields, Record, short_id

FixState = Literal["in-place", "changed", "undone", "broken", "gone", "unknown"]
LOST: tuple[FixState, ...] = ("undone", "broken")
"""The states that fail a check."""
INTENT_TRAILER = "Undoes-Fix"

_STATE_WORDS: dict[FixState, str] = {
    "in-place": "is in place",
    "changed": "was rewritten",
    "undone": "has been undone",
    "broken": "is broken",
    "gone": "is gone with its code",
}


class Evidence(NamedTuple):
    """Why a fix is called undone or broken."""

    kind: str
    detail: str


class FixStatus(NamedTuple):
    """How a fix stands in one state of the tree, and the place that shows it."""

    state: FixState = "unknown"
    file: str = ""
    line: int | None = None
    function: str = ""
    because: tuple[Evidence, ...] = ()

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def sentence(self) -> str:
        """As in "its fix is in place (cart.py:41)". Empty if the state is unknown."""
        words = _STATE_WORDS.get(self.state)
        return f"its fix {words} ({self.place})" if words else ""


UNKNOWN = FixStatus()


@dataclass(frozen=True)
class Finding:
    """A fix, a decision or a dead end, at a place in the code."""

    id: str
    """A record's id, or else the commit's."""
    title: str
    type: str
    state: FixState
    file: str
    line: int | None
    function: str = ""
    because: tuple[Evidence, ...] = ()
    commit: str = ""
    """The commit that carried the fix, if it is known."""
    date: str = ""
    root_cause: str = ""
    story: str = ""
    """The opening of the commit's message or of the record, after its title."""
    tests: tuple[str, ...] = ()
    """The tests that came with the fix, each as `FILE::NAME` or as a file alone."""
    issues: tuple[str, ...] = ()
    outcome: str = ""
    ruled_out: tuple[str, ...] = ()
    reverted_by: str = ""
    came_back: int = 0
    """How many recurrences its case has."""
    intent: str = ""
    """Where the change says that it undoes this fix on purpose, and why."""
    kind: str = ""
    """`security` for a vulnerability's fix, and `behaviour` for tested work that mends no bug."""

    @property
    def short_id(self) -> str:
        return short_id(self.id)

    @property
    def status(self) -> FixStatus:
        return FixStatus(self.state, self.file, self.line, self.function, self.because)

    def to_json(self) -> Fields:
        """`commit` and `line` are null if unknown. Other keys without a value are left out."""
        filled = {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self).items() if v}
        if self.because:
            filled["because"] = [each._asdict() for each in self.because]
        return filled | {"file": self.file, "line": self.line, "commit": self.commit or None}


class LostTest(NamedTuple):
    """A test that guarded a fix, and that a change deletes."""

    file: str
    name: str
    fix: Finding

    @property
    def message(self) -> str:
        return (
            f"The test {self.name} is deleted from {self.file}. "
            f"It guarded [{self.fix.short_id}] {self.fix.title}"
        )

    def to_json(self) -> Fields:
        return {"file": self.file, "test": self.name, "fix": self.fix.to_json()}


class Findings(list[Finding]):
    """A list that also says what its answer could not take into account."""

    def __init__(self, found: Iterable[Finding] = (), gaps: Iterable[str] = ()) -> None:
        super().__init__(found)
        self.gaps = list(gaps)
        """Each is a sentence with a cause and a remedy, such as that the clone is shallow."""
        self.omitted = 0
        """At least so many more were found than the limit allowed."""

    def to_json(self) -> Fields:
        return {
            "results": [finding.to_json() for finding in self],
            "omitted": self.omitted,
            "complete": not self.gaps,
            "warnings": self.gaps,
        }


class CheckReport(Findings):
    """The fixes that a change undoes, followed by those that it rewrites if all were asked for."""

    def __init__(self, compared: str, gaps: Iterable[str] = ()) -> None:
        super().__init__((), gaps)
        self.compared = compared
        """What was compared with what, as in "the work tree against HEAD"."""
        self.changed_files = 0
        self.known_fixes = 0
        self.rewritten: list[Finding] = []
        self.intended: list[Finding] = []
        self.touched: list[Finding] = []
        """Every fix in a function that the change touches, in the state that it is left in."""
        self.lost_tests: list[LostTest] = []
        self.notices: list[str] = []
        """What else is amiss in the change, such as a case that holds uncommitted lines."""

    @property
    def warnings(self) -> list[str]:
        return [*self.gaps, *(test.message for test in self.lost_tests), *self.notices]

    @property
    def undone(self) -> list[Finding]:
        """Those that fail the check, whether they are `undone` or `broken`."""
        return [finding for finding in self if finding.state in LOST]

    @property
    def tests_to_run(self) -> list[str]:
        """Those of the fixes that the change rewrites."""
        return list(dict.fromkeys(test for fix in self.rewritten for test in fix.tests))

    def include(self, inner: "CheckReport", folder: str) -> None:
        """Take in the report about a submodule."""

        def outside(finding: Finding) -> Finding:
            tests = tuple(f"{folder}/{test}" for test in finding.tests)
            return replace(finding, file=f"{folder}/{finding.file}", tests=tests)

        self[:] = sorted([*self, *map(outside, inner)], key=lambda found: found.state not in LOST)
        self.rewritten += map(outside, inner.rewritten)
        self.intended += map(outside, inner.intended)
        for file, name, fix in inner.lost_tests:
            self.lost_tests.append(LostTest(f"{folder}/{file}", name, outside(fix)))
        self.gaps += [f"In the submodule {folder}: {gap}" for gap in inner.gaps]
        self.known_fixes += inner.known_fixes

    def to_json(self) -> Fields:
        return {
            "results": [finding.to_json() for finding in self],
            "intended": [finding.to_json() for finding in self.intended],
            "rewritten": len(self.rewritten),
            "tests_to_run": self.tests_to_run,
            "deleted_tests": [test.to_json() for test in self.lost_tests],
            "compared": self.compared,
            "changed_files": self.changed_files,
            "known_fixes": self.known_fixes,
            "complete": not self.gaps,
            "warnings": self.warnings,
        }


@dataclass(frozen=True)
class Shown(Record):
    """A record or a commit, with its fix if it has one."""

    fix: FixStatus = UNKNOWN
    fix_commit: str = ""
    patch: str = ""

    def to_json(self) -> Fields:
        about_fix = {
            "fix_state": self.fix.state,
            "fix_place": self.fix.place,
            "fix_commit": self.fix_commit or None,
            "patch": self.patch,
        }
        return super().to_json() | (about_fix if self.patch else {})
