"""The cache of fixes: which there are, under which keys, and what was worked out about them.

All of it is derived from git and the store. It holds no text of a record.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

# Part of the file's name. Raise it when recognition, keys, tokens, edits or terms change.
VERSION = 5

_SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS commits (hash TEXT PRIMARY KEY, visible, unread) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS unread_commits ON commits (visible) WHERE unread;
CREATE TABLE IF NOT EXISTS reverts (target TEXT, hash TEXT, PRIMARY KEY (target, hash));
CREATE TABLE IF NOT EXISTS fixes
    (number INTEGER PRIMARY KEY, name TEXT UNIQUE, is_case, visible, seconds, is_guarded);
CREATE INDEX IF NOT EXISTS cases ON fixes (name) WHERE is_case;
CREATE TABLE IF NOT EXISTS details (fix INTEGER PRIMARY KEY, data);
CREATE TABLE IF NOT EXISTS files (number INTEGER PRIMARY KEY, fix INTEGER, name, keys);
CREATE INDEX IF NOT EXISTS files_by_name ON files (name);
CREATE TABLE IF NOT EXISTS keys (key INTEGER, file INTEGER, PRIMARY KEY (key, file)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS terms
    (term TEXT, fix INTEGER, weight, PRIMARY KEY (term, fix)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value);
PRAGMA user_version = 1;
COMMIT;
"""
_TIMEOUT_SECONDS = 20
# A fix was made in another file. So much of it must be here before it is worth reading.
_SHARE_FROM_ELSEWHERE = 0.25


class CacheEntry(NamedTuple):
    """One fix, ready to be filed."""

    name: str
    """A commit's hash, or the version of a case."""
    seconds: int
    data: Any
    keys: Mapping[str, Collection[int]]
    """By the path of each file that it changed."""
    terms: Mapping[str, float] = {}


class CacheHit(NamedTuple):
    name: str
    is_case: bool
    seconds: int


class FixCache:
    """For one thread."""

    def __init__(self, folder: Path, language: str) -> None:
        self.path = folder / f"fixes-{VERSION}-{language}.sqlite"
        self._connection = sqlite3.connect(self.path, _TIMEOUT_SECONDS, isolation_level=None)
        try:
            self._connection.executescript("PRAGMA synchronous = 1; PRAGMA cache_size = -64000")
            if not self.value("PRAGMA user_version"):
                with suppress(sqlite3.OperationalError):  # another process is doing the same
                    self._connection.execute("PRAGMA journal_mode = WAL")
                self._connection.executescript(_SCHEMA)
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    @staticmethod
    def drop(folder: Path) -> None:
        for file in folder.glob("fixes-*.sqlite*"):
            with suppress(OSError):
                file.unlink()

    def rows(self, query: str, *values: object) -> list[Any]:
        """A list among the values is passed as JSON, to be read with `json_each`."""
        given = [json.dumps(value) if isinstance(value, list) else value for value in values]
        return self._connection.execute(query, given).fetchall()

    def value(self, query: str, *values: object) -> Any:
        return next((row[0] for row in self.rows(query, *values)), None)

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    def note(self, name: str) -> Any:
        return json.loads(self.value("SELECT value FROM notes WHERE name = ?", name) or "null")

    def write_note(self, name: str, value: object) -> None:
        self.rows("REPLACE INTO notes VALUES (?, ?)", name, json.dumps(value))

    def keep_note(self, name: str, value: object) -> None:
        """If it cannot be written, it is only worked out again."""
        with suppress(sqlite3.OperationalError):
            self.write_note(name, value)

    def forget_history(self, name: str, value: object) -> None:
        """Empty the cache but for this note, unless another process has just done so."""
        with self.writing():
            if self.note(name) != value:
                for table in (
                    "commits",
                    "reverts",
                    "fixes",
                    "details",
                    "files",
                    "keys",
                    "terms",
                    "notes",
                ):
                    self.rows(f"DELETE FROM {table}")
                self.write_note(name, value)

    def add(self, entries: Iterable[CacheEntry], *, are_cases: bool = False) -> None:
        run = self._connection.execute
        keys: list[tuple[int, int | None]] = []
        terms: list[tuple[str, int | None, float]] = []
        for name, seconds, data, filed_under, weights in entries:
            added = run(
                "INSERT OR IGNORE INTO fixes VALUES (NULL, ?1, ?2, "
                "coalesce((SELECT visible FROM commits WHERE hash = ?1), 0), ?3, ?4)",
                (name, are_cases, seconds, bool(filed_under)),
            )
            if not added.rowcount:
                continue
            fix = added.lastrowid
            run("INSERT INTO details VALUES (?, ?)", (fix, json.dumps(data)))
            terms += [(term, fix, weight) for term, weight in weights.items()]
            for path, own in filed_under.items():
                row = (fix, file_name(path), len(own))
                file = run("INSERT INTO files VALUES (NULL, ?, ?, ?)", row).lastrowid
                keys += [(key, file) for key in own]
        self._connection.executemany("INSERT INTO keys VALUES (?, ?)", sorted(keys))
        self._connection.executemany("INSERT INTO terms VALUES (?, ?, ?)", sorted(terms))

    def details(self, name: str) -> Any:
        query = "SELECT data FROM details JOIN fixes ON fix = number WHERE name = ?"
        return json.loads(self.value(query, name) or "null")

    def with_keys(
        self, keys: Collection[int], paths: Iterable[str], *, least: int = 2
    ) -> list[CacheHit]:
        """Newest first. A few keys are enough in a file of the same name as one of `paths`."""
        rows = self.rows(
            "SELECT DISTINCT fixes.name, is_case, seconds FROM "
            "(SELECT file, count(*) AS shared FROM keys "
            " WHERE key IN (SELECT value FROM json_each(?1)) GROUP BY file) "
            "JOIN files ON files.number = file JOIN fixes ON fixes.number = fix "
            "WHERE shared >= min(?2, keys) "
            "AND (shared >= keys * ?3 OR files.name IN (SELECT value FROM json_each(?4))) "
            "ORDER BY seconds DESC, fixes.name",
            list(keys),
            least,
            _SHARE_FROM_ELSEWHERE,
            [file_name(path) for path in paths],
        )
        return list(map(CacheHit._make, rows))

    def in_file(self, path: str) -> list[CacheHit]:
        """Newest first, also from files of this name in other folders, which may have moved."""
        rows = self.rows(
            "SELECT DISTINCT fixes.name, is_case, seconds FROM files "
            "JOIN fixes ON fixes.number = fix WHERE files.name = ? "
            "ORDER BY seconds DESC, fixes.name",
            file_name(path),
        )
        return list(map(CacheHit._make, rows))


def file_name(path: str) -> str:
    """As text that SQLite can hold, which a name that is not UTF-8 is not."""
    return path.rpartition("/")[2].encode(errors="replace").decode()
