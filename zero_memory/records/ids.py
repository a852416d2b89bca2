"""Finds the folder that an id, or the start of one, names."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from zero_memory.errors import AmbiguousIdError, NotFoundError, UnreadableError
from zero_memory.store.store import RECORD_NAME, Store

Place = tuple[Store, str]
_WHERE_TO_LOOK = {
    "record": "`zero mem list` shows the ids, and `zero mem restore` undoes a deletion.",
    "deleted record": "`zero mem list --deleted` shows what can be restored.",
    "Work": "`zero work list --all` shows the ids.",
    "guess": "`zero review` shows the inbox.",
}


def locate_in(
    stores: Sequence[Store], prefix: str, holds: Callable[[Store, str], object], noun: str
) -> Place:
    """The one folder whose name starts with `prefix` and which `holds` what is asked for."""
    prefix = prefix.strip()
    for store in stores:
        with suppress(UnreadableError, OSError, ValueError):
            if holds(store, prefix):
                return store, prefix
    places = [
        (store, name)
        for store in stores
        for name in store.ids()
        if prefix and name.startswith((prefix, prefix.lower()))
    ]
    # A deleted `bug-1` must not come to mean `bug-12`.
    whole = [(store, name) for store, name in places if name == prefix]
    found = [place for place in whole or places if holds(*place)]
    if len(found) > 1:
        names = ", ".join(sorted(name for _, name in found)[:5])
        raise AmbiguousIdError(
            f"{len(found)} ids start with {prefix!r} ({names}). Give more of it."
        )
    if not found:
        raise NotFoundError(f"No {noun} has the id {prefix[:80]!r}. {_WHERE_TO_LOOK[noun]}")
    return found[0]


def holds_record(store: Store, record_id: str) -> bool:
    """A link counts, so that reading it says why it is refused."""
    path = store.path(record_id, "history").with_name(RECORD_NAME)
    return path.is_symlink() or path.exists()
