"""Remembers "not this one": that a record was the wrong answer to one failure.

It is one person's judgement of one notice, so it is kept in their data folder.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from zero_memory.errors import InvalidInputError, NotFoundError
from zero_memory.git import repository
from zero_memory.model.hits import Hit
from zero_memory.model.record import Record, digest
from zero_memory.search.symptom import Symptom
from zero_memory.store.store import Store
from zero_memory.system import files, folders

_FIX_UNDONE = "fix undone"


class Dismissals:
    def __init__(self, store: Store) -> None:
        home = folders.key_of(repository.in_main_work_tree(store.root))
        self._dismissed = folders.data_folder() / "dismissed" / home
        self._shown = store.cache / "shown"

    def note_shown(self, hits: Iterable[Hit], symptom: Symptom) -> None:
        """So that a dismissal need not repeat the failure."""
        for hit in hits:
            with suppress(OSError):
                self._shown.mkdir(exist_ok=True)
                (self._shown / _name(hit)).write_text(json.dumps(sorted(_marks(symptom, hit))))

    def dismiss(self, record: Record, symptom: Symptom | None) -> None:
        """Without a `symptom`, for the one at which the record was last shown unasked."""
        marks = {*_marks(symptom), _FIX_UNDONE} if symptom else _read(self._shown / _name(record))
        if not marks:
            raise InvalidInputError(
                f"{record.short_id} has not been shown for a failure here. Give that failure too."
            )
        path = self._dismissed / _name(record) / digest(" ".join(sorted(marks)).encode())
        files.write_atomically(path, json.dumps(sorted(marks)).encode())

    def undo(self, record: Record) -> None:
        if not (paths := list((self._dismissed / _name(record)).glob("*"))):
            raise NotFoundError(f"{record.short_id} has not been dismissed for any failure.")
        for path in paths:
            path.unlink()

    def rules_out(self, hit: Hit, symptom: Symptom) -> bool:
        """Another failure in the log, or a fix that has since been undone, is news."""
        marks = _marks(symptom, hit)
        return any(marks <= _read(path) for path in (self._dismissed / _name(hit)).glob("*"))


def _marks(symptom: Symptom, hit: Hit | None = None) -> set[str]:
    """What stays the same when a failure repeats. They are hashes, as a log may hold secrets."""
    failures, tests = symptom.signature
    said = [*tests, *(f"{failure} {failure.frames[:1]}" for failure in failures)]
    words = " ".join(symptom._replace(is_output=True).messages)
    marks = said or [" ".join(re.findall(r"[^\W\d]+", words.casefold()))]
    is_undone = hit is not None and hit.because[0].kind == "fix-undone"
    return {digest(m.encode(errors="replace")) for m in marks} | (
        {_FIX_UNDONE} if is_undone else set()
    )


def _name(record: Record) -> str:
    return digest(record.id.encode(errors="replace"))


def _read(path: Path) -> set[str]:
    try:
        return set(json.loads(path.read_bytes()))
    except (OSError, TypeError, ValueError):
        return set()
