"""Makes a store with chosen settings. Any first write makes one with the usual ones."""

from zero_memory.config import StoreConfig, checked_language
from zero_memory.errors import ConflictError
from zero_memory.records.catalog import Catalog


def init(
    catalog: Catalog, project: str | None, language: str | None, auto_commit: bool | None
) -> bool:
    store, present = catalog.shared, catalog.config
    config = StoreConfig(
        project or present.project,
        checked_language(language) if language else present.language,
        present.auto_commit if auto_commit is None else auto_commit,
    )
    if store.config_path.exists():
        if config != present:
            raise ConflictError(f"The store exists. Change its settings in {store.config_path}.")
        return False
    with catalog.changing(store) as change:
        change.config, change.subject = config, "start the store"
        change.begin()
    return True
