import logging
import os
import platform
import sqlite3
import tempfile
from pathlib import Path

import click

from benchmarks import (
    commands,
    context,
    duplicates,
    load,
    plot,
    quality,
    recurrence,
    redaction,
    scaling,
    speed,
    team,
)
from benchmarks.data import Tracker, load_trackers

PLOT = Path("dist/recall.png")


def _quality(trackers: list[Tracker], scratch: Path) -> None:
    plot.draw(quality.run(trackers, scratch), PLOT)
    print(f"\nThe plot is in {PLOT}.")


PARTS = {
    "quality": _quality,
    "recurrence": recurrence.run,
    "context": context.run,
    "duplicates": duplicates.run,
    "speed": speed.run,
    "commands": commands.run,
    "huge": speed.run_huge,
    "load": load.run,
    "team": team.run,
    "redaction": redaction.run,
    "scaling": scaling.run,
}
USUAL_PARTS = ("quality", "recurrence", "context", "speed", "commands", "huge")


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(data: Path, parts: tuple[str, ...]) -> None:
    """Measure zero-memory on the bug reports in DATA."""
    logging.getLogger("zero_memory").setLevel(logging.ERROR)
    trackers = load_trackers(data)
    versions = f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    print(f"{os.cpu_count()} cores, {platform.machine()}, {versions}")
    with tempfile.TemporaryDirectory() as folder:
        # Models stay in the user's cache. Indexes and personal records do not.
        os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
        for kind in ("CACHE", "DATA", "CONFIG"):
            os.environ[f"XDG_{kind}_HOME"] = str(Path(folder, kind.lower()))
        for part in parts or USUAL_PARTS:
            PARTS[part](trackers, Path(folder))


main()
