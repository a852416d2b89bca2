"""Tells whether a fix is in place, rewritten, undone or gone, by finding each of its edits."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from zero_memory.fixes.edits import CONTEXT, Edit, Fit, Passage
from zero_memory.fixes.languages import language_of
from zero_memory.fixes.roles import can_hold_a_fix
from zero_memory.fixes.source import TOP_LEVEL, WHOLE_FILE, Scope, read_source, short_name
from zero_memory.fixes.tokens import symbol
from zero_memory.fixes.trees import Tree
from zero_memory.model.fixes import FixState, Standing

# How many tokens must stand as they did, those of the edit and around it, to be believed.
_SIGN_OF_FIX, _SIGN_OF_BUG, _SIGN_ELSEWHERE = 5, 8, 12
_ANCHOR = 4
# So much added code is the fix wherever it stands in its function.
_TELLING_LENGTH = 12
MOST, HALF = 0.75, 0.5
SMALL_FIX = 4
"""With no more edits than this, each is needed. A larger fix also holds renaming and tidying."""
_MOST_FILES_SEARCHED = 12
_CONDITIONS = [
    symbol(word) for word in ("if", "?", "??", "or", "||", "and", "&&", "try", "max", "min")
]

Place = tuple[str, Scope]
"""A file's path, and a scope in it."""


class Sighting(NamedTuple):
    """What has become of one edit."""

    state: FixState
    path: str
    scope: Scope | None = None
    start: int = 0
    """Where it stands, or stood, among the scope's tokens."""
    evidence: int = 0
    """How many tokens show that."""
    ends_line: bool = False
    """It is a gap, and belongs to the line of the token before it."""

    @property
    def line(self) -> int | None:
        if self.scope is None:
            return None
        tokens = self.scope.tokens
        start = min(self.start - self.ends_line, len(tokens.lines) - 1)
        # The end of an indented block is no token of the file, and is on the line before.
        shown = (n for n in range(start, len(tokens.lines)) if tokens.words[n] != "}")
        return tokens.lines[next(shown, start)]


def standing(edits: list[Edit], sightings: list[Sighting], tree: Tree) -> Standing:
    """The state of a whole fix, at the weightiest edit that shows it."""
    if not edits:
        return Standing()
    states = [sighting.state for sighting in sightings]
    state: FixState = "changed"
    undone = share(edits, states, "undone")
    is_rest_untouched = set(states) == {"undone", "in-place"}
    if undone >= MOST or (is_rest_untouched and (undone >= HALF or len(edits) <= SMALL_FIX)):
        state = "undone"
    elif share(edits, states, "in-place") >= MOST and not undone:
        state = "in-place"
    elif all(each in ("gone", "unknown") for each in states):
        state = "unknown" if "unknown" in states else "gone"
    _, shown = max(
        zip(edits, sightings, strict=True),
        key=lambda pair: (pair[1].state == state, pair[1].scope is not None, pair[0].weight),
    )
    return at(shown._replace(state=state), tree)


def at(sighting: Sighting, tree: Tree) -> Standing:
    path, line = sighting.path, sighting.line
    function = read_source(path, tree.text(path)).function_at(line) if line else ""
    return Standing(sighting.state, path, line, function)


def find_edit(edit: Edit, tree: Tree, is_twin: Callable[[Edit, Place], bool]) -> Sighting:
    """Where it was made, or else where its code has moved.

    `is_twin` says whether a scope looked like the edit already when the fix was made.
    """
    home = sight_at_home(edit, tree)
    may_have_moved = home.state != "undone" or len(edit.new.middle) >= _SIGN_OF_BUG
    if home.state == "in-place" or not may_have_moved or edit.path in tree.unread:
        return home
    for path in _files_to_search(edit, tree, home):
        places = [
            (path, scope) for scope in scopes_for(edit, path, tree) if scope is not home.scope
        ]
        found = best(sight_elsewhere(edit, places, is_homeless=home.scope is None))
        if found and found.scope and not is_twin(edit, (path, found.scope)):
            return found
    return home


def sight_at_home(edit: Edit, tree: Tree) -> Sighting:
    if not (text := tree.text(edit.path)):
        is_removed = edit.is_whole and not edit.new.middle
        state: FixState = "in-place" if is_removed else "gone"
        return Sighting("unknown" if edit.path in tree.unread else state, edit.path)
    source = read_source(edit.path, text)
    scope = source.whole if edit.scope == WHOLE_FILE else source.scopes.get(edit.scope)
    if scope:
        return sight(edit, (edit.path, scope))
    around = source.scopes.get(edit.scope.rpartition(".")[0])
    if not (edit.is_whole and around):
        return Sighting("gone", edit.path)
    return Sighting("undone" if edit.new.middle else "in-place", edit.path, around)


def sight_elsewhere(edit: Edit, places: Iterable[Place], is_homeless: bool) -> Iterator[Sighting]:
    """In a scope of the same name if its own is gone, and in others where much code is alike."""
    name = short_name(edit.scope)
    for path, scope in places:
        is_namesake = is_homeless and name == short_name(scope.name) not in (TOP_LEVEL, WHOLE_FILE)
        has_clues = all(clue in scope.text for clue in edit.clues)
        if not (is_namesake or has_clues or (edit.own_clue and edit.own_clue in scope.text)):
            continue
        found = sight(edit, (path, scope))
        if found.evidence >= (1 if is_namesake else _SIGN_ELSEWHERE) and (
            found.state == "in-place" or is_namesake or (is_homeless and found.state == "undone")
        ):
            yield found


