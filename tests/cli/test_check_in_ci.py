"""`zero check` as a pre-commit hook and as a GitHub Action."""

import json
import shutil
from pathlib import Path

import pytest
import yaml
from fix_helpers import commit
from fixed_shop import FIXED, REWRITTEN, TITLE, commit_fix, undo
from helpers import PROJECT, SCRIPTS, commit_all, git, missing, new_repository, program, run, zero

from zero_memory.git import files_with_all

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text("utf-8"))
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
HARMFUL = REWRITTEN.replace("max(", "min(")
WORKFLOW = """\
on: [push, pull_request]
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ./
        with:
          base: main
          all: true
          allow: 1a2b3c4d
          sarif-file: zero.sarif
          test-command: pytest -q
"""


@pytest.mark.long
def test_the_real_pre_commit_installs_and_runs_both_hooks(repo, tmp_path, bare_pytest):
    pre_commit = shutil.which("pre-commit", path=SCRIPTS) or program("pre-commit")
    source = new_repository(tmp_path / "zero-memory-source")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".pre-commit-hooks.yaml"):
        shutil.copy(PROJECT / name, source)
    shutil.copytree(PROJECT / "zero_memory", source / "zero_memory")
    commit_all(cwd=source)
    with_tests = {"id": "zero-check", "args": ["--run", "--", "python", "-m", "pytest"]}
    hooks = [with_tests, {"id": "zero-check-message", "args": ["--run", "--message-file"]}]
    used = {"repo": str(source), "rev": git("rev-parse", "HEAD", cwd=source), "hooks": hooks}
    (repo / ".pre-commit-config.yaml").write_text(yaml.safe_dump({"repos": [used]}))
    fix = commit_fix(repo)
    installed = run([pre_commit, "install-hooks"], code=None)
    if installed.returncode:
        missing(f"A package index for pre-commit ({installed.stdout[-1000:]})")
    run([pre_commit, "install", "--hook-type", "pre-commit", "--hook-type", "commit-msg"])

    def commit(message, code, skip=""):
        command = ["git", "commit", "--all", "--message", message]
        return run(command, code=code, env={"SKIP": skip}).stderr

    (repo / "cart.py").write_text(FIXED + "\n\nRATE = 2\n")
    assert commit("Add a rate", 0).count("Passed") == 2
    (repo / "cart.py").write_text(HARMFUL)
    assert "1 fix broken" in commit("Simplify", 1)
    assert "1 fix broken" in commit("Simplify", 1, skip="zero-check")
    undo(repo)
    intended = f"Simplify\n\nUndoes-Fix: {fix[:8]} totals are never 0"
    early = commit(intended, 1)
    assert (TITLE in early, "SKIP=zero-check" in early) == (True, True)
    assert TITLE in commit("Simplify", 1, skip="zero-check")
    commit(intended, 0, skip="zero-check")
    assert git("log", "-1", "--format=%s") == "Simplify"


def test_the_action_passes_actionlint(repo):
    shutil.copy(PROJECT / "action.yml", repo)
    workflows = repo / ".github" / "workflows"
    workflows.mkdir(parents=True)
    (workflows / "uses.yml").write_text(WORKFLOW)
    # actionlint reads only an action's metadata, so its steps are also given as a workflow's.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    inlined = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"check": job}}
    (workflows / "steps.yml").write_text(yaml.safe_dump(inlined))
    assert run([program("actionlint")]).stdout == ""
    assert not any("${{" in step.get("run", "") for step in STEPS.values())


def run_step(name, folder, code, env):
    script = [program("bash"), "-eo", "pipefail", "-c", STEPS[name]["run"]]
    return run(script, code=code, env=env, cwd=folder)


def run_check(folder, code, **given):
    env = dict.fromkeys([*STEPS["check"]["env"], "GITHUB_BASE_REF"], "")
    env |= {"ZERO": str(SCRIPTS / "zero"), "DEFAULT_BRANCH": "main", **given}
    return run_step("check", folder, code, env)


@pytest.fixture
def runner(repo, tmp_path):
    """Runs the action's check on a branch that undoes a fix, fetched as actions/checkout does."""
    git("config", "uploadpack.allowFilter", "true")
    fix = commit_fix(repo)
    git("switch", "--quiet", "--create", "tidy")
    undo(repo)
    commit_all("Simplify")
    commit_all("Later")
    folder = new_repository(tmp_path / "checkout")
    git("remote", "add", "origin", repo.as_uri(), cwd=folder)
    git("fetch", "--quiet", "--depth=1", "origin", "tidy", cwd=folder)
    git("checkout", "--quiet", "--detach", "FETCH_HEAD", cwd=folder)

    def check(code, **given):
        return run_check(folder, code, **given)

    check.fix, check.folder = fix, folder
    return check


@pytest.mark.parametrize(
    "event",
    [
        pytest.param({"GITHUB_BASE_REF": "main", "BEFORE": "HEAD^"}, id="pull request"),
        pytest.param({"BEFORE": "0" * 40}, id="new branch"),
        pytest.param({"BEFORE": "1" * 40}, id="forced push"),
        pytest.param({"BASE": "origin/main"}, id="named branch"),
        pytest.param({"BASE": "HEAD~2..HEAD"}, id="range"),
    ],
)
def test_the_action_finds_its_base_from_a_shallow_checkout(runner, event):
    annotation = runner(1, **event).stdout.splitlines()[0]
    assert annotation.startswith("::error file=cart.py,")
    assert TITLE in annotation


def test_the_action_checks_only_what_a_push_brought(repo, runner):
    assert "no changed files" in runner(0, BEFORE=git("rev-parse", "tidy^")).stdout
    assert TITLE in runner(1, BEFORE=runner.fix).stdout


