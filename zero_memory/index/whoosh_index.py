"""The Whoosh index's folder: opening it, committing to it and wiping it."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from whoosh.filedb.filestore import FileStorage
from whoosh.index import FileIndex

from zero_memory.index import schema
from zero_memory.index.analysis import Analyzer
from zero_memory.index.entry import Entry
from zero_memory.index.pool import PostingPool
from zero_memory.index.snapshot import Snapshot

_NAME = "MAIN"
_BLOCK_POSTINGS = 8192
_MERGE_FACTOR = 4


class DamagedIndexError(Exception):
    pass


class WhooshIndex:
    """Callers of `commit` and `reset` hold the index lock."""

    def __init__(self, folder: Path, analyzer: Analyzer) -> None:
        self._folder = folder
        self._analyzer = analyzer
        # With mmap, Whoosh copies each part of a segment into memory as it opens it.
        self._storage = FileStorage(str(folder), supports_mmap=False)
        self._snapshot: Snapshot | None = None
        self._opened: dict[str, int] = {}

    def snapshot(self) -> Snapshot:
        """The latest commit. A damaged index can raise nearly anything."""
        written = self._write_times()
        commits = {name: time for name, time in written.items() if name.endswith(".toc")}
        if self._snapshot is None or commits != self._opened:
            self.close()
            reader = FileIndex(self._storage, indexname=_NAME).reader()
            self._snapshot, self._opened = Snapshot(reader, self._analyzer), commits
            self._check_untouched(reader)
        return self._snapshot

    def commit(
        self, removed: Iterable[int], added: Iterable[Entry], largest_merge: int | None
    ) -> None:
        from whoosh.codec.whoosh3 import W3Codec

        codec = W3Codec(blocklimit=_BLOCK_POSTINGS, compression=0)
        # We keep no field lengths, and Whoosh would look for their file once for every posting.
        codec.length_stats = False
        # Whoosh's own lock is skipped: a lock file of ours already excludes other writers.
        index = FileIndex(self._storage, indexname=_NAME)
        writer = index.writer(_lk=False, codec=codec)
        writer.pool = PostingPool()
        try:
            for number in removed:
                writer.delete_document(number)
            for entry in added:
                writer.add_document(**schema.document(entry))
            writer.commit(mergetype=partial(_merge_by_size, largest=largest_merge))
        except BaseException:
            with suppress(Exception):
                writer.cancel()
            raise

    def reset(self) -> None:
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(parents=True, exist_ok=True)
        FileIndex.create(self._storage, schema.build_schema(), _NAME)

    def close(self) -> None:
        if self._snapshot is not None:
            self._snapshot.close()
            self._snapshot = None

    def _write_times(self) -> dict[str, int]:
        times = {}
        with os.scandir(self._folder) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    times[entry.name] = entry.stat().st_mtime_ns
        return times

    def _check_untouched(self, reader: Any) -> None:
        """Whoosh has no checksums, but it never writes a segment after the commit that names it."""
        written = self._write_times()
        committed = written.get(f"_{_NAME}_{reader.generation()}.toc")
        for leaf, _ in reader.leaf_readers() if committed and reader.doc_count_all() else ():
            if written.get(leaf.segment().make_filename(".seg"), 0) > (committed or 0):
                self.close()
                raise DamagedIndexError(f"{self._folder} was changed from outside")


def _merge_by_size(writer: Any, segments: list[Any], largest: int | None) -> list[Any]:
    """Merge the small segments once they add up to the next one, and drop mostly deleted ones.

    Single saves then leave a few segments, and each record is rewritten only a few times.
    """
    from whoosh.reading import SegmentReader

    by_size = sorted(segments, key=lambda segment: segment.doc_count())
    total, merged = writer.doc_count(), 0
    for position, segment in enumerate(by_size, start=1):
        total += segment.doc_count()
        if largest and total > largest:
            break
        if total >= _MERGE_FACTOR * segment.doc_count():
            merged = position
    kept = [s for s in by_size[merged:] if largest or s.deleted_count() <= s.doc_count()]
    for segment in segments:
        if segment.doc_count() and not any(segment is other for other in kept):
            with SegmentReader(writer.storage, writer.schema, segment) as reader:
                writer.add_reader(reader)
    return kept
