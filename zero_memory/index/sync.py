"""Keeps the Whoosh index equal to the files, by parsing only those that changed."""

import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple, TypeVar

from zero_memory.errors import BusyError, StoreError, ZeroMemoryError
from zero_memory.feedback import Feedback
from zero_memory.index import schema
from zero_memory.index.analysis import Analyzer
from zero_memory.index.crowd import Crowd
from zero_memory.index.schema import File
from zero_memory.index.snapshot import Snapshot
from zero_memory.index.whoosh_index import WhooshIndex
from zero_memory.store import status
from zero_memory.store.status import read_stamp
from zero_memory.store.store import Store
from zero_memory.system.lock import TIMEOUT_SECONDS, locked
from zero_memory.system.stat_scan import EarlyScan, has_begun_early

_HURRIED_SECONDS = 0.3
_HURRIED_FILES = 250
_SCAN_AHEAD_SHARE = 2 / 3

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
        self._analyzer = Analyzer(language)
        self._folder = stores[0].cache / f"index-{schema.VERSION}-{language}"
        self._lock = stores[0].cache / "index.lock"
        self._whoosh = WhooshIndex(self._folder, self._analyzer)
        self._crowd = Crowd(self._folder, language)
        self._renewing = threading.RLock()
        self._seen: _Seen | None = None
        self._ahead: EarlyScan | None = None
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

    def hastened(self, question: Callable[[Snapshot], T]) -> Callable[[Snapshot], T]:
        """The same question, for `read`. It must have no effects, and be fit to pickle."""
        if self._seen is None and has_begun_early():
            # The scan mostly finds no change, so the time until it ends is spent on the answer.
            with self._renewing, suppress(Exception):
                answer = question(indexed := self._whoosh.snapshot())
                return lambda snapshot: answer if snapshot is indexed else question(snapshot)
        return partial(self._crowd.answer, question)

    def rebuild(self) -> int:
        with self._renewing, self._locked():
            return self._rebuild().size

    def expire(self) -> None:
        """Make the next read scan the files."""
        with self._renewing:
            self._seen = self._ahead = None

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
        self._crowd.close()
        with self._renewing:
            self._whoosh.close()
            self.expire()

    def _locked(self) -> AbstractContextManager[None]:
        return locked(self._lock, _HURRIED_SECONDS if self._allow_stale else TIMEOUT_SECONDS)

    def _current(self) -> Snapshot:
        asked = time.monotonic()
        if (seen := self._undisturbed()) and asked - seen.time <= status.RESCAN_SECONDS:
            self._scan_ahead(seen, asked)
            return seen.snapshot
        with self._renewing:
            if (seen := self._undisturbed()) and asked - seen.time <= status.RESCAN_SECONDS:
                return seen.snapshot
            started, stamps = time.monotonic(), {s: read_stamp(s) for s in self._stores}
            ahead, self._ahead = self._ahead, None
            is_usable = seen and ahead and started - ahead.time < status.RESCAN_SECONDS
            early = ahead if is_usable else status.take_early_scan(self._stores[0])
            try:
                snapshot = self._synced(early)
            except ZeroMemoryError:
                raise
            except Exception:
                with self._locked():
                    snapshot = self._reopened()
            self._seen = _Seen(snapshot, stamps, early.time if early else started)
            return snapshot

    def _undisturbed(self) -> _Seen | None:
        """What was last seen, unless another process has written since."""
        seen, thread = self._seen, threading.get_ident()
        watched = (s for s in self._stores if self._writers.get(s, thread) == thread)
        return seen if seen and all(read_stamp(s) == seen.stamps[s] for s in watched) else None

    def _scan_ahead(self, seen: _Seen, now: float) -> None:
        """A busy server has its next scan made on another core, so that no request waits for it."""
        is_due = now - seen.time > _SCAN_AHEAD_SHARE * status.RESCAN_SECONDS and not self._ahead
        if is_due and threading.active_count() > 1 and self._renewing.acquire(blocking=False):
            try:
                self._ahead = self._ahead or status.scan_in_background(self._stores[0])
            finally:
                self._renewing.release()

    def _synced(self, early: EarlyScan | None) -> Snapshot:
        snapshot = self._whoosh.snapshot()
        if early and self._is_outdated(
            self._scan(snapshot, status.Scan(*early.columns())), snapshot
        ):
            return snapshot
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

    def _is_outdated(self, difference: _Difference, snapshot: Snapshot) -> bool:
        """Of an early scan's findings: the index has caught up with all of them since."""
        if len(difference.removed) + len(difference.added) > _HURRIED_FILES:
            return False
        stores = {store.scope: store for store in self._stores}
        records = map(snapshot.record, difference.removed)
        for store, record_id in {*difference.added, *((stores[r.scope], r.id) for r in records)}:
            try:
                number = snapshot.status_hashes[status.of_record(store, record_id)]
            except (KeyError, OSError):
                return False
            if schema.checksum(store, record_id) != snapshot.checksums[number]:
                return False
        return True

    def _reopened(self) -> Snapshot:
        """An index that cannot be opened or brought up to date is built anew."""
        try:
            self._whoosh.close()
            return self._apply(self._scan(self._whoosh.snapshot()))
        except ZeroMemoryError:
            raise
        except Exception:
            return self._rebuild()

    def _scan(self, snapshot: Snapshot, of_first: status.Scan | None = None) -> _Difference:
        started = time.time_ns()
        settled = min(self._read_settled(), started)
        scans = [of_first or status.scan(self._stores[0]), *map(status.scan, self._stores[1:])]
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
            # An early scan may be that much older.
            self._write_settled(started - bool(of_first) * status.TICK_NANOSECONDS)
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
        if self._allow_stale and len(added) > _HURRIED_FILES:
            self.is_behind = True
            raise BusyError("The index is being built. Try again in a moment.")
        if len(added) > _HURRIED_FILES:
            from zero_memory.index.building import commit_in_parts

            commit_in_parts(self._whoosh, removed, added, self.language, self._feedback)
        else:
            entries = schema.read_entries(self._feedback.track(added, "Indexing"), self._analyzer)
            self._whoosh.commit(removed, entries, _HURRIED_FILES if self._allow_stale else None)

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
