"""Engram's observations, from its JSON export or the gzipped chunks of its sync folder."""

import gzip
import io
import zlib
from pathlib import Path
from typing import Any

from zero_memory.errors import UnreadableError
from zero_memory.limits import MIB
from zero_memory.model.record import Fields, digest
from zero_memory.model.results import Problem
from zero_memory.model.vocabulary import PERSONAL, PROJECT, TYPE, nearest_type, topic_key
from zero_memory.records.sources import Sourced
from zero_memory.system.files import read_bytes
from zero_memory.text import dates, markdown
from zero_memory.text.encoding import decode
from zero_memory.transfer.incoming import Batch, ReadOptions
from zero_memory.transfer.rows import Row, parse_json, read_rows

CHUNK_BYTES = 64 * MIB
MANIFEST = "manifest.json"
_SUFFIX = ".jsonl.gz"
_RESTORE = "Restore it from git, or import the output of `engram export`."
_TITLE_WIDTH = 120


def is_engram(parsed: Any) -> bool:
    return isinstance(parsed, dict) and any(k in Row(parsed) for k in ("observations", "mutations"))


def read_export(parsed: Any, options: ReadOptions) -> Batch:
    observations = Observations(options)
    observations.add(parsed)
    return observations.finish()


class Observations:
    """Collects the latest state of each observation, since one can recur in several chunks."""

    def __init__(self, options: ReadOptions) -> None:
        self.batch = Batch()
        self._label = options.label or "engram"
        self._latest: dict[str, Sourced] = {}
        self._deleted: set[str] = set()

    def add(self, parsed: Any, path: str = "") -> None:
        remedy = "Make the file with `engram export` or `engram sync`."
        if not is_engram(parsed):
            raise UnreadableError("the JSON has no `observations`", remedy)
        try:
            observations, mutations, prompts, sessions = map(
                Row(parsed).items, ("observations", "mutations", "prompts", "sessions")
            )
        except ValueError as error:
            raise UnreadableError(str(error), remedy) from None
        self.batch.skipped.update(["raw prompt"] * len(prompts) + ["session entry"] * len(sessions))
        read_rows(observations, "observation", self._observe, self.batch, path)
        read_rows(mutations, "mutation", self._mutate, self.batch, path)

    def finish(self) -> Batch:
        self.batch.skipped.update(["deleted in Engram"] * len(self._deleted))
        kept = (item for source, item in self._latest.items() if source not in self._deleted)
        # Of several rows with one topic, the first is imported.
        self.batch.items += sorted(kept, key=_age, reverse=True)
        return self.batch

    def _observe(self, row: Row, key: str = "") -> None:
        source = f"{self._label}:{key or row.text('sync_id') or _portable_id(row)}"
        if row.text("deleted_at"):
            self._deleted.add(source)
            return
        item = _record(row, source)
        if source not in self._latest or _age(item) >= _age(self._latest[source]):
            self._latest[source] = item

    def _mutate(self, mutation: Row) -> None:
        if mutation.required("entity") != "observation":
            return
        key = mutation.required("entity_key")
        if mutation.text("op") == "delete":
            self._deleted.add(f"{self._label}:{key}")
            return
        try:
            self._observe(Row(parse_json(mutation.required("payload"))), key)
        except UnreadableError as error:
            raise ValueError(f"`payload` is {error.cause}") from None


def _portable_id(row: Row) -> str:
    """The integer id is local to one database, so add what an edit leaves alone."""
    created = row.date("created_at")[:19] or row.text("title")
    origin = "\0".join((row.text("session_id"), created))
    return f"{row.required('id')}-{digest(origin.encode(errors='replace'))}"


def _record(row: Row, source: str) -> Sourced:
    content, kind = row.text("content"), row.word("type")
    title = markdown.one_line(row.text("title")) or markdown.one_line(content, _TITLE_WIDTH)
    if not title:
        raise ValueError("it has no `title` and no `content`")
    created = row.date("created_at")
    updated = row.date("updated_at") or created
    fields: Fields = {
        "title": title,
        "type": TYPE.find(kind) or nearest_type(kind),
        "topic_key": topic_key(row.text("topic_key")),
        "session_id": row.text("session_id"),
        "tags": [kind] if kind and not TYPE.find(kind) else [],
        "status": "superseded" if row.text("superseded_by_sync_id") else "",
        "source": source,
        "created": created,
        "updated": updated,
        "source_updated": updated,
    }
    if project := row.text("project"):
        fields["project"] = project
    # A scope that we do not know is safer unshared.
    return Sourced(fields, content, PROJECT if row.word("scope") in ("", PROJECT) else PERSONAL)


def _age(item: Sourced) -> float:
    return dates.parse(item.fields["updated"]).timestamp() if item.fields["updated"] else 0.0


def find_sync_folder(path: Path) -> Path | None:
    for folder in (path, path / ".engram", *([path.parent] if path.name == "chunks" else [])):
        has_manifest = (folder / MANIFEST).is_file()
        if any(folder.glob(f"chunks/*{_SUFFIX}")) or (has_manifest and folder.name == ".engram"):
            return folder
    return None


def read_sync_folder(folder: Path, options: ReadOptions) -> Batch:
    observations = Observations(options)
    problems = observations.batch.problems
    present = {path.name: path for path in sorted(folder.glob(f"chunks/*{_SUFFIX}"))}
    # A merge can drop a chunk from the manifest, so those that it does not list are read too.
    for name in dict.fromkeys([*_listed(folder / MANIFEST, problems), *present]):
        path = present.get(name)
        try:
            if path is None:
                raise UnreadableError(f"the chunk {name} is missing", _RESTORE)
            text = decode(unzip(read_bytes(path, CHUNK_BYTES)))
            observations.add(parse_json(text), str(path))
        except UnreadableError as error:
            problems.append(Problem.of(error.at(path or folder / MANIFEST)))
    return observations.finish()


def unzip(data: bytes) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            expanded = file.read(CHUNK_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise UnreadableError("it is not a whole gzip file", _RESTORE) from None
    if len(expanded) > CHUNK_BYTES:
        raise UnreadableError(
            f"it expands past the limit of {CHUNK_BYTES // MIB} MiB",
            "Import the uncompressed output of `engram export`.",
        )
    return expanded


def _listed(manifest: Path, problems: list[Problem]) -> list[str]:
    try:
        chunks = Row(parse_json(decode(read_bytes(manifest, CHUNK_BYTES)))).items("chunks")
        return [Row(chunk).required("id") + _SUFFIX for chunk in chunks]
    except FileNotFoundError:
        return []
    except (UnreadableError, ValueError) as error:
        cause = error.cause if isinstance(error, UnreadableError) else str(error)
        remedy = "The chunks were read without it; restore it from git."
        problems.append(Problem("unreadable", cause, remedy, str(manifest)))
        return []
