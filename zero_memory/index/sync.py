"""Keeps the Whoosh index equal to the files, by parsing only those that changed."""

import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple, TypeVar

from zero_memory.errors import BusyError, StoreError, ZeroMemoryError
from zero_memory.feedback import Feedback
from zero_memory.index import schema
from zero_memory.index.analysis import Analyzer
from zero_memory.index.schema import File
from zero_memory.index.snapshot import Snapshot
from zero_memory.index.whoosh_index import WhooshIndex
from zero_memory.store import status
from zero_memory.store.status import read_stamp
from zero_memory.store.store import Store
from zero_memory.system.lock import TIMEOUT_SECONDS, locked

# With `allow_stale`, this is the longest wait for the lock, and the most files that are indexed.
_STALE_LOCK_SECONDS = 0.3
_STALE_MOST_FILES = 250

T = TypeVar("T")


class _Difference(NamedTuple):
    removed: Collection[int]
    added: Sequence[File]


class _Seen(NamedTuple):
    """A snapshot that was equal to the files at this `time`, when the stores had these `stamps`."""

    snapshot: Snapshot
    stamps: dict[Store, bytes]
    time: float


def cannot_write(folder: Path, error: OSError) -> StoreError:
    return StoreError(
        f"Cannot write the index in {folder} ({error.strerror}). "
        "Free some space, or set XDG_CACHE_HOME to another folder. No record is affected."
    )