def test_the_actions_inputs(runner):
    runner(1, SARIF_FILE="out/zero.sarif")
    [sarif] = json.loads((runner.folder / "out" / "zero.sarif").read_text())["runs"]
    assert [result["ruleId"] for result in sarif["results"]] == ["fix-undone"]
    assert "Undone on purpose" in runner(0, ALLOW=f"{runner.fix[:8]}\n", ALL="true").stdout
    for odd in ("--all", "$(touch made)"):
        assert odd in runner(2, BASE=odd).stderr
    assert not (runner.folder / "made").exists()


def test_the_action_runs_the_tests_of_a_fix(runner, bare_pytest):
    (runner.folder / "cart.py").write_text(HARMFUL)
    assert "not judged" in runner(0).stdout
    said = runner(1, TEST_COMMAND="python -m pytest -m 'not slow'\n", SARIF_FILE="zero.sarif")
    assert "title=A fix is broken::" in said.stdout
    [sarif] = json.loads((runner.folder / "zero.sarif").read_text())["runs"]
    assert [result["ruleId"] for result in sarif["results"]] == ["fix-broken"]
    assert "--all" in runner(2, BASE="--all", TEST_COMMAND="pytest").stderr


def test_the_action_fails_when_the_history_cannot_be_fetched(runner, tmp_path):
    git("remote", "set-url", "origin", tmp_path / "absent", cwd=runner.folder)
    said = runner(2, BASE="HEAD").stdout
    assert "fetch-depth: 0" in said
    assert "::error title=The check is incomplete::" in said


@pytest.fixture
def checkout(repo, tmp_path):
    """Clones a branch that undoes a fix, in a file with a long history, to the same path again."""
    git("config", "uploadpack.allowFilter", "true")
    commit("Add stock", {"stock.py": "STOCK = 1\n"})
    commit("Raise the stock", {"stock.py": "STOCK = 2\n"})
    commit_fix(repo)
    for rate in range(10):
        commit("Change the rate", {"cart.py": f"{FIXED}\n\nRATE = {rate}\n"})
    git("switch", "--quiet", "--create", "tidy")
    undo(repo)
    commit_all("Simplify")

    def clone(*options):
        folder = tmp_path / "checkout"
        shutil.rmtree(folder, ignore_errors=True)
        git("clone", "--quiet", *options, repo.as_uri(), folder)
        return folder

    return clone


def absent_objects(folder):
    listed = git("rev-list", "--objects", "--missing=print", "HEAD", cwd=folder).splitlines()
    return {line[1:] for line in listed if line.startswith("?")}


@pytest.mark.parametrize(
    "options", ["--filter=blob:none", "--filter=blob:none --depth=1", "--depth=1"]
)
def test_the_action_fetches_only_the_files_that_it_reads(checkout, tmp_path, options):
    folder = checkout(*options.split())
    trace = tmp_path / "trace"
    assert TITLE in run_check(folder, 1, GITHUB_BASE_REF="main", GIT_TRACE=str(trace)).stdout
    first_commit = git("rev-list", "--max-parents=0", "HEAD")
    assert absent_objects(folder) == {git("rev-parse", f"{first_commit}:stock.py")}
    # One request is for the base's version of the changed files, and one for their history.
    assert trace.read_text().count("built-in: git fetch origin") == 2


def test_a_partial_clone_fetches_only_when_asked(checkout, tmp_path):
    folder = checkout("--filter=blob:none")
    absent = absent_objects(folder)
    zero("check", "origin/main", cwd=folder, code=2)
    assert absent_objects(folder) == absent

    asked = {"cwd": folder, "env": {"GIT_NO_LAZY_FETCH": "0"}}
    url = git("remote", "get-url", "origin", cwd=folder)
    git("remote", "set-url", "origin", tmp_path / "absent", cwd=folder)
    assert "can reach its remote" in zero("check", "origin/main", code=2, **asked).stderr
    git("remote", "set-url", "origin", url, cwd=folder)
    assert TITLE in zero("check", "origin/main", code=1, **asked).stdout


def test_the_action_keeps_only_the_cache_of_fixes_and_then_fetches_less(checkout, tmp_path):
    folder = checkout("--depth=1")
    outputs = tmp_path / "outputs"
    run_step("cache", folder, 0, {"PYTHON": str(SCRIPTS / "python"), "GITHUB_OUTPUT": str(outputs)})
    pattern = Path(dict(line.split("=", 1) for line in outputs.read_text().splitlines())["path"])
    cold = run_check(folder, 1).stdout
    absent_when_cold = absent_objects(folder)

    [saved] = pattern.parent.glob(pattern.name)
    assert saved.read_bytes().startswith(b"SQLite format 3")
    shutil.move(saved, tmp_path)
    shutil.rmtree(pattern.parent)
    pattern.parent.mkdir()
    shutil.move(tmp_path / saved.name, saved)

    folder = checkout("--depth=1")
    assert run_check(folder, 1).stdout == cold
    assert absent_objects(folder) > absent_when_cold


def test_a_search_of_an_old_commit_fetches_in_one_request(checkout, tmp_path, monkeypatch):
    old = commit("Add parts", {f"part{number}.py": f"OLD_{number}\n" for number in range(5)})
    commit("Renew the parts", {f"part{number}.py": "NEW\n" for number in range(5)})
    folder = checkout("--filter=blob:none")
    monkeypatch.setenv("GIT_NO_LAZY_FETCH", "0")
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    assert files_with_all(folder, ["OLD_3"], old) == ["part3.py"]
    assert (tmp_path / "trace").read_text().count("built-in: git fetch origin") == 1
