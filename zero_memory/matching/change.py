"""What a change from one tree to another does to a fix.

It knows more than the state of either tree can say: which neighbours an edit had just now, and
which code the change deleted and wrote. Each edit is followed through the change:

1. It is found in the code before. If the change does not touch that scope, the edit is unharmed.
2. It is sought in the code after, by its original neighbours and by those that it had just now.
3. It is undone if the old code is back, or if much of it is deleted and nothing is written.
4. It is only rewritten after all if the change writes its code again, as in a helper.

The fix is undone if most of its edits are, or a vital part with no new code in those functions.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from zero_memory.matching.edits import Difference, Edit
from zero_memory.matching.locating import EditMatch, Place, best, find_among, find_edit, places_in
from zero_memory.matching.status import MOST, FixMatch, is_vital_part, status_at
from zero_memory.matching.trees import Tree
from zero_memory.matching.windows import shared_start
from zero_memory.model.fixes import FixState
from zero_memory.syntax.roles import can_hold_a_fix, is_generated
from zero_memory.syntax.source import WHOLE_FILE, Scope, changed_scopes, short_name
from zero_memory.syntax.tokens import symbol

# Fewer tokens than this say nothing by being deleted or written again. Lowering it blames the
# loss of an argument. Raising it misses the loss of a short call.
PHRASE = 3
# Deleting this share of an edit, and writing nothing, undoes it. Lowering it blames the removal
# of a log line from a long fix. Raising it misses the loss of the one check that mattered.
MUCH = 0.25
_NO_CODE = symbol("pass")


class ChangedScopes:
    """The scopes of one side of a change whose code the other side does not have."""

    def __init__(self, places: list[Place]) -> None:
        self.places = places
        # A wide change has thousands, and each edit of each fix asks for those that may hold it.
        self._by_word: dict[str, list[int]] = {}
        for number, (path, scope) in enumerate(places):
            for word in {path, short_name(scope.name), *scope.tokens.words}:
                self._by_word.setdefault(word, []).append(number)

    def near(self, edit: Edit) -> list[Place]:
        """Those in its file, with its function's name, or with its rarest clue."""
        with_clue = min((self._by_word.get(clue, []) for clue in edit.clues), key=len, default=[])
        words = filter(None, (edit.path, short_name(edit.scope), edit.own_clue))
        numbers = {number for word in words for number in self._by_word.get(word, ())}
        return [self.places[number] for number in sorted(numbers.union(with_clue))]

    def tokens(self, paths: Iterable[str], names: Iterable[str] | None = None) -> Counter[str]:
        """Of those in some files, and perhaps with some names."""
        places = (self.places[n] for path in set(paths) for n in self._by_word.get(path, ()))
        wanted = None if names is None else set(names)
        return Counter("".join(s.symbols for _, s in places if wanted is None or s.name in wanted))

    @cached_property
    def phrases(self) -> Counter[str]:
        return Counter(phrase for _, scope in self.places for phrase in _phrases(scope.symbols))


