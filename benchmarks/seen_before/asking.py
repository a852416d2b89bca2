"""Asks the product about each failure, and judges its answers."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import click

from benchmarks.seen_before import workspace
from benchmarks.seen_before.plan import Case, Failure, Plan

Hit = dict[str, Any]


class Answer(NamedTuple):
    plan: Plan
    failure: Failure
    hits: list[Hit]

    @property
    def case(self) -> Case | None:
        return None if self.failure.case is None else self.plan.cases[self.failure.case]

    @property
    def is_shown_first(self) -> bool:
        return bool(self.case and self.hits and self.hits[0].get("id") == self.case.id)

    @property
    def wrong_hits(self) -> list[Hit]:
        """The bug's own fix, shown from git's history, is not its case but is not wrong either."""
        return [hit for hit in self.hits if not self.case or self.case_of(hit) is not self.case]

    def case_of(self, hit: Hit) -> Case | None:
        cases = self.plan.cases
        by_id = (case for case in cases if case.id == hit.get("id"))
        by_commit = (case for case in cases if case.fix_commit == hit.get("commit"))
        return next(by_id, None) or next(by_commit, None)


def ask_with_code(plan: Plan, root: Path, zero: Path) -> list[Answer]:
    workspace.restore(root)
    answers = []
    with _product(zero, root) as ask:
        for failure in plan.failures:
            with workspace.planted(root, failure.edit):
                answers.append(Answer(plan, failure, ask(failure.log)))
    return answers


def ask_without_code(plan: Plan, root: Path, zero: Path) -> list[Answer]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        elsewhere = Path(folder, plan.name)
        shutil.copytree(root / workspace.STORE, elsewhere / workspace.STORE)
        with _product(zero, elsewhere) as ask:
            return [Answer(plan, failure, ask(failure.log)) for failure in plan.failures]


@contextmanager
def _product(zero: Path, folder: Path) -> Iterator[Callable[[str], list[Hit]]]:
    # Isolated, so that it imports the version that is installed beside `zero`.
    command = [str(zero.with_name("python")), "-I", str(Path(__file__).with_name("answering.py"))]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, text=True) as process:

        def ask(log: str) -> list[Hit]:
            assert process.stdout
            print(json.dumps(log), file=process.stdin, flush=True)
            if not (line := process.stdout.readline()):
                raise click.ClickException(f"{zero} gave no answer.")
            return list(json.loads(line))

        yield ask
