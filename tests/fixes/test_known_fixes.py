"""Which commits are guarded, whatever they change and say, and one state for each."""

import json

import pytest
from fix_helpers import ask, commit, make_fix, state_of, undone, write
from fixed_shop import BROKEN, FIXED, GUARD
from helpers import git

pytestmark = pytest.mark.usefixtures("repo")
STEPS = '\n\n* try a log\n\n* Revert "try a log"\n\nThis reverts commit 5c1e9a7d3b2f48e6a0c4d8b1.'


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("Fix crash when typing a total", ""),
        ("Check the total before dividing", ""),
        ("Handling free orders", ""),
        ("🐛 Show zero for a free order", ""),
        (f"fix(cart): free orders (#7){STEPS}", ""),
        ("Merge commit from fork\n\nGHSA-vrw8-fxc6-2r93", "security"),
        ("Fix typing of the cart", None),
        ("Libre", None),
    ],
)
def test_the_words_of_a_fix(message, kind):
    make_fix(BROKEN, FIXED, title=message)
    write({"cart.py": BROKEN})
    assert [found.kind for found in ask("check")] == [kind] * (kind is not None)


def test_a_small_change_with_a_new_test_is_a_behaviour():
    commit("Start", {"cart.py": BROKEN})
    commit("Pedidos gratuitos", {"cart.py": FIXED, "test_cart.py": GUARD})
    write({"cart.py": BROKEN})
    assert [(found.state, found.kind) for found in ask("check")] == [("undone", "behaviour")]


def notebook(code):
    return json.dumps({"cells": [{"cell_type": "code", "source": code.splitlines(True)}]}, indent=1)


PROBE = "probe:\n  path: /alive\n{}  period: 10\n  timeout: 2\n"
FETCH = "from {} import RemoteError\n\ndef fetch():\n    raise RemoteError\n"
CAREFUL = "# Money: do not edit without asking\n"


@pytest.mark.parametrize(
    ("file", "broken", "fixed"),
    [
        ("worker.yaml", PROBE.format(""), PROBE.format("  delay: 90\n")),
        (
            "Dockerfile",
            "FROM python:3\nRUN make all\n",
            "FROM python:3\nENV TZ=UTC\nRUN make all\n",
        ),
        ("requirements.txt", "click\nurllib3\nrich\n", "click\nurllib3<2\nrich\n"),
        ("fetch.py", FETCH.format("http.client"), FETCH.format("shop.errors")),
        ("cart.ipynb", notebook(BROKEN), notebook(FIXED)),
        ("cart.py", CAREFUL + BROKEN, CAREFUL + FIXED),
        *(
            (file, BROKEN, FIXED)
            for file in (
                "src/docs/a.py",
                "vendor/a.py",
                "app/e2e/a.py",
                "test-runner/a.py",
                "shop/test.py",
            )
        ),
    ],
    ids=lambda value: value[:20],
)
def test_the_files_of_a_fix(file, broken, fixed):
    fix = make_fix(broken, fixed, file)
    write({file: broken})
    assert undone() == [fix]


def test_a_rebuilt_bundle_hides_no_fix():
    commit("Start", {"cart.py": BROKEN, "out/index.js": "var a=1;" * 150_000})
    fix = commit("Fix free orders", {"cart.py": FIXED, "out/index.js": "var b=1;" * 150_000})
    write({"cart.py": BROKEN})
    assert undone() == [fix]


@pytest.mark.parametrize("subject", ["Return early", "Fix the division"])
def test_a_merge_stands_for_a_fix_that_no_commit_of_its_own_does(subject):
    commit("Start", {"cart.py": BROKEN})
    git("switch", "--create", "topic")
    own = commit(subject, {"cart.py": FIXED})
    git("switch", "main")
    git("merge", "--no-ff", "-m", "Merge pull request #5 from a/topic\n\nFix free orders", "topic")
    write({"cart.py": BROKEN})
    assert undone() == [own if "Fix" in subject else git("rev-parse", "HEAD")]


def test_a_migration_that_starts_from_the_text_before_a_fix():
    seat = "create or replace function seat(id int) returns int as $$\n"
    seat += "  select free from shows where show = id{} limit 1;\n$$ language sql{};\n"
    commit("Start", {"db/9.sql": seat.format("", "")})
    fix = commit("Fix seats that were sold twice", {"db/10.sql": seat.format(" for update", "")})
    write(
        {"db/11.sql": seat.format(" for update", " strict"), "db/11.down.sql": seat.format("", "")}
    )
    assert undone() == []
    write({"db/11.sql": seat.format("", " strict")})
    assert [(found.id, found.file) for found in ask("check")] == [(fix, "db/11.sql")]


def test_check_why_and_show_agree_before_and_after_the_commit():
    fix = make_fix(BROKEN, FIXED)
    write({"cart.py": FIXED.replace("==", "!=")})
    for base in (None, "HEAD^"):
        found = [ask("check", base)[0].state, ask("why", "cart.py")[0].state, state_of(fix)]
        assert found == ["broken"] * 3
        git("commit", "--all", "--allow-empty", "--message", "Tidy")


def test_a_fix_that_was_never_on_this_branch_is_not_undone():
    fix = make_fix(BROKEN, FIXED)
    git("switch", "--create", "release", "HEAD^")
    assert state_of(fix) == "unknown"
