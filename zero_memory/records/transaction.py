"""One operation on a store: its lock, the files that it writes, their indexing and their commit."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from zero_memory.config import StoreConfig
from zero_memory.errors import ConflictError, GitError, StoreError
from zero_memory.git import repository
from zero_memory.model.record import Record
from zero_memory.model.results import Action, Saved
from zero_memory.model.vocabulary import PERSONAL
from zero_memory.records.catalog import Catalog
from zero_memory.redaction import redactor
from zero_memory.store import history, status
from zero_memory.store.commit import CommitError, commit_files
from zero_memory.store.store import RECORD_NAME, Store
from zero_memory.system import files
from zero_memory.system.lock import TIMEOUT_SECONDS, locked, locked_folder

_SHORT_TIMEOUT_SECONDS = 5


@contextmanager
def changing(catalog: Catalog, store: Store, commit: bool | None = None) -> Iterator["Transaction"]:
    """Lock, let the caller write, then index and commit what it wrote."""
    change = Transaction(store, catalog.config)
    timeout = _SHORT_TIMEOUT_SECONDS if catalog.allows_stale else TIMEOUT_SECONDS
    # A long rebuild happens here, and not while other writers wait for the lock.
    catalog.index.refresh()
    try:
        with locked(store.cache / "write.lock", timeout), locked_folder(store.root, timeout):
            # The stamp is about to be ours, so first take in what others have written.
            catalog.index.refresh(rescan=status.was_interrupted(store))
            with catalog.index.written_by_this_thread(store):
                try:
                    yield change
                finally:
                    change.sync()
                    _index(catalog, change)
    except OSError as error:
        raise StoreError(
            f"Cannot write {error.filename or store.root} ({error.strerror}). "
            "Check the free space and the permissions. Existing records are intact."
        ) from None
    change.finish(commit)
    for warning in change.warnings:
        catalog.feedback.warn(warning)


def _index(catalog: Catalog, change: "Transaction") -> None:
    if not change.paths:
        return
    status.write_stamp(change.store, busy=False)
    try:
        catalog.index.absorb(change.store, change.record_ids)
    except Exception as error:
        change.warnings.append(
            f"Saved, but not indexed ({error}). The next command will try again."
        )


class Transaction:
    """Moves bytes. What a record's file says is for `Writer` to decide."""

    def __init__(self, store: Store, config: StoreConfig) -> None:
        self.store = store
        self.redact = redactor.Redactor()
        self.subject = "update"
        """Of the git commit, if one is made."""
        self.paths: list[Path] = []
        self.also_committed: list[Path] = []
        """Files that needed no write, but which a commit should still take."""
        self.record_ids: set[str] = set()
        self.warnings: list[str] = []
        self.committed = False
        self.config = config
        self._unsynced: set[str] = set()

    def begin(self) -> None:
        """Make the store if this is its first write."""
        if not self.paths:
            status.write_stamp(self.store, busy=True)
            own = StoreConfig(PERSONAL) if self.store.scope == PERSONAL else self.config
            self.paths += self.store.create(own)

    def add(self, record_id: str, data: bytes) -> None:
        """Write a record's file where there is none."""
        path = self.store.path(record_id)

        def refuse_if_taken() -> None:
            if path.exists():
                raise ConflictError(f"{path} has just been written by someone else. Try again.")

        refuse_if_taken()
        # The folders are synced before any other kind of write, so an import does it only once.
        self._note(path, record_id)
        files.write_atomically(path, data, refuse_if_taken, lambda f: self._unsynced.add(str(f)))

    def sync(self) -> None:
        while self._unsynced:
            files.sync_folder(self._unsynced.pop())

    def replace(self, record_id: str, data: bytes) -> None:
        """Write a record's file, and keep what it said before in its history."""
        path, archived = self.store.path(record_id), None

        def archive_until_it_rests() -> None:
            """An editor holds no lock, and may save at any time."""
            nonlocal archived
            while path.exists() and (current := self.store.read_bytes(record_id)) != archived:
                self.archive(record_id, current)
                archived = current

        archive_until_it_rests()
        files.write_atomically(self._touch(record_id, RECORD_NAME), data, archive_until_it_rests)

    def archive(self, record_id: str, data: bytes) -> None:
        self.write(record_id, history.next_revision(self.store, record_id, data).file, data)

    def write(self, record_id: str, relative: str, data: bytes) -> None:
        """Write a file in a record's folder. The caller has passed its text through `redact`."""
        self.sync()
        files.write_atomically(self._touch(record_id, relative), data)

    def move(self, record_id: str, source: str, target: str) -> None:
        self.sync()
        files.move(self._touch(record_id, source), self._touch(record_id, target))

    def delete(self, record_id: str) -> None:
        data = self.store.read_bytes(record_id)
        revision = history.next_revision(self.store, record_id, data, deleted=True)
        self.move(record_id, RECORD_NAME, revision.file)

    def include_folder(self, record_id: str) -> None:
        """Count every file of a folder as written, so that a commit takes them all."""
        for relative in self.store.contents(record_id):
            self._touch(record_id, relative)

    def purge(self, record_id: str) -> None:
        self.include_folder(record_id)
        history.forget_acknowledged(self.store, record_id)
        shutil.rmtree(self.store.folder(record_id))

    def finish(self, commit: bool | None) -> None:
        """Runs once the lock is free, because a git hook may call `zero` itself."""
        if self.redact.counts:
            self.warnings.insert(0, redactor.describe(self.redact.counts))
        if self.store.scope == PERSONAL:
            if commit:
                self.warnings.append("Not committed: personal records stay outside the repository.")
        elif (self.paths or self.also_committed) and (
            self.config.auto_commit if commit is None else commit
        ):
            self._commit(is_asked_for=bool(commit))

    def saved(self, record: Record, action: Action) -> Saved:
        return Saved(
            **vars(record),
            action=action,
            redacted=dict(self.redact.counts),
            committed=self.committed,
            warnings=tuple(self.warnings),
        )

    def _commit(self, is_asked_for: bool) -> None:
        store = self.store
        try:
            is_detached = repository.is_detached(store.root)
            if is_detached and not is_asked_for:
                raise CommitError(
                    "HEAD is on no branch, as in a rebase or a bisect. Commit the files once it is."
                )
            with locked(store.cache / "git.lock"):
                self.committed = commit_files(
                    store.root, self.paths + self.also_committed, store.config_path, self.subject
                )
            if is_detached and self.committed:
                self.warnings.append("Committed on no branch. `git switch -c NAME` keeps it.")
        except (CommitError, GitError) as error:
            self.warnings.append(f"Saved, but not committed: {error}")

    def _touch(self, record_id: str, relative: str) -> Path:
        path = self.store.path(record_id, relative)
        self._note(path, record_id if relative == RECORD_NAME else None)
        return path

    def _note(self, path: Path, record_id: str | None) -> None:
        self.begin()
        self.paths.append(path)
        if record_id:
            self.record_ids.add(record_id)
