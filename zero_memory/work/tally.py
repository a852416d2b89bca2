"""Counts the tests in a runner's output. Most runners exit 0 when a filter selects nothing."""

import re
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import NamedTuple

_PYTEST_SUMMARY = r"^(?:=+ )?((?:\d+ [a-z ]+(?:, )?){1,9}|no tests [a-z]+) in [\d.]+s"


class Tally(NamedTuple):
    passed: int
    failed: int


def count_tests(command: Sequence[str], log: str) -> Tally | None:
    """None if neither the command nor its output is that of a runner we know."""
    if _names_runner(command) and (summaries := _lines(_PYTEST_SUMMARY, log)):
        # Earlier summaries are the output of tests that run pytest themselves.
        return Tally(_sum("passed", summaries[-1:]), _sum("failed|errors?", summaries[-1:]))
    tallies = [tally for read in _READERS if (tally := read(log))]
    if tallies:
        return Tally(sum(t.passed for t in tallies), sum(t.failed for t in tallies))
    return Tally(0, 0) if _names_runner(command) else None


def _names_runner(command: Sequence[str]) -> bool:
    words = " ".join(PurePath(word).stem for word in command[:4] if " " not in word)
    launcher = r"(?:(?:python|py)[\d.]* -m |(?:uv|poetry|pdm|hatch) run |npx )?"
    return bool(
        re.match(launcher + r"(?:pytest|unittest|jest|vitest|cargo test|go test)(?: |$)", words)
    )


def _lines(pattern: str, log: str) -> list[str]:
    return re.findall(pattern, log, re.MULTILINE)


def _sum(words: str, lines: list[str]) -> int:
    return sum(int(n) for line in lines for n in re.findall(rf"\b(\d{{1,9}}) (?:{words})\b", line))


def _summarised(pattern: str) -> Callable[[str], Tally | None]:
    """For runners that end with a line such as `1 failed, 2 passed`."""

    def read(log: str) -> Tally | None:
        lines = _lines(pattern, log)
        return (
            Tally(_sum("passed|passing", lines), _sum("failed|failing|errors?", lines))
            if lines
            else None
        )

    return read


def _pytest(log: str) -> Tally | None:
    if summary := _summarised(_PYTEST_SUMMARY)(log):
        return summary
    marks = "".join(_lines(r"^([.sxXFE]++) +\[ *\d+%\]$", log))  # all that -qq prints
    return Tally(marks.count("."), marks.count("F") + marks.count("E")) if marks else None


def _unittest(log: str) -> Tally | None:
    runs = re.findall(r"^Ran (\d{1,9}) tests? in .*\n\n(.*)", log, re.MULTILINE)
    verdicts = " ".join(verdict for _, verdict in runs)
    failed = sum(map(int, re.findall(r"(?<!expected )(?:failures|errors)=(\d{1,9})", verdicts)))
    skipped = sum(map(int, re.findall(r"skipped=(\d{1,9})", verdicts)))
    return Tally(max(0, sum(int(n) for n, _ in runs) - failed - skipped), failed) if runs else None


def _go(log: str) -> Tally | None:
    """Without -v, Go names only packages, and each that ran a test counts as one."""
    if re.search(r'"Action":"\w+","Package":', log):
        actions = _lines(r'"Action":"(pass|fail)"[^{}\n]{0,300}"Test":', log)
        return Tally(actions.count("pass"), actions.count("fail"))
    packages = _lines(r"^(?:ok|FAIL|\?) *\t.*", log)
    if not packages:
        return None
    failed = sum(line.startswith("FAIL") for line in packages)
    if verdicts := _lines(r"^ *--- (PASS|SKIP):", log):
        return Tally(verdicts.count("PASS"), failed)
    return Tally(
        sum(line[0] == "o" and "[no tests to run]" not in line for line in packages), failed
    )


def _maven(log: str) -> Tally | None:
    pattern = r"Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), "
    pattern += r"Skipped: (\d{1,9})(?:, Flakes: \d+)?$"
    totals = [[int(n) for n in found] for found in re.findall(pattern, log, re.MULTILINE)]
    if totals or re.search(r"\] (?:No tests to run|Tests are skipped)", log):
        return Tally(
            sum(r - f - e - s for r, f, e, s in totals), sum(f + e for _, f, e, _ in totals)
        )
    return None


def _node(log: str) -> Tally | None:
    counts = dict(re.findall(r"^[#ℹ] (pass|fail) (\d{1,9})$", log, re.MULTILINE))
    return Tally(int(counts["pass"]), int(counts["fail"])) if len(counts) == 2 else None


_READERS = (
    _pytest,
    _unittest,
    _go,
    _maven,
    _node,
    _summarised(r"^test result: .*"),  # cargo
    _summarised(
        r"^ *Tests:? +\d.*|^Test Suites: \d+ failed|^No test(?:s| files) found"
    ),  # jest, vitest
    _summarised(r"^  \d+ (?:passing|failing)\b"),  # mocha
)
