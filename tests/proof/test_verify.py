import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from helpers import GITHUB_TOKEN, ZERO, commit_all, git, write_case, zero, zero_json
from proven_shop import write

from zero_memory import Memory

pytestmark = pytest.mark.usefixtures("bare_pytest")
COUNTING = [sys.executable, "-c", "open('runs', 'a').write('x')"]


def foreign_case(store, name, command, folder=".", files="[]"):
    proof = f"  - verified_by: run\n    exit_code: 0\n    folder: {folder}\n    command:\n"
    proof += "".join(f"      - {word!r}\n" for word in command)
    header = f"title: {name}\noutcome: ConfirmedCodeBug\nroot_cause: Old cause\nfiles: {files}\n"
    write_case(store, name, f"---\n{header}proof:\n{proof}---\n")


def statuses(*arguments, code=1):
    return {r["id"]: r["status"] for r in zero_json("verify", *arguments, code=code)["results"]}


def test_other_peoples_commands_need_consent(repo, store):
    foreign_case(store, "a", COUNTING)
    foreign_case(store, "b", COUNTING)
    assert statuses() == {"a": "not_run", "b": "not_run"}
    assert "open(" in zero("verify", stdin="y\n", code=1).stdout
    assert not (repo / "runs").exists()
    assert statuses("--trust", code=0) == {"a": "holds", "b": "holds"}
    assert (repo / "runs").read_text() == "x"
    assert statuses("a") == {"a": "not_run"}


def test_consent_at_a_terminal_is_remembered_per_command(repo, store):
    pty = pytest.importorskip("pty")
    foreign_case(store, "a", COUNTING)
    ours, theirs = pty.openpty()
    os.write(ours, b"y\n")
    subprocess.run([*ZERO, "verify"], stdin=theirs, stderr=theirs, check=True, timeout=60)
    assert statuses(code=0) == {"a": "holds"}
    foreign_case(store, "a", [*COUNTING, "more"])
    assert statuses() == {"a": "not_run"}


def test_your_own_commands_need_none(memory):
    memory.work.new("T")
    memory.work.run(None, COUNTING)
    memory.work.resolve(None, "ConfirmedCodeBug", "Cause")
    assert [check.status for check in memory.verify()] == ["holds"]


def test_every_status_and_the_junit_report(repo, store):
    foreign_case(store, "holds", COUNTING)
    foreign_case(store, "fails", [sys.executable, "-c", "1/0"])
    foreign_case(store, "hangs", ["sh", "-c", "sleep 60 & sleep 60"])
    foreign_case(store, "missing", ["no-such-program"])
    foreign_case(store, "outside", COUNTING, folder="..")
    foreign_case(store, "empty", [sys.executable, "-c", "print('no tests ran in 0.1s')"])
    result = statuses("--trust", "--timeout", "3", "--junit", "out/report.xml")
    assert (result.pop("holds"), result.pop("fails")) == ("holds", "regressed")
    assert set(result.values()) == {"cannot_run"}
    report = ElementTree.parse(repo / "out" / "report.xml")
    assert [len(report.findall(f".//{tag}")) for tag in ("testcase", "failure", "error")] == [
        6,
        1,
        4,
    ]
    assert "Old cause" in report.find(".//failure").text


@pytest.mark.parametrize(
    ("failed", "passed", "skipped"),
    [
        ("test cart::empty ... FAILED", "test cart::empty ... ok", "test cart::empty ... ignored"),
        ("--- FAIL: TestCart (0s)", "--- PASS: TestCart (0s)", "--- SKIP: TestCart (0s)"),
        ("not ok 1 - empty cart", "ok 1 - empty cart", "ok 1 - empty cart # SKIP"),
    ],
)
def test_a_runner_that_names_a_skipped_test(repo, memory, failed, passed, skipped):
    def replay(output, code):
        (repo / "runner.py").write_text(f"print({output!r}); raise SystemExit({code})")
        return [sys.executable, "runner.py"]

    memory.work.new("T")
    memory.work.run(None, replay(failed, 1))
    memory.work.run(None, replay(passed, 0))
    memory.work.resolve(None, "ConfirmedCodeBug", "Cause")
    assert memory.verify()[0].status == "holds"
    replay(skipped, 0)
    assert memory.verify()[0].status == "cannot_run"


