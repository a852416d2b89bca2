"""What a check compares: the two sides that a base, a range or `--staged` stands for."""

from typing import NamedTuple

from zero_memory import git
from zero_memory.errors import InvalidInputError
from zero_memory.fixes.known import KnownFixes
from zero_memory.fixes.trees import GitTree, change_since
from zero_memory.matching.change import CodeChange
from zero_memory.matching.trees import Tree


class Comparison(NamedTuple):
    words: str
    base: str
    """Only the fixes that this commit had can be undone."""
    tip: str
    """The last commit whose message belongs to the change."""
    after: Tree
    sides: tuple[str, ...] = ()
    """What follows the base in `git diff`. Nothing does for the work tree."""

    @property
    def is_committed(self) -> bool:
        return self.tip in self.sides


def compare(known: KnownFixes, named: str | None, staged: bool) -> Comparison:
    root, head = known.root, known.history.head
    first, dots, last = (named or "HEAD").replace("...", "..").partition("..")
    if dots and staged:
        raise InvalidInputError("A range of commits has nothing staged. Leave out one of the two.")
    base = start = _commit(known, first or "HEAD") if named else head
    tip = _commit(known, last or "HEAD") if dots or not head else head
    if base != tip and not (base := (git.try_run(root, "merge-base", base, tip) or "").strip()):
        raise InvalidInputError(
            f"{first} and {last or 'HEAD'} have no commit in common. "
            f"{_if_shallow(known) or 'Name the branch that this one was started from.'}"
        )
    against = (first or "HEAD") if base == start else f"its merge base with {first}"
    if dots:
        words = f"{last or 'HEAD'} against {against}"
        return Comparison(words, base, tip, GitTree(known.blobs, tip), (tip,))
    if staged:
        words = f"the staged changes against {against}"
        return Comparison(words, base, tip, GitTree(known.blobs, None), ("--cached",))
    return Comparison(f"the work tree against {against}", base, tip, known.work_tree)


def _commit(known: KnownFixes, name: str) -> str:
    try:
        return git.require_commit(known.root, name)
    except InvalidInputError as error:
        raise InvalidInputError(f"{error} {_if_shallow(known)}".strip()) from None


def _if_shallow(known: KnownFixes) -> str:
    remedy = "This clone is shallow, so history is missing. Run `git fetch --unshallow`."
    return remedy if known.history.is_shallow else ""


def change_in(known: KnownFixes, comparison: Comparison) -> CodeChange:
    return change_since(known.blobs, comparison.base, comparison.after, *comparison.sides)


def uncommitted_change(known: KnownFixes) -> CodeChange:
    return change_in(known, compare(known, None, staged=False))
