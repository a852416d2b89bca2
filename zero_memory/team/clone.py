"""This clone of a store: its name in the team index, and what it has seen of other clones' work."""

import json
import os
import platform
import re
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property

from zero_memory.errors import UnreadableError
from zero_memory.index.postgres.rows import storable
from zero_memory.index.postgres.writer import Lineage
from zero_memory.model import dates
from zero_memory.model.record import Record, digest
from zero_memory.store import code, git, history, locate
from zero_memory.store.store import RECORD_NAME, Store


class Clone:
    def __init__(self, store: Store, project: str) -> None:
        self._store = store
        self._project = project
        self._root = locate.project_root(store.root)
        self._publisher = digest(platform.node().encode() + os.fsencode(store.root))
        self._has_commit = cache(self._is_behind_us)

    @cached_property
    def name(self) -> str:
        """The remote as host/path, whatever the protocol; without a remote, the project."""
        remote = locate.repository_name(self._root)
        if remote.startswith(("~", "…")):
            return self._project
        name = re.sub(r"^[\w+.-]+://|^[^/]*@|:\d+(?=/)|\.git/?$|/$", "", remote).replace(":", "/")
        folder = self._store.root.parent.relative_to(self._root).as_posix()
        return name.lower() if folder == "." else f"{name.lower()}/{folder}"

    def as_published(self, record: Record) -> Record:
        """With a version that does not depend on the line ends of this checkout."""
        fields = {"project": self._project} | record.fields | {"id": storable(record.id)}
        version = digest(json.dumps([fields, record.content], sort_keys=True).encode())
        return replace(record, fields=fields, version=version)

    def lineage(self, record_id: str, record: Record | None) -> Lineage:
        """For this clone's state of a record. None stands for its deletion."""
        committed = bool(self._head) and record_id not in self._uncommitted
        changed = changed_at(record) if record else dates.parse(dates.now()).timestamp()
        return Lineage(
            record.version if record else None, changed, self._head, committed, self._publisher
        )

    def has_seen(self, record_id: str, published: Lineage) -> bool:
        """Whether our state of a record came after the published one, and may replace it."""
        is_ours = published.publisher == self._publisher
        if (is_ours or published.committed) and self._has_commit(published.git_commit):
            return True
        with suppress(UnreadableError):
            earlier = (
                self._store.read(record_id, r.file).record
                for r in history.revisions(self._store, record_id)
            )
            return any(self.as_published(record).version == published.version for record in earlier)
        return False

    @cached_property
    def _head(self) -> str:
        return git.head_commit(self._root)

    @cached_property
    def _uncommitted(self) -> set[str]:
        """Ignored files count too: no other clone has them."""
        cases = str(self._store.cases)
        others = git.ask_git(self._root, "ls-files", "--others", "-z", "--", cases) or ""
        names = [*git.changed_since(self._root, "HEAD", cases), *others.split("\0")]
        return {name.split("/")[-2] for name in names if name.endswith(f"/{RECORD_NAME}")}

    def _is_behind_us(self, commit: str) -> bool:
        if not commit:
            return True
        question = ("merge-base", "--is-ancestor", commit, "HEAD")
        return code.is_commit_id(commit) and git.ask_git(self._root, *question) is not None


def changed_at(record: Record) -> float:
    updated = record.text("updated")
    return dates.parse(updated).timestamp() if dates.is_iso(updated) else record.timestamp
