"""Finds the record that already holds an incoming one's topic, or says the same."""

from zero_memory.index import labels
from zero_memory.model.record import Record, fingerprint
from zero_memory.records.catalog import Catalog
from zero_memory.store.store import Store


class Holders:
    def __init__(self, catalog: Catalog, store: Store) -> None:
        self._catalog = catalog
        self._store = store
        # The index does not know this import's records yet, and never those of a dry run.
        self._claimed: dict[tuple[str, str], Record] = {}

    def of(self, record: Record) -> Record | None:
        """Another record in the same project and scope."""
        if not (label := _label(record)):
            return None
        if claimed := self._claimed.get((record.project.casefold(), label)):
            return claimed
        found = self._catalog.with_label(label, record.project, self._store.scope)
        others = (self._store.read(other.id).record for other in found if other.id != record.id)
        return next(others, None)

    def claim(self, record: Record) -> None:
        self._claimed[record.project.casefold(), _label(record)] = record


def _label(record: Record) -> str:
    if record.topic_key:
        return labels.topic_label(record.topic_key)
    # Two issues with the same words are still two issues.
    if record.type == "case":
        return ""
    return labels.label("fingerprint", fingerprint(record.type, record.title, record.content))
