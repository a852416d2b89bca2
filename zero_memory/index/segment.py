"""Reads and writes Whoosh segments in bulk.

Whoosh spends several Python calls on each posting. Taking all of a term's postings at once is many
times quicker, and needs its private attributes. Whoosh is pinned for the sake of this file, and the
segments stay in its own format.
"""

import io
import pickle
import struct
import threading
import weakref
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice, takewhile
from operator import sub
from typing import Any, NamedTuple

from whoosh.codec.whoosh3 import WHOOSH3_HEADER_MAGIC, W3Codec
from whoosh.reading import SegmentReader
from whoosh.writing import SegmentWriter

from zero_memory.index import schema
from zero_memory.index.schema import Entry
from zero_memory.model.record import Record

# A block starts with its length, which is negative in a term's last one. We write one for a term.
_BLOCK_START = struct.Struct("!4si")
# Is it inlined, total weight, documents, two lengths, largest weight, first, last, offset, size.
_TERM_INFO = struct.Struct("!BfIBBfIIqi")
# A document and its weight, as they wait to be written.
_POSTING = struct.Struct("=If")
_FIELDS = (schema.LABELS, schema.TEXT)
# An array is unpickled in one step, but takes more room than a short tuple.
_FEW = 32


class Postings(NamedTuple):
    numbers: list[int]
    weights: Sequence[float]


class Segment:
    """One file, which never changes. Threads share it, and it closes when the last lets go."""

    def __init__(self, storage: Any, fields: Any, listed: Any) -> None:
        self._reader = SegmentReader(storage, fields, listed)
        weakref.finalize(self, self._reader.close)
        self._terms = self._reader._terms
        # Whoosh reads by seeking in one open file.
        self._seeking = threading.Lock()
        self.size: int = listed.doc_count_all()
        column = self._reader.column_reader(schema.STATE, translate=False)
        rows = column._dbfile.get(column._basepos, self.size * schema.STATE_ROW.size)
        self.states = array("q", rows)
        """The fields of every document's `STATE_ROW`, one after the other."""

    def postings(self, field: str, term: str, base: int = 0) -> Postings:
        """A term's documents, counted from `base`, and their weights. Some may be deleted."""
        if not (info := self._info(field, term)):
            return Postings([], ())
        with self._seeking:
            block = self._terms._postfile.get(*info[-2:])
        if _BLOCK_START.unpack_from(block) != (
            WHOOSH3_HEADER_MAGIC,
            _BLOCK_START.size - len(block),
        ):
            raise ValueError(f"the postings of {term!r} are damaged")
        parts = io.BytesIO(block[_BLOCK_START.size :])
        _summary, (gaps, weights, _) = pickle.load(parts), pickle.load(parts)
        numbers = accumulate(gaps, initial=base)
        next(numbers)
        return Postings(list(numbers), weights)

    def frequency(self, field: str, term: str) -> int:
        """Deleted documents count too."""
        return int(info[2]) if (info := self._info(field, term)) else 0

    def terms_starting(self, field: str, prefix: str, most: int | None = None) -> list[str]:
        start = schema.encode(prefix)
        if field not in self._terms.indexed_field_names():
            return []
        with self._seeking:
            following = self._terms.terms_from(field, start)
            found = takewhile(lambda key: key[0] == field and key[1].startswith(start), following)
            return [term.decode("utf-8", "surrogatepass") for _, term in islice(found, most)]

    def record(self, number: int) -> Record:
        with self._seeking:
            return Record(*self._reader.stored_fields(number)[schema.RECORD])

    def is_whole(self) -> bool:
        """Reads every record and posting. A damaged one may also raise nearly anything."""
        own = range(self.size)
        for field in _FIELDS:
            for term in self.terms_starting(field, ""):
                pairs = zip(*self.postings(field, term), strict=True)
                if sum(n in own and weight > 0 for n, weight in pairs) != self.frequency(
                    field, term
                ):
                    return False
        return all(self.record(number).to_json() for number in own)

    def _info(self, field: str, term: str) -> tuple[Any, ...]:
        """Its `_TERM_INFO`, if it is here."""
        with self._seeking:
            stored = self._terms._tindex.get(self._terms._keycoder(field, schema.encode(term)))
        return _TERM_INFO.unpack(stored) if stored else ()


class BulkWriter(SegmentWriter):  # type: ignore[misc]
    """Documents arrive in order, so only the terms are sorted, and nothing spills to disk."""

    def __init__(self, index: Any) -> None:
        # Whoosh's own lock is skipped: a lock file of ours already excludes other writers.
        super().__init__(index, _lk=False, codec=W3Codec(compression=0))
        self._postings = {field: defaultdict[str, bytearray](bytearray) for field in _FIELDS}

    def add_entry(self, entry: Entry) -> None:
        number, pack = self.docnum, _POSTING.pack
        for field, terms in zip(
            _FIELDS, (dict.fromkeys(entry.labels, 1.0), entry.terms), strict=True
        ):
            postings = self._postings[field]
            for term, weight in terms.items():
                postings[term] += pack(number, weight)
        self.add_document(**schema.stored_values(entry))

    def add_segment(self, listed: Any) -> None:
        """Take in the documents of another segment, except those that are deleted."""
        segment, first = Segment(self.storage, self.schema, listed), self.docnum
        kept = (number for number in range(segment.size) if not listed.is_deleted(number))
        renumbered = {old: new for new, old in enumerate(kept, first)}
        self.write_per_doc([schema.STATE, schema.RECORD], segment._reader)
        for field in _FIELDS:
            for term in segment.terms_starting(field, ""):
                for number, weight in zip(*segment.postings(field, term), strict=True):
                    if number in renumbered:
                        self._postings[field][term] += _POSTING.pack(renumbered[number], weight)
        self._added = True

    def commit_with(self, others: Iterable[Any]) -> None:
        """The index is then made of the new segment and these `others`."""
        own = [self._finalize_segment()] if self._added else []
        self._close_segment()
        self._commit_toc([*others, *own])
        self._finish()

    def _flush_segment(self) -> None:
        self.perdocwriter.close()
        files, offset = self.fieldwriter, 0
        for key, numbers, weights in self._sorted_postings():
            heaviest, gaps = max(weights), array("I", map(sub, numbers, chain([0], numbers)))
            lists = (gaps, weights) if len(gaps) > _FEW else (tuple(gaps), tuple(weights))
            block = pickle.dumps((len(gaps), numbers[-1], heaviest, 0, 0, 0))
            block += pickle.dumps((*lists, None))
            block = _BLOCK_START.pack(WHOOSH3_HEADER_MAGIC, -len(block)) + block
            files._postfile.write(block)
            summary = (sum(weights), len(gaps), 0, 0, heaviest, numbers[0], numbers[-1])
            files._tindex.add(key, _TERM_INFO.pack(False, *summary, offset, len(block)))
            offset += len(block)
        files.close()

    def _sorted_postings(self) -> Iterator[tuple[bytes, "array[int]", "array[float]"]]:
        for number, field in enumerate(_FIELDS):
            self.fieldwriter._fieldmap[field] = number
            postings = self._postings.pop(field)
            for term in sorted(postings):  # UTF-8 sorts as the code points do
                key, packed = number.to_bytes(2) + schema.encode(term), postings.pop(term)
                yield key, array("I", packed)[::2], array("f", packed)[1::2]
