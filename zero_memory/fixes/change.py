"""What a change from one tree to another does to a fix."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property

from zero_memory.fixes import keys, state
from zero_memory.fixes.edits import Edit, passages, shared_start
from zero_memory.fixes.languages import language_of
from zero_memory.fixes.roles import can_hold_a_fix, can_hold_tests, is_generated, test_bodies
from zero_memory.fixes.source import WHOLE_FILE, Scope, Source, changed_scopes, read_source
from zero_memory.fixes.state import Place, Sighting
from zero_memory.fixes.tokens import symbol
from zero_memory.fixes.trees import Tree
from zero_memory.model.fixes import FixState, Standing

_RUN = 3
_ENOUGH_TO_TELL = 3
_MUCH = 0.25
_NOTHING = symbol("pass")
_SAME_TEST = 0.7


class CodeChange:
    def __init__(self, before: Tree, after: Tree, paths: Iterable[str]) -> None:
        self.before, self.after = before, after
        self.paths = list(paths)

    @cached_property
    def code_files(self) -> list[str]:
        """Those that can hold a fix, without the ones that were only moved."""
        before, after = self.before.text, self.after.text
        paths = [path for path in self.paths if can_hold_a_fix(path)]
        moved = {before(p) for p in paths if not after(p)} & {
            after(p) for p in paths if not before(p)
        }
        return [
            path
            for path in paths
            if before(path) != after(path)
            and (after(path) or before(path)) not in moved
            and not is_generated(after(path) or before(path))
            and path not in self.before.unread | self.after.unread
        ]

    @cached_property
    def keys(self) -> set[int]:
        texts = ((p, self.before.text(p), self.after.text(p)) for p in self.code_files)
        return keys.keys_of_change(texts)

    @cached_property
    def edited(self) -> list[Place]:
        """The scopes whose code is new or different."""
        return self._changed_in(self.after)

    def edited_lines(self, path: str, scope: Scope) -> tuple[int, int]:
        """The first and the last, in one of the `edited` scopes."""
        source = _source(self.before, path)
        old = source.scopes[scope.name].symbols if source and scope.name in source.scopes else ""
        new, lines = scope.symbols, scope.tokens.lines
        first = min(shared_start(old, new), len(new) - 1)
        return lines[first], lines[max(first, len(new) - 1 - shared_start(old[::-1], new[::-1]))]

    def deleted_tests(self) -> list[tuple[str, str, str]]:
        """The file, name and text of each test that is gone, and not just moved or renamed."""
        paths = list(filter(can_hold_tests, self.paths))
        old, new = (
            [(path, *test) for path in paths for test in live_tests(tree, path)]
            for tree in (self.before, self.after)
        )
        # Two classes of one file may each have a test of the same name.
        before, after = (Counter(test[:2] for test in side) for side in (old, new))
        fewer, more, kept = before - after, after - before, set(new)
        added = [test for test in new if test[:2] in more]
        return [
            (path, name, body)
            for path, name, body in old
            if (path, name) in fewer
            and (path, name, body) not in kept
            and path not in self.after.unread
            and not any(name == other[1] or _is_same_test(body, other[2]) for other in added)
        ]

    def effect_on(
        self, edits: list[Edit], is_twin: Callable[[Edit, Place], bool]
    ) -> Standing | None:
        """How the change leaves a fix, or None if it does nothing to it."""
        taken_away = Counter(run for edit in edits for run in _runs(edit.old.middle))
        effects = [self._effect(edit, is_twin, taken_away) for edit in edits]
        touched = [(e, seen) for e, seen in zip(edits, effects, strict=True) if seen]
        if not touched:
            return None
        outcome: FixState = "changed"
        if self._undoes(edits, effects):
            outcome = "undone"
        elif all(seen.state == "gone" for _, seen in touched):
            outcome = "gone"
        _, shown = max(touched, key=lambda pair: (pair[1].state == outcome, pair[0].weight))
        return state.at(shown._replace(state=outcome), self.after)

    def _undoes(self, edits: list[Edit], effects: list[Sighting | None]) -> bool:
        """The less of a fix that a change takes out, the less else it may do there.

        Otherwise it is somebody's better fix, which happens to bring back some of the old code.
        """
        share = state.share(
            edits, [seen.state if seen else "unknown" for seen in effects], "undone"
        )
        if share >= state.MOST or not share:
            return bool(share)
        undone = [(e, s) for e, s in zip(edits, effects, strict=True) if s and s.state == "undone"]
        functions = {seen.scope.name for _, seen in undone if seen.scope}
        gained, _ = self._difference(lambda _, scope: scope.name in functions)
        restored = Counter("".join(edit.old.middle for edit in edits))
        if share >= state.HALF:
            return gained <= restored
        files = {seen.path for _, seen in undone}
        gained, lost = self._difference(lambda path, _: path in files)
        taken_out = Counter("".join(edit.new.middle for edit, _ in undone))
        return len(edits) <= state.SMALL_FIX and gained <= restored and lost <= taken_out

    def _difference(
        self, counts: Callable[[str, Scope], bool]
    ) -> tuple[Counter[str], Counter[str]]:
        """The tokens that some scopes gain, and those that they lose."""
        old, new = (
            Counter("".join(scope.symbols for path, scope in places if counts(path, scope)))
            for places in (self._formerly, self.edited)
        )
        return new - old, old - new

    def _effect(
        self, edit: Edit, is_twin: Callable[[Edit, Place], bool], taken_away: Counter[str]
    ) -> Sighting | None:
        before = self._sighting_before(edit, is_twin)
        if before is None or before.scope is None or before.state in ("undone", "unknown"):
            return None
        after = self._sighting_after(edit, before, before.scope)
        if (before.state, after.state) == ("in-place", "changed") and self._guts(
            edit, before, after
        ):
            after = after._replace(state="undone")
        if after.state == "undone" and self._is_rewritten(edit, before, after, taken_away):
            after = after._replace(state="changed")
        is_touched = before.state == "in-place" and after.state in ("changed", "gone")
        return after if is_touched or after.state == "undone" else None

    def _sighting_before(
        self, edit: Edit, is_twin: Callable[[Edit, Place], bool]
    ) -> Sighting | None:
        """The edit as it stood before, if that was in code that the change touches."""
        home = None
        if edit.path in self.code_files:
            home = state.sight_at_home(edit, self.before)
            if home.state in ("in-place", "undone"):
                return home
        places = self._places(edit, self.before, self._formerly)
        places = [(p, scope) for p, scope in places if (p, scope.name) != (edit.path, edit.scope)]
        if not any(state.sight_elsewhere(edit, places, is_homeless=True)):
            return home
        own = home or state.sight_at_home(edit, self.before)
        if own.state == "in-place":
            return None
        moved = state.best(state.sight_elsewhere(edit, places, is_homeless=own.scope is None))
        is_moved = moved and moved.scope and not is_twin(edit, (moved.path, moved.scope))
        return moved if is_moved else home

    def _sighting_after(self, edit: Edit, before: Sighting, scope: Scope) -> Sighting:
        """Judged by the fix's own neighbours and by those that it had just now."""
        name = edit.scope if edit.is_whole and not before.evidence else scope.name
        original = edit._replace(path=before.path, scope=name)
        versions = [original]
        if before.state == "in-place" and not edit.is_whole:
            code, start = scope.symbols, before.start
            end = start + len(edit.new.middle)
            unfixed = code[:start] + edit.old.middle + code[end:]
            old, new = passages(unfixed, code, (start, start + len(edit.old.middle), start, end))
            # The old code must fit better than it did before the change, however well that was.
            fit = edit.old.fit(code)
            stale = edit.old._replace(chance=fit.score) if fit else edit.old
            original = original._replace(old=stale).within(code)
            versions = [original, original._replace(old=old, new=new)]
        homes = [state.sight_at_home(version, self.after) for version in versions]
        home = state.best(homes) or homes[0]
        if home.state == "in-place" or (home.state == "undone" and home.evidence):
            return home
        places = [
            (path, scope)
            for path, scope in self._places(edit, self.after, self.edited)
            if not self._stood_before(edit, path, scope.name)
        ]
        is_homeless = home.scope is None
        moved = (s for v in versions for s in state.sight_elsewhere(v, places, is_homeless))
        return state.best(moved) or home

    def _stood_before(self, edit: Edit, path: str, name: str) -> bool:
        """Then that scope is no new home of the edit, but had such code of its own."""
        seen = state.sight_at_home(edit._replace(path=path, scope=name), self.before)
        return seen.state in ("in-place", "undone") and seen.evidence > 0

    def _guts(self, edit: Edit, before: Sighting, after: Sighting) -> bool:
        """It deletes much of what the edit wrote, and writes nothing in that function instead."""
        if not (before.scope and after.scope):
            return False
        was = iter(before.scope.symbols)
        if not all(token in was for token in after.scope.symbols.replace(_NOTHING, "")):
            return False
        deleted = Counter(before.scope.symbols) - Counter(after.scope.symbols)
        deleted &= Counter(edit.new.middle) & self._difference(lambda *_: True)[1]
        is_much = deleted.total() >= max(_ENOUGH_TO_TELL, _MUCH * len(edit.new.middle))
        return is_much and not deleted.keys().isdisjoint(edit.names)

    def _is_rewritten(
        self, edit: Edit, before: Sighting, after: Sighting, taken_away: Counter[str]
    ) -> bool:
        """The change writes the added code again, as when it becomes a helper."""
        if before.state != "in-place":
            # Then less is known of what it looked like, and any new code may be its next form.
            gained, lost = self._difference(lambda _, scope: scope in (before.scope, after.scope))
            return not (gained <= Counter(edit.old.middle) and (gained or lost))
        left_over = after.scope.symbols if after.scope else ""
        runs = [r for r in _runs(edit.new.middle) if r not in taken_away and r not in left_over]
        if len(runs) < _ENOUGH_TO_TELL:
            return False
        _, lost = self._difference(lambda path, _: path in (before.path, after.path))
        keeps_names = len(edit.names) >= _ENOUGH_TO_TELL and lost.keys().isdisjoint(edit.names)
        return keeps_names or 2 * sum(run in self._lost_runs for run in runs) < len(runs)

    @cached_property
    def _lost_runs(self) -> Counter[str]:
        old, new = (
            Counter(run for _, scope in places for run in _runs(scope.symbols))
            for places in (self._formerly, self.edited)
        )
        return old - new

    @cached_property
    def _formerly(self) -> list[Place]:
        return self._changed_in(self.before)

    def _changed_in(self, tree: Tree) -> list[Place]:
        return [
            (path, source.scopes[name])
            for path, names in self._changed_scopes.items()
            if (source := _source(tree, path))
            for name in names
            if name in source.scopes
        ]

    @cached_property
    def _changed_scopes(self) -> dict[str, list[str]]:
        return {
            path: changed_scopes(_source(self.before, path), _source(self.after, path))
            for path in self.code_files
        }

    def _places(self, edit: Edit, tree: Tree, changed: list[Place]) -> list[Place]:
        if edit.scope != WHOLE_FILE:
            return changed
        return [(p, source.whole) for p in self.code_files if (source := _source(tree, p))]


def live_tests(tree: Tree, path: str) -> list[tuple[str, str]]:
    """The name and text of each test in a file that is not commented out."""
    return test_bodies(keys.without_comments(tree.text(path), language_of(path)))


def _source(tree: Tree, path: str) -> Source | None:
    return read_source(path, text) if (text := tree.text(path)) else None


def _runs(code: str) -> list[str]:
    return [code[start : start + _RUN] for start in range(len(code) - _RUN + 1)]


def _is_same_test(body: str, other: str) -> bool:
    """Their first lines, which hold the names, do not count."""
    return keys.likeness(body.partition("\n")[2] or body, other) >= _SAME_TEST