def scopes_for(edit: Edit, path: str, tree: Tree) -> list[Scope]:
    source = read_source(path, tree.text(path))
    return [source.whole] if edit.scope == WHOLE_FILE else list(source.scopes.values())


def best(sightings: Iterable[Sighting]) -> Sighting | None:
    return max(sightings, key=lambda s: (s.state != "changed", s.evidence), default=None)


def sight(edit: Edit, place: Place) -> Sighting:
    """Which side of the edit the code of one scope is like."""
    code = place[1].symbols
    if edit.is_whole:
        return _sight_of_whole(edit, place)
    new, old = _believable(edit.new, code, _SIGN_OF_FIX), _believable(edit.old, code, _SIGN_OF_BUG)
    if old and _is_enclosed(edit.old, old) and not (new and _outweighs(edit.new, new, old)):
        lives_on = _lives_on(edit, old, code)
        return _sighting("changed" if lives_on else "undone", edit, place, edit.old, old)
    if new:
        return _sighting("in-place", edit, place, edit.new, new)
    start, end, evidence = _between_anchors(edit.new, code)
    ends_line = edit.continues_line and bool(start)
    is_lost = edit.scope == WHOLE_FILE and not evidence
    line_of_edit = start if start is not None else max(0, (end or 0) - 1)
    return Sighting("unknown" if is_lost else "changed", *place, line_of_edit, evidence, ends_line)


def _sighting(state: FixState, edit: Edit, place: Place, side: Passage, fit: Fit) -> Sighting:
    ends_line = edit.continues_line and not side.middle
    return Sighting(state, *place, fit.start, len(side.middle) + fit.score, ends_line)


def _sight_of_whole(edit: Edit, place: Place) -> Sighting:
    code, whole = place[1].symbols, edit.new.middle or edit.old.middle
    if code == whole:
        return Sighting("in-place" if edit.new.middle else "undone", *place, 0, len(code))
    # A function that was only renamed differs in one token.
    is_renamed = len(code) == len(whole) and sum(map(str.__ne__, code, whole)) == 1
    if is_renamed and edit.new.middle and place[1].name != edit.scope:
        return Sighting("in-place", *place, 0, len(code))
    return Sighting("changed", *place)


def _believable(passage: Passage, code: str, least: int) -> Fit | None:
    fit = passage.fit(code)
    length = len(passage.left + passage.middle + passage.right)
    return fit if fit and len(passage.middle) + fit.score >= min(least, length) else None


def _is_enclosed(passage: Passage, fit: Fit) -> bool:
    """A seam or a short passage says nothing unless its neighbours stand on both sides."""
    is_joined = fit.left >= min(2, len(passage.left)) and fit.right >= min(2, len(passage.right))
    return is_joined or (len(passage.middle) >= _SIGN_OF_BUG and fit.score >= _ANCHOR)


def _outweighs(added: Passage, new: Fit, old: Fit) -> bool:
    return new.score >= old.score or len(added.middle) >= _TELLING_LENGTH


def _lives_on(edit: Edit, old: Fit, code: str) -> bool:
    """In another shape: its own names are still there, or a new condition stands in for its own."""
    if edit.unique_names and all(name in code for name in edit.unique_names):
        return True
    left, middle, right, _ = edit.old
    end = old.start + len(middle)
    now = code[max(0, old.start - CONTEXT) : old.start] + code[end : end + CONTEXT]
    is_guard = _conditions(edit.new.middle) > _conditions(middle)
    return is_guard and _conditions(now) > _conditions(left + right)


def _conditions(code: str) -> int:
    return sum(map(code.count, _CONDITIONS))


def _between_anchors(passage: Passage, code: str) -> tuple[int | None, int | None, int]:
    """Where the code before an edit ends, where that after it starts, and how much of both."""
    start, end, evidence = None, None, 0
    for length in _lengths(passage.left):
        if code.count(anchor := passage.left[-length:]) == 1:
            start, evidence = code.find(anchor) + length, length
            break
    for length in _lengths(passage.right):
        if (found := code.find(passage.right[:length], start or 0)) >= 0:
            end, evidence = found, evidence + length
            break
    return start, end, evidence


def _lengths(context: str) -> range:
    """Longest first. At the edge of a scope, all that there is will do."""
    return range(len(context), max(1, min(_ANCHOR, len(context))) - 1, -1)


def _files_to_search(edit: Edit, tree: Tree, home: Sighting) -> Iterator[str]:
    if tree.text(edit.path):
        yield edit.path
    if home.scope is None and edit.clues:
        language, name = language_of(edit.path), edit.path.rpartition("/")[2]
        others = [
            path
            for path in tree.files_with(edit.clues)
            if path != edit.path and can_hold_a_fix(path) and language_of(path) is language
        ]
        function = short_name(edit.scope)
        others.sort(key=lambda path: (not path.endswith(name), function not in tree.text(path)))
        yield from others[:_MOST_FILES_SEARCHED]


def share(edits: list[Edit], states: list[FixState], wanted: FixState) -> float:
    weights = [edit.weight for edit in edits]
    return sum(w for w, s in zip(weights, states, strict=True) if s == wanted) / sum(weights)
