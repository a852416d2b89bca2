"""Collects postings for Whoosh's writer.

Whoosh's own pool sorts every posting, and spills to disk, so a build grows faster than the store.
Documents arrive in order, so it is enough to sort the terms.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterator

Posting = tuple[str, bytes, int, float, bytes]


class PostingPool:
    def __init__(self) -> None:
        self._terms = defaultdict[tuple[str, bytes], tuple["array[int]", "array[float]"]](
            lambda: (array("I"), array("f"))
        )

    def add(self, posting: Posting) -> None:
        field, term, document, weight, _ = posting
        documents, weights = self._terms[field, term]
        documents.append(document)
        weights.append(weight)

    def iter_postings(self) -> Iterator[Posting]:
        for field, term in sorted(self._terms):
            for document, weight in zip(*self._terms[field, term], strict=True):
                yield field, term, document, weight, b""

    def cleanup(self) -> None:
        self._terms.clear()
