"""A check that cannot look either finds the fix anyway, or exits 2 with the cause."""

import os
import shutil
import subprocess

import pytest
from fix_helpers import ask, commit, head, make_fix, start_and_solve, state_of, undone, write
from fixed_shop import BROKEN, FIXED
from helpers import git, limited, new_repository, zero, zero_json

from zero_memory import Memory

pytestmark = pytest.mark.usefixtures("repo")


def test_without_git(tmp_path):
    make_fix(BROKEN, FIXED)
    assert "Install git" in zero("check", env={"PATH": str(tmp_path)}, code=2).stderr


def test_a_folder_that_git_refuses():
    make_fix(BROKEN, FIXED)
    git("gc", "--quiet")
    refused = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    assert "safe.directory" in zero("check", env=refused, code=2).stderr


def test_a_search_without_git_says_what_it_left_out(tmp_path):
    make_fix(BROKEN, FIXED)
    ask("save", "Orders are rounded")
    done = zero("mem", "search", "orders", env={"PATH": str(tmp_path)})
    assert ("Orders are rounded" in done.stdout, "Install git" in done.stderr) == (True, True)


@pytest.mark.parametrize("error", [MemoryError, RuntimeError, BrokenPipeError])
def test_a_crash_is_no_finding(monkeypatch, error):
    def crash(*_, **__):
        raise error

    monkeypatch.setattr(Memory, "check", crash)
    assert "Error" in zero("check", code=2).stderr


def test_a_huge_file_is_passed_over_within_a_memory_cap(repo):
    make_fix(BROKEN, FIXED)
    with open("weights.bin", "wb") as file:
        file.truncate(200 << 20)
    commit("Add weights", {"cart.py": BROKEN})
    done = limited("RLIMIT_AS", 350 << 20, "check", "HEAD^..HEAD", code=1)
    assert "undoes a fix" in done.stdout


def test_a_file_outside_a_sparse_checkout():
    write({"web/app.py": "PORT = 1\n"})
    fix = make_fix(BROKEN, FIXED, "pay/cart.py")
    git("sparse-checkout", "set", "web")
    assert (state_of(fix), ask("check", all=True)) == ("in-place", [])
    git("sparse-checkout", "disable")
    commit("Simplify", {"pay/cart.py": BROKEN})
    git("sparse-checkout", "set", "web")
    assert undone(fix) == [fix]


