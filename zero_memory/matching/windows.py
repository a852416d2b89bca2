"""A run of tokens with its neighbours, and where it fits best in some code."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

# How many neighbours are kept on each side. With fewer, an edit is confused with code like it
# nearby. With more, the cache grows, and far-off code outvotes what stands beside the edit.
CONTEXT = 24
# A lone `(` can stand thousands of times in a table. Raising it costs time, and lowering it
# loses small edits far down in such a scope.
MOST_OCCURRENCES = 500


class Fit(NamedTuple):
    """Where a window's middle starts, and how many of its neighbours stand around it there."""

    start: int
    left: int
    right: int

    @property
    def score(self) -> int:
        return self.left + self.right

    @property
    def overlap(self) -> int:
        """How many stand on both sides."""
        return min(self.left, self.right)


class TokenWindow(NamedTuple):
    """One side of an edit. Where that side has no code, `middle` is empty."""

    left: str
    middle: str
    right: str
    chance: int = -1
    chance_overlap: int = -1
    """The best score and overlap that it has in the other side's code. Only more is evidence."""

    @classmethod
    def at(cls, code: str, start: int, end: int, other_side: str) -> Self:
        left, right = code[max(0, start - CONTEXT) : start], code[end : end + CONTEXT]
        return cls(left, code[start:end], right).absent_from(other_side)

    def absent_from(self, code: str) -> Self:
        """The same window, which from now on must fit better than it does in `code`."""
        fits = list(self._fits(code))
        return self._replace(
            chance=max([self.chance, *(fit.score for fit in fits)]),
            chance_overlap=max([self.chance_overlap, *(fit.overlap for fit in fits)]),
        )

    def fit(self, code: str) -> Fit | None:
        """Its best place in `code`, if that is better than chance."""
        fits = (
            f for f in self._fits(code) if f.score > self.chance or f.overlap > self.chance_overlap
        )
        return max(fits, key=lambda fit: fit.score, default=None)

    def _fits(self, code: str) -> Iterator[Fit]:
        # An empty middle is sought as the two tokens that meet there.
        lead = "" if self.middle else self.left[-1:]
        needle, backwards, found = self.middle or lead + self.right[:1], self.left[::-1], -1
        for _ in range(MOST_OCCURRENCES if needle else 0):
            found = code.find(needle, found + 1)
            if found < 0:
                return
            start = found + len(lead)
            end = start + len(self.middle)
            before, after = code[max(0, start - CONTEXT) : start], code[end : end + CONTEXT]
            yield Fit(start, shared_start(backwards, before[::-1]), shared_start(self.right, after))


def shared_start(first: Sequence[str], second: Sequence[str]) -> int:
    """The length of their common start."""
    for length, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return length
    return min(len(first), len(second))
