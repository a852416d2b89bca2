"""What the commands that go through a whole store cost, in processor time and memory."""

import csv
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.data import Report, Tracker, repeated, write_store
from benchmarks.speed import LARGE, SMALL, ZERO
from benchmarks.tables import print_header, print_row

# A child's peak starts at its parent's size, so a small parent must measure it.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
unit = 2**20 if sys.platform == "darwin" else 2**10
print(used.ru_utime + used.ru_stime, used.ru_maxrss / unit)
"""


def run(trackers: list[Tracker], scratch: Path) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["ZERO_SEMANTIC"] = "0"
    reports = repeated(trackers, LARGE)
    large = write_store(scratch / "large" / "zero-memory", reports)
    small = write_store(scratch / "small" / "zero-memory", reports[:SMALL])
    source = _tracker_export(scratch / "issues.csv", reports)
    print_header(f"{LARGE:,} records", "Command", "Processor time", "Peak of its largest process")
    _measure("First search, which builds the index", large, "mem", "search", "timeout")
    _measure("Export", large, "export")
    _measure(f"Export of {SMALL:,} records", small, "export")
    _measure("mem list", large, "mem", "list")
    _measure("verify, with nothing to run", large, "verify")
    _measure("Import of a CSV file", scratch / "imported", "import", str(source))


def _measure(name: str, store: Path, *arguments: str) -> None:
    command = [sys.executable, "-c", _MEASURE, ZERO, "--store", str(store), *arguments]
    seconds, mib = map(float, subprocess.check_output(command).split())
    print_row(name, f"{seconds:.1f} s", f"{mib:.0f} MiB")


def _tracker_export(path: Path, reports: list[Report]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(
            ["Issue key", "Summary", "Description", "Issue Type", "Resolution", "Resolved"]
        )
        rows.writerows(
            [f"BUG-{n}", report["title"], report["description"], "Bug", "Fixed", "2024-03-14 09:30"]
            for n, report in enumerate(reports, 1)
        )
    return path