class CodeChange:
    def __init__(self, before: Tree, after: Tree, paths: Iterable[str]) -> None:
        self.before, self.after = before, after
        self.paths = list(paths)

    @cached_property
    def code_files(self) -> list[str]:
        """Those that can hold a fix, without the ones that were only moved."""
        before, after = self.before.text, self.after.text
        paths = [path for path in self.paths if can_hold_a_fix(path)]
        deleted = {before(path) for path in paths if not after(path)}
        moved = deleted & {after(path) for path in paths if not before(path)}
        return [
            path
            for path in paths
            if before(path) != after(path)
            and (after(path) or before(path)) not in moved
            and not is_generated(path, after(path) or before(path))
            and path not in self.before.unread
            and path not in self.after.unread
        ]

    @cached_property
    def old(self) -> ChangedScopes:
        return self._changed_in(self.before)

    @cached_property
    def new(self) -> ChangedScopes:
        return self._changed_in(self.after)

    def edited_lines(self, path: str, scope: Scope) -> tuple[int, int]:
        """The first and the last, in one of the `new` scopes."""
        source = self.before.source(path)
        old = source.scopes[scope.name].symbols if source and scope.name in source.scopes else ""
        new, lines = scope.symbols, scope.tokens.lines
        first = min(shared_start(old, new), len(new) - 1)
        return lines[first], lines[max(first, len(new) - 1 - shared_start(old[::-1], new[::-1]))]

    def effect_on(self, edits: list[Edit], origin: Tree) -> FixMatch | None:
        """How the change leaves a fix, or None if it does nothing to it."""
        removed = {phrase for edit in edits for phrase in _phrases(edit.old.middle)}
        followed = ((edit, self._follow(edit, origin, removed)) for edit in edits)
        touched = [(edit, match) for edit, match in followed if match]
        if not touched:
            return None
        state: FixState = "changed"
        if self._undoes(edits, [pair for pair in touched if pair[1].state == "undone"]):
            state = "undone"
        elif all(match.state == "gone" for _, match in touched):
            state = "gone"
        return FixMatch(status_at(state, touched, self.after), [match for _, match in touched])

    def _follow(self, edit: Edit, origin: Tree, removed: set[str]) -> EditMatch | None:
        """What the change makes of one edit, unless it leaves it as well off as it was."""
        before = find_among(edit, self.before, origin, self._places(edit, self.before, self.old))
        if before is None or before.state in ("undone", "unknown"):
            return None
        after = self._find_after(edit, before)
        if after.state == "changed" and self._deletes_much(edit, before, after):
            after = after._replace(state="undone")
        if after.state == "undone" and self._is_written_again(edit, before, after, removed):
            after = after._replace(state="changed")
        is_displaced = before.state == "in-place" and after.state in ("changed", "gone")
        return after if is_displaced or after.state == "undone" else None

    def _find_after(self, edit: Edit, before: EditMatch) -> EditMatch:
        assert before.scope
        edit = edit._replace(path=before.path, scope=before.scope.name)
        versions = [edit]
        if before.state == "in-place" and not edit.is_whole:
            code, start = before.scope.symbols, before.start
            old_end, new_end = start + len(edit.old.middle), start + len(edit.new.middle)
            unfixed = code[:start] + edit.old.middle + code[new_end:]
            edit = edit.within(code)
            versions = [
                edit._replace(old=edit.old.absent_from(code)),
                edit.between(unfixed, code, Difference(start, old_end, start, new_end)),
            ]
        places = self._places(edit, self.after, self.new)
        found = best(find_edit(version, self.after, self.before, places) for version in versions)
        assert found
        return found

    def _deletes_much(self, edit: Edit, before: EditMatch, after: EditMatch) -> bool:
        """The function only loses code, and that has much of the edit and one of its names."""
        if not (before.state == "in-place" and before.scope and after.scope):
            return False
        old, new = before.scope.symbols, after.scope.symbols
        remaining = iter(old)
        if not all(token in remaining for token in new.replace(_NO_CODE, "")):
            return False
        deleted = (Counter(old) - Counter(new)) & Counter(edit.new.middle) & self._lost_tokens
        is_much = deleted.total() >= max(PHRASE, MUCH * len(edit.new.middle))
        return is_much and any(name in deleted for name in edit.names)

    def _is_written_again(
        self, edit: Edit, before: EditMatch, after: EditMatch, removed: set[str]
    ) -> bool:
        """`removed` are the phrases that the fix took away, which it may have only moved."""
        assert before.scope
        left_over = after.scope.symbols if after.scope else ""
        if before.state != "in-place":
            # Its form of just now is not known, so any new code may be its next form.
            old, new = Counter(before.scope.symbols), Counter(left_over)
            return old == new or not new - old <= Counter(edit.old.middle)
        phrases = [p for p in _phrases(edit.new.middle) if p not in removed and p not in left_over]
        if len(phrases) < PHRASE:
            return False
        files = (before.path, after.path)
        lost = self.old.tokens(files) - self.new.tokens(files)
        if len(edit.names) >= PHRASE and not any(name in lost for name in edit.names):
            return True
        return 2 * sum(self.old.phrases[p] > self.new.phrases[p] for p in phrases) < len(phrases)

    def _undoes(self, edits: list[Edit], undone: list[tuple[Edit, EditMatch]]) -> bool:
        """Beside new code, part of the old code is probably just part of somebody's better fix."""
        if len(undone) >= MOST * len(edits):
            return True
        if not is_vital_part(len(undone), len(edits)):
            return False
        files = [match.path for _, match in undone]
        functions = [match.scope.name for _, match in undone if match.scope]
        restored = Counter("".join(edit.old.middle for edit in edits))
        if 2 * len(undone) >= len(edits):
            return self.new.tokens(files, functions) - self.old.tokens(files, functions) <= restored
        taken_out = Counter("".join(edit.new.middle for edit, _ in undone))
        old, new = self.old.tokens(files), self.new.tokens(files)
        return new - old <= restored and old - new <= taken_out

    @cached_property
    def _lost_tokens(self) -> Counter[str]:
        return self.old.tokens(self.code_files) - self.new.tokens(self.code_files)

    @cached_property
    def _changed_names(self) -> dict[str, list[str]]:
        return {
            path: changed_scopes(self.before.source(path), self.after.source(path))
            for path in self.code_files
        }

    def _changed_in(self, tree: Tree) -> ChangedScopes:
        places = []
        for path, names in self._changed_names.items():
            source = tree.source(path)
            scopes = source.scopes if source else {}
            places += [Place(path, scopes[name]) for name in names if name in scopes]
        return ChangedScopes(places)

    def _places(self, edit: Edit, tree: Tree, changed: ChangedScopes) -> list[Place]:
        if edit.scope == WHOLE_FILE:
            return [place for path in self.code_files for place in places_in(path, tree, edit)]
        return changed.near(edit)


def _phrases(code: str) -> list[str]:
    return [code[start : start + PHRASE] for start in range(len(code) - PHRASE + 1)]
