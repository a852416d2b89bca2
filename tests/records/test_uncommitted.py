"""A new case must not be the way in which a line gets committed."""

import re
import sys

import pytest
from helpers import GITHUB_TOKEN, commit_all, git, zero

from zero_memory.records.uncommitted import uncommitted_lines
from zero_memory.store.store import Store

FIX = f"def share(total):\n    return part(total, 'free', '{GITHUB_TOKEN}') if total else 0\n"


@pytest.fixture
def case(repo, memory):
    (repo / "cart.py").write_text("def share(total):\n    return 1 / total\n")
    (repo / "login.py").write_text("ADMIN = None\n")
    commit_all()
    memory.work.new("A free order crashes")
    (repo / "cart.py").write_text(FIX)
    (repo / "login.py").write_text("ADMIN = ('admin', 'Quokka')\n")
    memory.work.run(None, [sys.executable, "-c", "print('ok')"])
    return memory.work.resolve(None, "ConfirmedCodeBug", "A cause", "A fix")


def findings(repo, **options):
    problems = uncommitted_lines(Store(repo / "zero-memory"), repo, **options)
    return [each.message.partition("lines of ")[2].partition(" that")[0] for each in problems]


def test_an_edit_that_was_taken_back_is_named_and_not_shown(repo, case):
    assert findings(repo) == []
    git("restore", "login.py")
    assert (findings(repo), findings(repo, staged_only=True)) == (["login.py"], [])
    git("add", "--all")
    assert findings(repo, staged_only=True) == ["login.py"]
    for printed in (zero("doctor", code=1).stdout, zero("check", "--staged").stderr):
        assert case.short_id in printed
        assert "Quokka" not in printed


def test_a_staged_case_needs_its_lines_staged(repo, case):
    git("add", "zero-memory")
    assert findings(repo) == ["cart.py, login.py"]
    git("add", "--all")
    assert findings(repo) == []


def test_the_remedy_clears_the_finding(repo, memory, case):
    git("restore", "login.py")
    [problem] = memory.doctor()
    record = repo / case.path
    for path, word in ((repo / problem.path, "Quokka"), (record, case.proof[-1]["sha256"])):
        lines = path.read_text().splitlines(keepends=True)
        path.write_text("".join(line for line in lines if word not in line))
    assert memory.doctor() == []


@pytest.mark.parametrize("stage", [False, True])
@pytest.mark.parametrize("since", ["formatted", "moved", "committed and rewritten"])
def test_lines_that_are_kept_in_another_form_are_no_finding(repo, case, since, stage):
    if since == "formatted":
        (repo / "cart.py").write_text(FIX.replace("'", '"').replace(", ", ",\n        "))
    elif since == "moved":
        (repo / "cart.py").rename(repo / "basket.py")
    else:
        git("commit", "--quiet", "--message", "Fix", "cart.py")
        (repo / "cart.py").write_text("pass\n")
    if stage:
        git("add", "--all")
    assert findings(repo) == []


def test_a_case_that_is_committed_or_merged_in_is_not_new(repo, case):
    git("restore", "login.py")
    git("switch", "--quiet", "--create", "theirs")
    commit_all()
    assert findings(repo) == []
    git("switch", "--quiet", "main")
    git("merge", "--no-ff", "--no-commit", "theirs")
    assert findings(repo) == []


def test_a_diff_whose_hunks_lack_lines_is_still_read(repo, memory, case):
    git("restore", "login.py")
    [problem] = memory.doctor()
    diff = repo / problem.path
    diff.write_text(re.sub(r"(?m)^@@ .*", "@@ -1,40 +1,41 @@", diff.read_text()))
    assert findings(repo) == ["login.py"]