class SyncedIndex:
    """One index over several stores, so that their records rank on one scale.

    Threads read from a snapshot, which never changes, and wait only while it is out of date.
    """

    def __init__(
        self, stores: Sequence[Store], language: str, feedback: Feedback, allow_stale: bool = False
    ) -> None:
        """When `allow_stale`, long work is left undone, and `is_behind` says so."""
        self.language = language
        self.is_behind = False
        self.without_record: list[str] = []
        """The first store's folders that held no record at the last scan."""
        self._allow_stale = allow_stale
        self._stores = stores
        self._feedback = feedback
        self._folder = stores[0].cache / f"index-{schema.VERSION}-{language}"
        self._lock = stores[0].cache / "index.lock"
        self._whoosh = WhooshIndex(self._folder, Analyzer(language))
        self._renewing = threading.RLock()
        self._seen: _Seen | None = None
        self._writers: dict[Store, int] = {}

    def read(self, question: Callable[[Snapshot], T]) -> T:
        """Answer from the files as they are now. A damaged or missing index is rebuilt."""
        snapshot = self._current()
        try:
            return question(snapshot)
        except ZeroMemoryError:
            raise
        except Exception:
            self.expire()
        with self._renewing, self._locked():
            # What looked like damage may have been another process's rebuild.
            snapshot = self._reopened()
            try:
                return question(snapshot)
            except ZeroMemoryError:
                raise
            except Exception:
                # Damage can raise anything, so only the index can tell it from the question's bug.
                if snapshot.is_whole():
                    raise
            return question(self._rebuild())

    def rebuild(self) -> int:
        with self._renewing, self._locked():
            return self._rebuild().size

    def expire(self) -> None:
        """Make the next read scan the files."""
        with self._renewing:
            self._seen = None

    @contextmanager
    def written_by_this_thread(self, store: Store) -> Iterator[None]:
        """It holds the store's lock and will `absorb` what it writes, so others need not scan."""
        self._writers[store] = threading.get_ident()
        try:
            yield
        finally:
            del self._writers[store]

    def absorb(self, store: Store, ids: Collection[str]) -> None:
        """Index this process's own write without a scan. The caller holds the store's lock."""
        with self._renewing:
            seen, renewed = self._seen, None
            try:
                if ids:  # any other write may have opened Work, which only a scan finds
                    snapshot = self._replace(store, ids)
                    if seen:
                        stamps = seen.stamps | {store: read_stamp(store)}
                        renewed = _Seen(snapshot, stamps, seen.time)
            finally:
                self._seen = renewed

    def close(self) -> None:
        with self._renewing:
            self._whoosh.close()
            self.expire()

    def _locked(self) -> AbstractContextManager[None]:
        return locked(self._lock, _STALE_LOCK_SECONDS if self._allow_stale else TIMEOUT_SECONDS)

    def _current(self) -> Snapshot:
        asked = time.monotonic()
        if snapshot := self._still_valid(asked):
            return snapshot
        with self._renewing:
            # Another thread may have scanned while this one waited.
            if snapshot := self._still_valid(asked):
                return snapshot
            stamps = {store: read_stamp(store) for store in self._stores}
            try:
                snapshot = self._synced()
            except ZeroMemoryError:
                raise
            except Exception:
                with self._locked():
                    snapshot = self._reopened()
            # Counted from the end, or a slow scan would be repeated for each question of a search.
            self._seen = _Seen(snapshot, stamps, time.monotonic())
            return snapshot

    def _still_valid(self, now: float) -> Snapshot | None:
        """What was last seen, unless that was too long ago or another process has written since."""
        seen, thread = self._seen, threading.get_ident()
        if not seen or now - seen.time > status.RESCAN_SECONDS:
            return None
        watched = (s for s in self._stores if self._writers.get(s, thread) == thread)
        return seen.snapshot if all(read_stamp(s) == seen.stamps[s] for s in watched) else None

    def _synced(self) -> Snapshot:
        snapshot = self._whoosh.snapshot()
        difference = self._scan(snapshot)
        if not any(difference):
            return snapshot
        try:
            with self._locked():
                latest = self._whoosh.snapshot()
                return self._apply(difference if latest is snapshot else self._scan(latest))
        except BusyError:
            if not self._allow_stale:
                raise
            return self._whoosh.snapshot()

    def _reopened(self) -> Snapshot:
        """An index that cannot be opened or brought up to date is built anew."""
        try:
            self._whoosh.close()
            return self._apply(self._scan(self._whoosh.snapshot()))
        except ZeroMemoryError:
            raise
        except Exception:
            return self._rebuild()

    def _scan(self, snapshot: Snapshot) -> _Difference:
        started = time.time_ns()
        settled = min(self._read_settled(), started)
        scans = [status.scan(store) for store in self._stores]
        self.without_record = scans[0].without_file()
        unsettled = [scan.unsettled(settled) for scan in scans]
        if not any(unsettled) and sum(sum(scan.hashes) for scan in scans) == snapshot.status_sum:
            return _Difference([], [])
        indexed = snapshot.status_hashes
        gone, edited, added = set(indexed), list[int](), list[File]()
        for store, scan, doubtful in zip(self._stores, scans, unsettled, strict=True):
            files = scan.files()
            gone.difference_update(files)
            added += [(store, files[new]) for new in filterfalse(indexed.__contains__, files)]
            for known in filter(indexed.__contains__, doubtful):
                if schema.checksum(store, files[known]) != snapshot.checksums[indexed[known]]:
                    edited.append(known)
                    added.append((store, files[known]))
        if any(unsettled) and not edited:
            self._write_settled(started)
        return _Difference([indexed[known] for known in (*edited, *gone)], added)

    def _replace(self, store: Store, ids: Collection[str]) -> Snapshot:
        with self._locked():
            removed = self._whoosh.snapshot().numbers_of(store.scope, ids)
            return self._apply(_Difference(removed, [(store, record_id) for record_id in ids]))

    def _apply(self, difference: _Difference) -> Snapshot:
        if any(difference):
            self._commit(*difference)
        return self._whoosh.snapshot()

    def _commit(self, removed: Collection[int], added: Sequence[File]) -> None:
        if self._allow_stale and len(added) > _STALE_MOST_FILES:
            self.is_behind = True
            raise BusyError("The index is being built. Try again in a moment.")
        entries = schema.read_entries(added, self.language, self._feedback)
        self._whoosh.commit(removed, entries, _STALE_MOST_FILES if self._allow_stale else None)

    def _rebuild(self) -> Snapshot:
        self.expire()
        started = time.time_ns()
        try:
            self._whoosh.reset()
            snapshot = self._apply(self._scan(self._whoosh.snapshot()))
        except OSError as error:
            raise cannot_write(self._folder, error) from None
        self._write_settled(started)
        return snapshot

    def _read_settled(self) -> int:
        """When the index last matched the recent files' bytes. Older files need no hashing."""
        try:
            return int((self._folder / "settled").read_bytes())
        except (OSError, ValueError):
            return 0

    def _write_settled(self, nanoseconds: int) -> None:
        with suppress(OSError):
            (self._folder / "settled").write_bytes(b"%d" % nanoseconds)
