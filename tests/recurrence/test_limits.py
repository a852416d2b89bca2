"""How far back "Seen before" looks, with an example on each side of every limit."""

import json
import time

import pytest
from fix_helpers import ask, commit, make_fix
from helpers import git, write_case

pytestmark = pytest.mark.usefixtures("repo")

BROKEN = "def days(first, last):\n    count = last - first\n    return max(count, 0)\n"
FIXED = BROKEN.replace("last - first", "last - first + 1")
FAILED_TEST = "FAILED test_rent.py::test_cost - assert 8 == 10\n1 failed in 0.01s\n"
WORDS = (
    "apples",
    "pears",
    "plums",
    "figs",
    "dates",
    "limes",
    "nuts",
    "oats",
    "peas",
    "yams",
    "rye",
)


def crash(word):
    return f'Traceback:\n  File "rent.py", line 5, in {word}\nValueError: no price for {word}\n'


def case(store, name, text="", **keys):
    fields = {"title": name, "type": "case"} | keys
    write_case(store, name, f"---\n{json.dumps(fields)}\n---\n{text}\n")


def notices(log):
    return ask("seen_before", log, failed=True, history=True)


def pass_commits(count):
    for number in range(count):
        git("commit", "--allow-empty", "--message", f"Step {number}")


@pytest.mark.parametrize(("days", "is_blamed"), [(29, True), (31, False)])
def test_an_undone_fix_is_blamed_for_a_month(days, is_blamed, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) - days * 24 * 3600} +0000")
    make_fix(BROKEN, FIXED, "rent.py")
    commit("Simplify", {"rent.py": BROKEN})
    assert bool(notices(FAILED_TEST)) == is_blamed


@pytest.mark.parametrize(("is_on_branch", "commits"), [(False, 20), (True, 50)])
def test_an_undone_fix_is_blamed_for_so_many_commits(is_on_branch, commits):
    fix = make_fix(BROKEN, FIXED, "rent.py")
    if is_on_branch:
        git("switch", "--create", "tidy")
    commit("Simplify", {"rent.py": BROKEN})
    pass_commits(commits - 1)
    assert [hit.id for hit in notices(FAILED_TEST)] == [fix]
    pass_commits(1)
    assert notices(FAILED_TEST) == []


def test_the_commit_that_rewrote_a_fix_is_named_among_the_last_thirty_of_its_file(store):
    case(store, "a", crash("days"), fix_commit=make_fix(BROKEN, FIXED, "rent.py"))
    rewritten = FIXED.replace("last - first + 1", "-(first - last)")
    rewrite = commit("Tidy", {"rent.py": rewritten})
    for number in range(29):
        commit("Count", {"rent.py": f"{rewritten}\nLIMIT = {number}\n"})
    assert notices(crash("days"))[0].because[0].detail.endswith(f"rewritten by {rewrite[:8]}")
    commit("Count", {"rent.py": rewritten})
    assert notices(crash("days"))[0].because[0].detail.endswith("rewritten")


def test_the_last_ten_recurrences_are_compared(store):
    case(store, "first")
    for day, word in enumerate(WORDS, 10):
        case(store, word, crash(word), merged_into="first", created=f"2024-01-{day}")
    assert [hit.id for hit in notices(crash(WORDS[-10]))] == ["first"]
    assert notices(crash(WORDS[-11])) == []


def test_the_first_two_failing_logs_are_read(store):
    words = WORDS[:3]
    proof = [{"type": "log", "file": f"{word}.log", "exit_code": 1} for word in words]
    case(store, "a", "A ValueError says that there is no price.", proof=proof)
    for word in words:
        (store / "cases" / "a" / f"{word}.log").write_text(crash(word))
    assert [bool(notices(crash(word))) for word in words] == [True, True, False]
