"""Sums up the edits of a fix: it is in place, rewritten, undone or gone."""

from collections.abc import Sequence
from typing import NamedTuple

from zero_memory.matching.edits import Edit
from zero_memory.matching.locating import EditMatch, find_edit
from zero_memory.matching.trees import Tree
from zero_memory.model.fixes import Evidence, FixState, FixStatus

# This share of its edits decides a fix's state, whatever has become of the rest. Lowering it
# blames better fixes that bring back some old code. Raising it misses a revert that is not exact.
MOST = 0.75
# With no more edits than this, each is needed, and losing one undoes the fix. Raising it blames
# the loss of renaming and tidying that came with a fix. Lowering it misses half-undone fixes.
SMALL_FIX = 4
_UNDONE = (Evidence("code-removed", "the code that it wrote is taken out"),)


class FixMatch(NamedTuple):
    status: FixStatus
    evidence: Sequence[EditMatch] = ()
    """What has become of each edit."""


def match_fix(edits: list[Edit], tree: Tree, origin: Tree) -> FixMatch:
    """How a fix stands in `tree`. `origin` is the code as the fix left it."""
    return summarize(edits, [find_edit(edit, tree, origin) for edit in edits], tree)


def summarize(edits: list[Edit], matches: list[EditMatch], tree: Tree) -> FixMatch:
    if not edits:
        return FixMatch(FixStatus())
    states = [match.state for match in matches]
    undone, in_place = states.count("undone"), states.count("in-place")
    state: FixState = "changed"
    if undone >= MOST * len(edits) or (
        undone + in_place == len(edits) and is_vital_part(undone, len(edits))
    ):
        state = "undone"
    elif in_place >= MOST * len(edits) and not undone:
        state = "in-place"
    elif set(states) <= {"gone", "unknown"}:
        state = "unknown" if "unknown" in states else "gone"
    return FixMatch(status_at(state, list(zip(edits, matches, strict=True)), tree), matches)


def is_vital_part(part: int, edits: int) -> bool:
    """A fix cannot do without so many of its edits: half, or any of a small fix."""
    return part > 0 and (2 * part >= edits or edits <= SMALL_FIX)


def status_at(state: FixState, matches: list[tuple[Edit, EditMatch]], tree: Tree) -> FixStatus:
    """At the largest edit that shows this state."""

    def rank(pair: tuple[Edit, EditMatch]) -> tuple[bool, bool, int]:
        edit, match = pair
        return match.state == state, match.scope is not None, edit.size

    shown = max(matches, key=rank)[1]
    source = tree.source(shown.path)
    function = source.function_at(shown.line) if source and shown.line else ""
    return FixStatus(state, shown.path, shown.line, function, _UNDONE if state == "undone" else ())
