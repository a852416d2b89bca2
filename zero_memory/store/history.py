"""A record's earlier revisions: `history/<number>-<digest>.md`, each a whole earlier file.

The number orders them whatever the clock says. The digest keeps two branches from giving one name
to different texts. A deleted record is its last revision, named `….deleted.md`.
"""

import re
from typing import NamedTuple

from zero_memory.model.record import digest
from zero_memory.store.store import Store

FOLDER = "history"
DELETED_SUFFIX = ".deleted.md"
_NAME = re.compile(r"(\d{1,9})-([0-9a-f]{8})(\.deleted)?\.md")


class Revision(NamedTuple):
    number: int
    digest: str
    deleted: bool

    @property
    def file(self) -> str:
        return (
            f"{FOLDER}/{self.number:03d}-{self.digest}{DELETED_SUFFIX if self.deleted else '.md'}"
        )


def revisions(store: Store, record_id: str) -> list[Revision]:
    """Oldest first."""
    folder = store.path(record_id, FOLDER)
    names = (_NAME.fullmatch(path.name) for path in folder.glob("*.md"))
    return sorted(Revision(int(name[1]), name[2], bool(name[3])) for name in names if name)


def next_revision(store: Store, record_id: str, data: bytes, *, deleted: bool = False) -> Revision:
    earlier = revisions(store, record_id)
    revision = Revision(earlier[-1].number if earlier else 0, digest(data)[:8], deleted)
    # A writer that was killed after archiving has left this very revision behind.
    return revision if revision in earlier else revision._replace(number=revision.number + 1)


def deleted_revision(store: Store, record_id: str) -> Revision | None:
    if store.path(record_id).exists():
        return None
    return next((r for r in reversed(revisions(store, record_id)) if r.deleted), None)
