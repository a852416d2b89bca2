"""What people would use instead."""

import os
import re
import sqlite3
import subprocess
from collections import Counter
from pathlib import Path

from benchmarks.data import Report


def words(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"[^\W_]+", text.lower())))


class Fts5:
    """SQLite's full-text search, ranking the reports that have any of the words."""

    def __init__(self, path: Path, reports: list[Report]) -> None:
        self._database = sqlite3.connect(path)
        with self._database as database:
            database.execute("CREATE VIRTUAL TABLE r USING fts5(id UNINDEXED, title, description)")
            database.executemany("INSERT INTO r VALUES (:id, :title, :description)", reports)
            database.execute("INSERT INTO r (r) VALUES ('optimize')")

    def search(self, text: str) -> list[str]:
        query = " OR ".join(f'"{word}"' for word in words(text))
        rows = self._database.execute(
            "SELECT id FROM r WHERE r MATCH ? ORDER BY rank LIMIT 10", [query]
        )
        return [row[0] for row in rows]


def grep(store: Path, title: str) -> list[str]:
    """The files that have the most of the title's longer words."""
    patterns = [f"-e{word}" for word in words(title) if len(word) > 3] or [f"-e{title}"]
    command = ["grep", "-rioaF", *patterns, "."]
    done = subprocess.run(
        command, cwd=store / "cases", capture_output=True, env={**os.environ, "LC_ALL": "C"}
    )
    counts = Counter(line.split(b"/")[1].decode() for line in set(done.stdout.lower().splitlines()))
    return sorted(counts, key=lambda name: (-counts[name], name))[:10]
