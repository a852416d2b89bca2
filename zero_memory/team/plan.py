"""What a publish would change, by what this clone has seen. A stale one must undo nothing."""

import json
import os
import platform
import re
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from zero_memory import git
from zero_memory.errors import UnreadableError
from zero_memory.formats.record_file import parse_record
from zero_memory.git import repository
from zero_memory.index.postgres.rows import storable
from zero_memory.index.postgres.writer import Lineage
from zero_memory.model.record import Fields, Record, digest, is_commit_id
from zero_memory.store import history, locate
from zero_memory.store.store import RECORD_NAME, Store
from zero_memory.text import dates

_COMMITS_READ = 50


class Clone:
    def __init__(self, store: Store, project: str) -> None:
        self._store = store
        self._project = project
        self._root = locate.project_root(store.root)
        self._publisher = digest(platform.node().encode() + os.fsencode(store.root))
        self._has_commit = cache(self._is_ancestor)

    @cached_property
    def name(self) -> str:
        """The remote as host/path, whatever the protocol; without a remote, the project."""
        remote = repository.repository_name(self._root)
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
        # A revert or a restore brings back an old `updated`, but its commit is new.
        changed = max(_updated(record) if record else 0, self._commit_time if committed else 0)
        version = record.version if record else None
        return Lineage(version, changed, self._head, committed, self._publisher)

    def may_replace(self, record_id: str, record: Record | None, published: Lineage) -> bool:
        """Whether our state of a record came after the published one."""
        is_ours = published.publisher == self._publisher
        if (is_ours or published.committed) and self._has_commit(published.git_commit):
            return True
        # The commit may have been squashed, or lie outside a shallow clone. The files must tell.
        if published.version is None or self._changed(record_id, record) <= published.changed_at:
            return False
        versions = (self._version(record_id, text) for text in self._earlier_texts(record_id))
        return published.version in versions

    @cached_property
    def hidden(self) -> set[str]:
        """Records that a sparse checkout leaves out. They are not deleted."""
        if not self._head:
            return set()
        listed = git.names(self._root, "ls-files", "-t", "-z", "--", str(self._store.cases))
        return _ids(name for name in listed if name.startswith("S "))

    def _changed(self, record_id: str, record: Record | None) -> float:
        """An edit by hand leaves `updated` as it was, so its commit counts too."""
        if not self._head or record_id in self._uncommitted:
            return _updated(record) if record else time.time()
        committed = self._last_commit_time(str(self._store.cases / record_id))
        return max(committed, _updated(record) if record else 0)

    def _version(self, record_id: str, text: bytes) -> str | None:
        with suppress(UnreadableError):
            return self.as_published(parse_record(text, record_id).record).version
        return None

    def _earlier_texts(self, record_id: str) -> Iterator[bytes]:
        """From the record's own history, and then from git's."""
        with suppress(UnreadableError):
            for revision in history.revisions(self._store, record_id):
                yield self._store.read_bytes(record_id, revision.file)
        if not self._head:
            return
        path = (self._store.cases / record_id / RECORD_NAME).relative_to(self._root).as_posix()
        commits = git.run(self._root, "rev-list", f"-{_COMMITS_READ}", "HEAD", "--", path)
        with closing(git.Blobs(self._root)) as blobs:
            for commit in commits.split():
                yield blobs.read(f"{commit}:{path}") or b""

    @cached_property
    def _commit_time(self) -> float:
        """Git's times have no fraction, so the end of that second."""
        return self._last_commit_time() + 1

    def _last_commit_time(self, *paths: str) -> float:
        shown = git.run(
            self._root, "log", "-1", "--no-show-signature", "--format=%ct", "--", *paths
        )
        return float(shown or 0)

    @cached_property
    def _head(self) -> str:
        return git.head_commit(self._root)

    @cached_property
    def _uncommitted(self) -> set[str]:
        """Ignored files count too: no other clone has them."""
        cases = str(self._store.cases)
        others = git.names(self._root, "ls-files", "--others", "-z", "--", cases)
        return _ids([*git.changed_since(self._root, "HEAD", cases), *others])

    def _is_ancestor(self, commit: str) -> bool:
        if not commit:
            return True
        if not (self._head and is_commit_id(commit) and git.commit_named(self._root, commit)):
            return False
        return git.try_run(self._root, "merge-base", "--is-ancestor", commit, "HEAD") is not None


def _ids(paths: Iterable[str]) -> set[str]:
    return {path.split("/")[-2] for path in paths if path.endswith(f"/{RECORD_NAME}")}


def _updated(record: Record) -> float:
    updated = record.text("updated")
    return dates.parse(updated).timestamp() if dates.is_iso(updated) else record.timestamp


@dataclass
class Plan:
    repository: str
    added: list[Record] = field(default_factory=list)
    updated: list[Record] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    unchanged: list[Record] = field(default_factory=list)
    behind: int = 0
    """Records whose published state this clone has not seen. They stay as they are."""
    lineage: dict[str, Lineage] = field(default_factory=dict)

    def to_json(self) -> Fields:
        sizes = {
            key: len(getattr(self, key)) for key in ("added", "updated", "deleted", "unchanged")
        }
        return {"repository": self.repository, **sizes, "behind": self.behind}


def make_plan(
    repository: str,
    clone: Clone,
    local: Mapping[str, Record],
    unreadable: Collection[str],
    published: Mapping[str, Lineage],
    indexed: Collection[str],
    force: bool = False,
) -> Plan:
    """`indexed` are the published records that need no new analysis."""
    plan = Plan(repository)
    out_of_sight = {*unreadable} | (clone.hidden - local.keys())
    for record_id in sorted((local.keys() | published.keys()) - out_of_sight):
        record, theirs = local.get(record_id), published.get(record_id)
        ours = clone.lineage(record_id, record)
        if theirs and theirs.version == ours.version:
            if record:
                (plan.unchanged if record_id in indexed else plan.updated).append(record)
            # Now that it is committed, every clone with that commit may change it.
            is_confirmed = ours.committed and not theirs.committed
            if force or (is_confirmed and (record or clone.may_replace(record_id, None, theirs))):
                plan.lineage[record_id] = ours
        elif theirs and not (force or clone.may_replace(record_id, record, theirs)):
            plan.behind += 1
        else:
            plan.lineage[record_id] = ours
            if record is None:
                plan.deleted.append(record_id)
            else:
                (plan.updated if theirs and theirs.version else plan.added).append(record)
    return plan
