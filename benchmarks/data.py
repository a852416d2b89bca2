"""The bug reports, and stores made from them."""

import json
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

from zero_memory.formats import document
from zero_memory.store.store import RECORD_NAME

Report = dict[str, Any]


class Tracker(NamedTuple):
    name: str
    corpus: list[Report]
    queries: list[Report]

    @property
    def duplicates(self) -> list[Report]:
        return [query for query in self.queries if query["relevant"]]


def load_trackers(folder: Path) -> list[Tracker]:
    """Every pair of NAME-corpus.jsonl and NAME-queries.jsonl."""
    names = sorted(p.name.removesuffix("-corpus.jsonl") for p in folder.glob("*-corpus.jsonl"))
    if not names:
        raise SystemExit(f"{folder} has no NAME-corpus.jsonl. See docs/benchmarks.md.")
    return [
        Tracker(n, *(_lines(folder / f"{n}-{k}.jsonl") for k in ("corpus", "queries")))
        for n in names
    ]


def repeated(trackers: list[Tracker], size: int) -> list[Report]:
    """All reports, evenly mixed, as often as it takes. Each copy has a word of its own."""
    reports = [report for tracker in trackers for report in tracker.corpus]
    reports.sort(key=lambda report: report["id"][::-1])
    return [
        report | {"id": f"r{number}", "description": f"{report['description']}\n\nref{number}"}
        for number, report in enumerate(islice(cycle(reports), size))
    ]


def write_store(root: Path, reports: list[Report]) -> Path:
    for report in reports:
        path = root / "cases" / report["id"] / RECORD_NAME
        path.parent.mkdir(parents=True, exist_ok=True)
        fields = {"id": report["id"], "title": report["title"], "type": "case"}
        path.write_bytes(document.render(fields, report["description"]))
    return root


def _lines(path: Path) -> list[Report]:
    with path.open(encoding="utf-8") as file:
        return list(map(json.loads, file))