def test_a_blob_that_the_clone_lacks(repo):
    fix = make_fix(BROKEN, FIXED)
    commit("Simplify", {"cart.py": f"{BROKEN}# simple\n"})
    assert undone(f"{fix}..HEAD") == [fix]
    blob = git("rev-parse", "HEAD:cart.py")
    (repo / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    assert "cart.py" in zero("check", f"{fix}..HEAD", code=2).stderr


def test_a_partial_clone(repo, tmp_path):
    fix = make_fix(BROKEN, FIXED)
    commit("Simplify", {"cart.py": BROKEN})
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:none", repo.as_uri(), tmp_path / "partial")
    assert "clone" in zero("check", f"{fix}..HEAD", cwd=tmp_path / "partial", code=2).stderr


@pytest.mark.parametrize("where", [".gitattributes", ".git/info/attributes"])
def test_source_that_an_attribute_calls_binary(where):
    write({where: "*.py -diff\n", "logo.png": b"\0\1"})
    fix = make_fix(BROKEN, FIXED)
    write({"cart.py": BROKEN})
    assert undone() == [fix]


def test_source_in_utf_16():
    fix = make_fix(BROKEN, FIXED)
    write({"cart.py": BROKEN.encode("utf-16")})
    assert undone() == [fix]
    write({"cart.py": f"{BROKEN}\0"})
    assert "binary" in zero("check", code=2).stderr


def test_a_name_that_is_not_utf_8():
    name = os.fsdecode("café.py".encode("latin-1"))
    fix = make_fix(BROKEN, FIXED, name)
    write({name: BROKEN})
    git("add", "--all")
    assert undone() == undone(staged=True) == [fix]
    for format in ("text", "github", "sarif"):
        assert fix[:8] in zero("check", "--format", format, code=1).stdout
    assert zero_json("mem", "search", "wrong result")["history"][0]["commit"] == fix


def test_a_graft_that_is_added_after_the_first_use():
    fix = make_fix(BROKEN, FIXED)
    git("checkout", "--orphan", "fresh")
    start = commit("Import the code")
    write({"cart.py": BROKEN})
    assert undone() == []
    git("replace", "--graft", start, fix)
    assert undone() == [fix]
    git("replace", "--delete", start)
    assert undone() == []


@pytest.mark.parametrize(
    "setting", ["submodule.recurse=true", "color.ui=always", "color.grep=always"]
)
def test_a_moved_fix_is_followed_whatever_gits_settings(setting):
    fix = make_fix(BROKEN, FIXED)
    commit("Move", {"cart.py": None, "money.py": FIXED})
    git("config", *setting.split("="))
    assert state_of(fix) == "in-place"


def test_an_uncommitted_fix_stays_guarded_after_other_commits():
    case = start_and_solve()
    for _ in range(2):
        git("commit", "--allow-empty", "--message", "Something else")
    assert undone() == []
    write({"cart.py": BROKEN})
    assert undone() == [case]


def test_a_fix_that_another_branch_has_is_not_missed_here():
    start_and_solve()
    git("switch", "--create", "mend")
    git("commit", "--message", "Fix it", "cart.py")
    git("switch", "main")
    git("commit", "--allow-empty", "--message", "Something else")
    assert undone() == []


@pytest.fixture
def fix_in_lib(repo, tmp_path, monkeypatch):
    monkeypatch.chdir(new_repository(tmp_path / "lib"))
    fix = make_fix(BROKEN, FIXED)
    monkeypatch.chdir(repo)
    git("-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "lib", "lib")
    git("config", "diff.ignoreSubmodules", "all")
    git("commit", "--message", "Add lib")
    return fix


def test_a_submodule_that_undoes_its_fix(fix_in_lib):
    write({"lib/cart.py": BROKEN})
    assert [(found.id, found.file) for found in ask("check")] == [(fix_in_lib, "lib/cart.py")]
    git("commit", "--all", "--message", "Simplify", cwd="lib")
    assert undone(staged=True) == []
    git("add", "lib")
    assert undone(staged=True) == [fix_in_lib]
    assert undone(staged=True, message=f"Bump\n\nUndoes-Fix: {fix_in_lib} not needed") == []


def test_a_submodule_that_goes_back_before_its_fix(fix_in_lib):
    base = head()
    git("checkout", "HEAD^", cwd="lib")
    git("add", "lib")
    git("commit", "--allow-empty", "--message", "Oops")
    assert undone(f"{base}..HEAD") == [fix_in_lib]
    git("submodule", "deinit", "--force", "lib")
    assert "submodule update" in zero("check", f"{base}..HEAD", code=2).stderr


def pasted(*command, cwd=None):
    text = subprocess.run(command, cwd=cwd, capture_output=True, text=True).stdout
    return ask("check_diff", text)


def test_a_pasted_diff_whose_names_start_elsewhere(repo):
    write({"web/cart.py": "def share(link):\n    return post(link)\n", "cart.py": "A = 1\n"})
    fix = make_fix(BROKEN, FIXED, "shop/cart.py")
    shutil.copy("shop/cart.py", "shop/cart.py.orig")
    write({"shop/cart.py": BROKEN})
    for report in (
        pasted("git", "diff", "--relative", cwd="shop"),
        pasted("git", "diff", "--no-prefix"),
        pasted("diff", "-u", "cart.py.orig", "cart.py", cwd="shop"),
        pasted("diff", "-u", "shop/cart.py.orig", "shop/cart.py"),
        pasted("diff", "-u", repo / "shop/cart.py.orig", repo / "shop/cart.py"),
    ):
        assert ([(f.id, f.file) for f in report.undone], report.gaps) == (
            [(fix, "shop/cart.py")],
            [],
        )


def test_a_pasted_diff_that_fits_two_files_is_not_called_safe():
    commit("Start", {"a/cart.py": FIXED, "b/cart.py": FIXED})
    write({"a/cart.py": BROKEN})
    assert "several" in pasted("git", "diff", "--relative", cwd="a").gaps[0]
