"""The project's store and the user's personal one, with their settings and indexes."""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from zero_memory.config import StoreConfig, UserConfig
from zero_memory.errors import StoreError, UnreadableError
from zero_memory.feedback import Feedback
from zero_memory.index.corpus import Meaning
from zero_memory.index.snapshot import Snapshot
from zero_memory.index.sync import SyncedIndex
from zero_memory.model.filters import Filters
from zero_memory.model.record import Record
from zero_memory.model.vocabulary import PERSONAL, SCOPE
from zero_memory.store import locate, project_files
from zero_memory.store.store import Store
from zero_memory.text.encoding import EncodingError, decode

if TYPE_CHECKING:
    from zero_memory.index.vectors import VectorIndex
    from zero_memory.records.work_folders import WorkFolders

T = TypeVar("T")


class Indexes:
    """Safe to share between threads. The first store's cache holds the files."""

    def __init__(
        self,
        stores: Sequence[Store],
        config: Callable[[], StoreConfig],
        feedback: Feedback,
        semantic: bool | None,
        allow_stale: bool,
    ) -> None:
        self._stores = stores
        self._config = config
        self._feedback = feedback
        self._semantic = semantic
        self._allow_stale = allow_stale
        self._opening = threading.Lock()
        self._reported_unreadable = 0
        self._text: SyncedIndex | None = None

    @property
    def is_behind(self) -> bool:
        return self._text is not None and self._text.is_behind

    @cached_property
    def vectors(self) -> "VectorIndex | None":
        """None unless semantic search is on and its model can be had."""
        return self._load_vectors(insist=False)

    def meaning(self, title: str, text: str) -> Meaning | None:
        return self.vectors.meaning(title, text) if self.vectors and (title or text) else None

    def ask(self, question: Callable[[Snapshot], T]) -> T:
        """Answer from the index, once it is equal to the files."""
        return self._synced().read(question)

    def query(self, question: Callable[[Snapshot], T]) -> T:
        """As `ask`, for answers that the user sees: says so when files are missing from them."""
        answer, unreadable = self.ask(lambda index: (question(index), len(index.unreadable)))
        if unreadable and unreadable != self._reported_unreadable:
            files = "1 file is" if unreadable == 1 else f"{unreadable} files are"
            remedy = "`zero doctor` says why."
            if self.ask(self._has_other_encoding):
                remedy += " `zero doctor --encoding NAME` converts what is not UTF-8."
            self._feedback.warn(f"{files} unreadable and left out. {remedy}")
        self._reported_unreadable = unreadable
        return answer

    def each_newest(self, filters: Filters, limit: int | None, offset: int) -> Iterator[Record]:
        """Loads one record at a time, from the index as it is now."""
        given = 0
        records = self.query(lambda index: index.each_newest(filters, limit, offset))
        try:
            for record in records:
                yield record
                given += 1
        except Exception:  # only a whole question can be asked again after a repair
            left = None if limit is None else limit - given
            yield from self.query(lambda index: index.newest(filters, left, offset + given))

    def without_record(self) -> list[str]:
        """The first store's folders that hold no record: Work, and what was deleted."""
        return self.ask(lambda index: self._synced().without_record)

    def refresh(self, *, rescan: bool = False) -> None:
        """Take in what has changed, if there is room for that."""
        with suppress(StoreError):
            if rescan:
                self._synced().expire()
            self.ask(lambda index: None)

    def written_by_this_thread(self, store: Store) -> AbstractContextManager[None]:
        return self._text.written_by_this_thread(store) if self._text else nullcontext()

    def absorb(self, store: Store, ids: Collection[str]) -> None:
        """Index this process's own write. The caller holds the store's lock."""
        if self._text is not None:
            self._text.absorb(store, ids)

    def rebuild(self) -> int:
        count = self._synced().rebuild()
        self.vectors = self._load_vectors(insist=True)
        if self.vectors:
            self.ask(self.vectors.matrix)
        return count

    def close(self) -> None:
        if self._text is not None:
            self._text.close()

    def _has_other_encoding(self, index: Snapshot) -> bool:
        stores = {store.scope: store for store in self._stores}
        for record in map(index.record, index.unreadable):
            try:
                decode(stores[record.scope].read_bytes(record.id))
            except (OSError, UnreadableError) as error:
                if isinstance(error, EncodingError):
                    return True
        return False

    def _load_vectors(self, *, insist: bool) -> "VectorIndex | None":
        if self._semantic is False:
            return None
        settings = UserConfig.load()
        if not (self._semantic or settings.semantic):
            return None
        from zero_memory.index.semantic import load_vectors

        return load_vectors(settings.model, self._stores[0].cache, self._feedback, insist=insist)

    def _synced(self) -> SyncedIndex:
        language = self._config().language
        with self._opening:
            if self._text is None or self._text.language != language:
                self._text = SyncedIndex(self._stores, language, self._feedback, self._allow_stale)
            return self._text


class Catalog:
    """What every operation starts from. `lookup` finds records in it, and `writer` changes them."""

    def __init__(
        self,
        root: Path,
        feedback: Feedback,
        semantic: bool | None = None,
        allow_stale: bool = False,
    ) -> None:
        self.feedback = feedback
        self.personal = Store.personal()
        self.shared = self.personal if root == self.personal.root else Store(root)
        self.stores = list(dict.fromkeys([self.shared, self.personal]))
        self.allows_stale = allow_stale
        self.history_is_behind = False
        self.index = Indexes(self.stores, lambda: self.config, feedback, semantic, allow_stale)
        self._config: tuple[object, StoreConfig] | None = None

    @property
    def config(self) -> StoreConfig:
        state: object = None
        with suppress(OSError):
            status = self.shared.config_path.stat()
            state = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if self._config is None or self._config[0] != state:
            self._config = state, self.shared.read_config()
        return self._config[1]

    @cached_property
    def user_config(self) -> UserConfig:
        return UserConfig.load()

    @cached_property
    def work_folders(self) -> "WorkFolders":
        from zero_memory.records.work_folders import WorkFolders

        return WorkFolders(self.shared)

    @property
    def is_behind(self) -> bool:
        return self.history_is_behind or self.index.is_behind

    @property
    def has_records(self) -> bool:
        """If not, there is no need to load the index."""
        return any(store.cases.is_dir() for store in self.stores)

    def store_for(self, scope: str) -> Store:
        return self.personal if SCOPE.require(scope) == PERSONAL else self.shared

    def is_foreign(self, record: Record) -> bool:
        """A record from the team, or a personal one from another project, is about other code."""
        is_elsewhere = record.scope == PERSONAL and record.project != self.config.project
        return is_elsewhere or "team_repository" in record.fields

    def changed_files(self, record: Record) -> dict[str, str]:
        if not record.files or self.is_foreign(record):
            return {}
        return project_files.changed_files(locate.project_root(self.shared.root), record)
