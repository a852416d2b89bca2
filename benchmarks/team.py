"""The team index: its recall beside the local one, and its speed with many repositories."""

import os
import subprocess
import time
from functools import partial
from pathlib import Path
from statistics import median, quantiles

import psycopg

from benchmarks import quality
from benchmarks.data import Tracker, repeated, write_store
from benchmarks.postgres import running_server
from benchmarks.speed import SMALL, ZERO, sample, seconds
from benchmarks.tables import print_header, print_row
from zero_memory import Memory

REPOSITORIES = 100


def run(trackers: list[Tracker], scratch: Path) -> None:
    os.environ["ZERO_SEMANTIC"] = "0"
    with running_server("shared_buffers=1GB", "max_wal_size=4GB") as server:
        print_header("Team recall", *quality.COLUMNS)
        for tracker in trackers:
            os.environ["ZERO_TEAM_URL"] = server.new_database()
            _recall(tracker, scratch)
        os.environ["ZERO_TEAM_URL"] = url = server.new_database()
        _at_scale(trackers, scratch, url)


def _recall(tracker: Tracker, scratch: Path) -> None:
    with Memory.open(write_store(scratch / tracker.name / "zero-memory", tracker.corpus)) as memory:
        memory.team.publish()
        for method, team in (("local", False), ("team", True)):
            ranks = quality.ranks_of(
                tracker,
                lambda q, team=team: (
                    h.id for h in memory.recall(q["title"], q["description"], team=team)
                ),
            )
            print_row(tracker.name, method, *quality.figures(ranks))


def _at_scale(trackers: list[Tracker], scratch: Path, url: str) -> None:
    """One store is published under many names."""
    print_header(
        f"{REPOSITORIES * SMALL:,} records from {REPOSITORIES} repositories", "Measure", "Result"
    )
    store = write_store(scratch / "team" / "zero-memory", repeated(trackers, SMALL))
    queries = sample(trackers, 100)
    with Memory.open(store) as memory:
        memory.reindex()
        took = sum(
            seconds(partial(memory.team.publish, f"repository-{n}")) for n in range(REPOSITORIES)
        )
        print_row("Publish rate, one publisher", f"{REPOSITORIES * SMALL / took:.0f} records/s")
        print_row(
            "Publish with no change",
            f"{seconds(partial(memory.team.publish, 'repository-0')):.2f} s",
        )
        print_row(
            "State after a publisher is killed midway",
            "whole" if _survives_a_kill(store, url) else "DAMAGED",
        )
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("VACUUM ANALYZE")
        asks = {
            "Search of a title": lambda q: memory.search(q["title"], team=True),
            "Recall of a report": lambda q: memory.recall(q["title"], q["description"], team=True),
        }
        for name, ask in asks.items():
            times = [1000 * seconds(partial(ask, query)) for query in queries]
            print_row(
                f"{name}, median and 95th percentile",
                f"{median(times):.0f} ms, {quantiles(times, n=20)[-1]:.0f} ms",
            )


def _survives_a_kill(store: Path, url: str) -> bool:
    state = "SELECT (SELECT count(*) FROM observations), (SELECT sum(records) FROM zero_terms)"
    copying = "SELECT FROM pg_stat_progress_copy WHERE tuples_processed > 0"
    with psycopg.connect(url, autocommit=True) as connection:
        before = connection.execute(state).fetchall()
        with subprocess.Popen(
            [ZERO, "--store", store, "team", "publish", "--repository=killed"]
        ) as publisher:
            while publisher.poll() is None and not connection.execute(copying).fetchall():
                time.sleep(0.01)
            publisher.kill()
        return connection.execute(state).fetchall() == before
