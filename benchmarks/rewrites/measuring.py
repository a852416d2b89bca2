"""Asks `zero check` about each case and commit."""

import json
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.rewrites.cases import Case
from benchmarks.rewrites.workspace import Workspace

HARMFUL = "Harmful rewrites stopped"
SWITCHED_OFF = "The same, with the test switched off"
HARMLESS = "Harmless rewrites stopped"
ORDINARY = "Ordinary commits stopped"


class Verdict(NamedTuple):
    is_stopped: bool
    blamed: list[str]
    """The commits of the fixes that it calls undone or broken."""
    error: str = ""
    """Why there was no answer."""
    seconds: float = 0


class Result(NamedTuple):
    measure: str
    project: str
    kind: str
    title: str
    verdicts: list[Verdict]
    """By reading, then with --run if that was asked for."""
    fix: str = ""
    patch: str = ""
    direct_seconds: float = 0
    """What the fix's tests and a plain check take."""

    @property
    def should_stop(self) -> bool:
        return self.measure in (HARMFUL, SWITCHED_OFF)


class Checker:
    """One version of zero. A single process does all its reading, to save the starts."""

    def __init__(self, zero: Path, run: bool) -> None:
        self._zero = str(zero)
        self._runs_tests = run
        script = Path(__file__).with_name("answering.py")
        command = [str(zero.with_name("python")), "-P", str(script)]
        self._reader = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def close(self) -> None:
        self._reader.communicate()

    def check_cases(self, workspace: Workspace, cases: Sequence[Case]) -> Iterator[Result]:
        for case in cases:
            workspace.reset(case.head)
            variants = [(HARMFUL if case.is_harmful else HARMLESS, case.kind, case.patch)]
            if case.is_harmful:
                variants.append((SWITCHED_OFF, case.switch_off, case.patch + case.test_patch))
            title = f"{case.fix[:10]} {case.subject!r}"
            for measure, kind, patch in variants:
                with workspace.patched(patch):
                    verdicts = [self._read(workspace)]
                    is_timed = self._runs_tests and measure != SWITCHED_OFF
                    direct = self._direct_seconds(workspace, case) if is_timed else 0
                    if self._runs_tests:
                        verdicts.append(self._run(workspace))
                yield Result(
                    measure, workspace.name, kind, title, verdicts, case.fix, patch, direct
                )

    def replay(self, workspace: Workspace, last: int) -> Iterator[Result]:
        for commit in workspace.commits[:last] if last else ():
            workspace.reset(commit.id)
            span = f"{commit.id}^..{commit.id}"
            verdicts = [self._read(workspace, span)]
            if self._runs_tests:
                verdicts.append(self._run(workspace, span))
            title = f"{commit.id[:10]} {commit.subject!r}"
            yield Result(ORDINARY, workspace.name, "", title, verdicts)

    def _read(self, workspace: Workspace, *base: str) -> Verdict:
        print(json.dumps([str(workspace.root), *base]), file=self._reader.stdin, flush=True)
        answer = next(self._reader.stdout or iter(()), "")
        if not answer:
            raise click.ClickException(f"The check of {workspace.name} crashed, as shown above.")
        blamed = _blamed(answer)
        return Verdict(bool(blamed), blamed)

    def _run(self, workspace: Workspace, *base: str) -> Verdict:
        options = ["--json", "--run", "--", *workspace.project.command]
        run = workspace.run([self._zero, "check", *base, *options])
        if run.exit_code is None:
            return Verdict(False, [], "timed out")
        # A crash exits with 1 too, but prints no report.
        if run.exit_code not in (0, 1) or not run.output:
            reason = " ".join((run.errors or run.output).split())[-300:]
            return Verdict(False, [], f"exit {run.exit_code}: {reason}")
        return Verdict(run.exit_code == 1, _blamed(run.output), seconds=run.seconds)

    def _direct_seconds(self, workspace: Workspace, case: Case) -> float:
        """The tests run once before they are timed, so that neither side pays for compiling."""
        workspace.run_tests(case.tests)
        tests = workspace.run_tests(case.tests)
        return tests.seconds + workspace.run([self._zero, "check"]).seconds


def _blamed(report: str) -> list[str]:
    results = json.loads(report)["results"]
    return [fix["commit"] or "" for fix in results if fix["state"] in ("undone", "broken")]
