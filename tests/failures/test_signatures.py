"""The same crash has the same signature, wherever and whenever it happened."""

import pytest
from crashes import LOGS
from helpers import run, titles

from zero_memory.failures.reading import read_signature
from zero_memory.model.signature import Signature
from zero_memory.text.encoding import LogBuffer


def in_a_long_log(text):
    noise = [f"INFO request {n} served in {n % 90} ms" for n in range(2500)]
    lines = [*noise, *text.splitlines(), *noise]
    return "\n".join(
        f"2026-05-01T10:00:{n % 60:02}.5Z \x1b[0m{line}" for n, line in enumerate(lines)
    )


@pytest.mark.parametrize("language", LOGS)
def test_what_is_kept_of_a_failure(language):
    template, failure, tests = LOGS[language]
    elsewhere = in_a_long_log(template.format(root=r"C:\ci\build-7", n=345))
    for log in (template.format(root="/srv/shop", n=12), elsewhere):
        assert read_signature(log).to_fields() == Signature((failure,), tests).to_fields()


@pytest.mark.parametrize("language", LOGS)
def test_a_crash_is_recalled_from_a_long_log(examples, memory, language):
    for name, (template, _, _) in LOGS.items():
        memory.save(f"Trouble in {name}", template.format(root="/srv/shop", n=12), "bugfix")
    log = in_a_long_log(LOGS[language][0].format(root="/ci/x", n=77))
    assert titles(memory.seen_before(log)) == [f"Trouble in {language}"]


def test_the_same_error_elsewhere_is_not_the_same_crash(examples, memory):
    crash = 'Traceback:\n  File "{}.py", line 1, in {}\nZeroDivisionError: division by zero\n'
    memory.save("Empty cart", crash.format("cart", "total"), "bugfix")
    assert memory.seen_before(crash.format("report", "average")) == []


def test_a_huge_log_keeps_its_head_and_tail_and_says_so():
    log = LogBuffer()
    for chunk in (b"first\n", *[b"x" * 999 + b"\n"] * 30_000, b"last\n"):
        log.add(chunk)
    text = log.text()
    assert (text[:6], text[-5:]) == ("first\n", "last\n")
    assert "bytes left out" in text
    assert 5_000_000 < len(text) <= 5 * 2**20


def test_a_function_inside_a_test_is_not_its_frame(repo):
    inner = "    def cli():\n        return 2\n    assert cli() == 0\n"
    (repo / "test_a.py").write_text(f"def test_one():\n{inner}def test_two():\n{inner}")
    failures = read_signature(run(["pytest"], code=1).stdout).failures
    assert [f.frames for f in failures] == [("test_a.py:test_one",), ("test_a.py:test_two",)]