def test_changed_picks_the_cases_whose_files_differ(repo, store):
    for name in "ab":
        (repo / f"{name}.py").write_text("x\n")
        foreign_case(store, name, COUNTING, files=f"[{name}.py]")
    foreign_case(store, "no-files", COUNTING)
    commit_all()
    (repo / "b.py").write_text("y\n")
    assert statuses("--changed", "HEAD", "--trust", code=0) == {"b": "holds", "no-files": "holds"}
    assert "no commit" in zero("verify", "--changed=--output=x", code=2).stderr


def test_steps_are_not_replayed_and_a_clone_checks_its_own_files(repo, tmp_path, memory):
    (repo / ".gitignore").write_text("*.txt\n*.patch\n")
    check = ["sh", "-c", f"cd {repo} && test -f fixed"]
    memory.work.new("T")
    for command in (check, ["touch", "fixed"], check):
        memory.work.run(None, command)
    memory.work.resolve(None, "ConfirmedCodeBug", "Cause")
    commit_all()
    git("clone", "--quiet", repo, tmp_path / "clone")
    (tmp_path / "clone" / "fixed").unlink()
    clone = Memory.open(tmp_path / "clone")
    assert [check.status for check in clone.verify(trust=True)] == ["regressed"]
    assert not (tmp_path / "clone" / "fixed").exists()
    assert clone.doctor() == []


def test_worktrees_share_consent_and_the_inbox(repo, tmp_path, memory):
    memory.inbox.propose("A guess", source="test")
    memory.work.new("T")
    memory.work.run(None, COUNTING)
    memory.work.resolve(None, "ConfirmedCodeBug", "Cause")
    commit_all()
    git("worktree", "add", "--quiet", tmp_path / "linked")
    shutil.copytree(tmp_path / "linked", tmp_path / "copied")
    for name, status, guesses in (("linked", "holds", 1), ("copied", "not_run", 0)):
        other = Memory.open(tmp_path / name)
        assert (other.verify()[0].status, len(other.inbox.list())) == (status, guesses)


def resolved_by(memory, command):
    memory.work.new("T")
    memory.work.run(None, command)
    memory.work.resolve(None, "EnvironmentIssue", "Stale files")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["git", "reset", "--hard"], "notes.md"),
        (["git", "reset", "--hard"], "zero-memory/notes.md"),
        (["git", "clean", "-fd"], "zero-memory/new.md"),
        (["sh", "tidy.sh"], "new.md"),
    ],
)
def test_a_step_is_asked_about_while_it_could_destroy_work(repo, memory, command, name):
    write({"notes.md": "old", "tidy.sh": "rm -f new.md\n"})
    commit_all()
    memory.work.new("T")
    write({"zero-memory/notes.md": "old"})
    commit_all()
    memory.work.run(None, command)
    memory.work.resolve(None, "EnvironmentIssue", "Stale files")
    commit_all()
    assert set(statuses(code=0).values()) == {"holds"}
    write({name: "an hour's work"})
    assert "could destroy your uncommitted changes" in zero("verify", code=1).stdout
    asked = []
    memory.verify(ask=lambda command, _: asked.append(list(command.arguments)))
    assert (asked, (repo / name).read_text()) == ([command], "an hour's work")
    assert set(statuses("--trust", code=0).values()) == {"holds"}


def test_consent_belongs_to_one_clone(repo, tmp_path, memory, monkeypatch):
    resolved_by(memory, ["true"])
    commit_all()
    assert set(statuses(code=0).values()) == {"holds"}
    monkeypatch.chdir(tmp_path)
    git("clone", "--quiet", repo.rename(tmp_path / "elsewhere"), repo)
    monkeypatch.chdir(repo)
    assert set(statuses().values()) == {"not_run"}


def test_a_secret_in_the_output_is_not_shown(repo, store, memory):
    (repo / "token").write_text(GITHUB_TOKEN)
    foreign_case(store, "a", ["sh", "-c", "cat token; exit 1"])
    [check] = memory.verify(trust=True)
    assert (check.status, check.output) == ("regressed", "[REDACTED]")


def test_a_command_that_lost_a_secret_is_not_run(repo, store):
    foreign_case(store, "a", [*COUNTING, "--password=[REDACTED]"])
    assert statuses("--trust") == {"a": "cannot_run"}
    assert not (repo / "runs").exists()


def test_a_script_that_lacks_a_program_is_no_regression(store):
    foreign_case(store, "a", ["sh", "-c", "no-such-program"])
    assert statuses("--trust") == {"a": "cannot_run"}
