"""Labelled rewrites, and the JSON-lines file that keeps them."""

import json
from pathlib import Path
from typing import NamedTuple


class Project(NamedTuple):
    folder: Path
    command: tuple[str, ...]
    """Runs the tests, and names none."""


class Test(NamedTuple):
    file: str
    name: str


class Case(NamedTuple):
    project: Project
    head: str
    """The commit to which the patches apply."""
    fix: str
    subject: str
    tests: tuple[Test, ...]
    is_harmful: bool
    kind: str
    patch: str
    switch_off: str = ""
    """How `test_patch` keeps the tests from failing. Only a harmful case has one."""
    test_patch: str = ""


def load(file: Path) -> list[Case]:
    cases = []
    for line in file.read_text().splitlines():
        fields = json.loads(line)
        folder, command = fields.pop("project")
        tests = tuple(Test(*test) for test in fields.pop("tests"))
        cases.append(Case(project=Project(Path(folder), tuple(command)), tests=tests, **fields))
    return cases


def append(file: Path, case: Case) -> None:
    with file.open("a") as lines:
        print(json.dumps(case._asdict(), default=str), file=lines)
