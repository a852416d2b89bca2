"""Starts `zero`. A large store's files are checked meanwhile, since imports take as long."""

import atexit
import gc
import os
import sys
from itertools import pairwise

from zero_memory.system import stat_scan

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    # Start-up makes many objects and no garbage, and at exit there is no point in looking for any.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    if cases := _likely_cases(sys.argv):
        stat_scan.begin_early(cases, "final-classification.md", "project")

    try:
        from zero_memory.cli.main import main as run_command
    except KeyboardInterrupt:
        sys.exit("Aborted!")  # as click says it from here on

    run_command()


def _likely_cases(arguments: list[str]) -> str | None:
    """`store.locate` has the rule. This guess needs no import, and is unused if it is wrong."""
    named = dict(pairwise(arguments)).get("--store")
    named = named or os.environ.get("ZERO_MEMORY_DIR")
    try:
        folder = os.path.realpath(named or ".")
    except OSError:
        return None
    if named and os.path.isdir(cases := os.path.join(folder, "cases")):
        return cases
    while not os.path.isdir(cases := os.path.join(folder, "zero-memory", "cases")):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return cases
