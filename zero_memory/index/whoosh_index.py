"""The Whoosh index's folder: opening it, committing to it and wiping it."""

import io
import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from whoosh.filedb.filestore import FileStorage
from whoosh.filedb.structfile import StructFile
from whoosh.index import TOC, FileIndex

from zero_memory.index import schema
from zero_memory.index.analysis import Analyzer
from zero_memory.index.schema import Entry
from zero_memory.index.segment import BulkWriter, Segment
from zero_memory.index.snapshot import Snapshot

_NAME = "MAIN"
_MERGE_FACTOR = 4
# Merging segments of this size would hold a save up, so that waits until there are many.
_LARGE_SEGMENT, _MOST_LARGE_SEGMENTS = 1000, 16
_SMALL_SEGMENT_BYTES = 1_000_000
_ATTEMPTS = 10


class DamagedIndexError(Exception):
    pass


class _Storage(FileStorage):  # type: ignore[misc]
    def open_file(self, name: str, **options: Any) -> Any:
        """Small segments are read whole, since at each system call a thread loses its turn."""
        if name.endswith(".seg") and self.file_length(name) < _SMALL_SEGMENT_BYTES:
            return StructFile(io.BytesIO(Path(self.folder, name).read_bytes()), name=name)
        return super().open_file(name, **options)


class WhooshIndex:
    """For one thread at a time. Callers of `commit` and `reset` hold the index lock."""

    def __init__(self, folder: Path, analyzer: Analyzer) -> None:
        self.folder = folder
        self._analyzer = analyzer
        # With mmap, Whoosh copies each part of a segment into memory as it opens it.
        self._storage = _Storage(str(folder), supports_mmap=False)
        self._snapshot: Snapshot | None = None
        self._commits: dict[str, int] = {}
        self._segments: dict[str, Segment] = {}

    def snapshot(self) -> Snapshot:
        """The latest commit. A damaged index can raise nearly anything."""
        for _ in range(_ATTEMPTS):
            commits = self._commit_times()
            try:
                if self._snapshot is None or commits != self._commits:
                    self._snapshot, self._commits = self._open(), commits
                return self._snapshot
            except OSError:
                # A writer removes the files that its commit has replaced.
                if commits == self._commit_times():
                    raise
        return self._open()

    def commit(
        self, removed: Iterable[int], added: Iterable[Entry], largest_merge: int | None = None
    ) -> None:
        writer = BulkWriter(FileIndex(self._storage, indexname=_NAME))
        try:
            for number in removed:
                writer.delete_document(number)
            for entry in added:
                writer.add_entry(entry)
            writer.commit_with(_merge_by_size(writer, writer.segments, largest_merge))
        except BaseException:
            with suppress(Exception):
                writer.cancel()
            raise

    def reset(self) -> None:
        self.close()
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True, exist_ok=True)
        FileIndex.create(self._storage, schema.build_schema(), _NAME)

    def close(self) -> None:
        """A snapshot that is still being read stays open until that ends."""
        self._snapshot, self._segments = None, {}

    def _open(self) -> Snapshot:
        contents = TOC.read(self._storage, _NAME)
        committed = os.stat(self.folder / TOC._filename(_NAME, contents.generation)).st_mtime_ns
        segments = {}
        for listed in contents.segments:
            name = listed.make_filename(".seg")
            # Whoosh has no checksums, but it never writes a segment after the commit that names it.
            if os.stat(self.folder / name).st_mtime_ns > committed:
                raise DamagedIndexError(f"{self.folder} was changed from outside")
            known = self._segments.get(name)
            segments[name] = known or Segment(self._storage, contents.schema, listed)
        self._segments = segments
        deleted = (listed.deleted_docs() for listed in contents.segments)
        parts = zip(segments.values(), deleted, strict=True)
        return Snapshot(parts, self._analyzer)

    def _commit_times(self) -> dict[str, int]:
        times = {}
        with os.scandir(self.folder) as entries:
            for entry in entries:
                if entry.name.endswith(".toc"):
                    with suppress(FileNotFoundError):
                        times[entry.name] = entry.stat().st_mtime_ns
        return times


def _merge_by_size(writer: BulkWriter, segments: Sequence[Any], largest: int | None) -> list[Any]:
    """Merge the small segments once they add up to the next one, and drop mostly deleted ones.

    Single saves then leave a few segments, and each record is rewritten only a few times.
    """
    by_size = sorted(segments, key=lambda segment: segment.doc_count())
    has_few_large = sum(s.doc_count() >= _LARGE_SEGMENT for s in by_size) <= _MOST_LARGE_SEGMENTS
    total, merged = writer.doc_count(), 0
    for position, segment in enumerate(by_size, start=1):
        total += segment.doc_count()
        if (largest and total > largest) or (
            has_few_large and segment.doc_count() >= _LARGE_SEGMENT
        ):
            break
        if total >= _MERGE_FACTOR * segment.doc_count():
            merged = position
    kept = [s for s in by_size[merged:] if largest or s.deleted_count() <= s.doc_count()]
    for segment in segments:
        if segment.doc_count() and not any(segment is other for other in kept):
            writer.add_segment(segment)
    return kept
