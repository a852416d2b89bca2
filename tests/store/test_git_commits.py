import pytest
from helpers import commit_all, git, new_repository, tree

from zero_memory import Memory


def committed_files():
    return git("show", "--name-only", "--no-renames", "--format=").splitlines()


def test_nothing_is_committed_by_default(memory):
    commit_all()
    assert not memory.save("T").committed
    assert git("rev-list", "--count", "HEAD") == "1"


@pytest.mark.parametrize("index_version", ["2", "4"])
def test_a_commit_holds_only_what_was_just_written(repo, memory, index_version):
    memory.save("Earlier, uncommitted")
    (repo / "app.py").touch()
    git("add", "app.py")
    git("update-index", "--index-version", index_version)
    saved = memory.save("Use UTC", type="decision", commit=True)
    assert saved.committed
    assert committed_files() == [
        f"zero-memory/cases/{saved.id}/final-classification.md",
        "zero-memory/config.toml",
    ]
    assert git("log", "--format=%s") == 'memory: add decision "Use UTC"'
    assert git("diff", "--cached", "--name-only") == "app.py"


def test_auto_commit_covers_every_kind_of_write(memory):
    memory.init(auto_commit=True)
    saved = memory.save("T", "one")
    memory.update(saved.id, content="two")
    memory.delete(saved.id)
    memory.restore(saved.id)
    memory.delete(saved.id, purge=True)
    verbs = [subject.split()[1] for subject in git("log", "--reverse", "--format=%s").splitlines()]
    assert verbs == ["start", "add", "update", "delete", "restore", "purge"]
    assert git("status", "--porcelain") == ""
    assert not memory.save("Quiet", commit=False).committed


def no_identity(repo, home):
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")


def rejecting_hook(repo, home):
    hook = repo / ".git" / "hooks" / "pre-commit"
    hook.write_text("#!/bin/sh\necho not today >&2\nexit 1\n")
    hook.chmod(0o755)


def merge_in_progress(repo, home):
    git("switch", "--quiet", "--create", "side")
    commit_all("side")
    git("switch", "--quiet", "main")
    git("merge", "--no-ff", "--no-commit", "side")


def ignored(repo, home):
    (repo / ".gitignore").write_text("zero-memory/\n")


@pytest.mark.parametrize(
    ("obstacle", "reason"),
    [
        (no_identity, "no identity"),
        (rejecting_hook, "not today"),
        (merge_in_progress, "merge is in progress"),
        (ignored, ".gitignore"),
    ],
)
def test_a_failed_commit_still_saves_and_says_why(repo, home, memory, obstacle, reason):
    commit_all()
    obstacle(repo, home)
    saved = memory.save("Kept", commit=True)
    assert not saved.committed
    assert reason in saved.warnings[0]
    assert memory.search("kept")[0].id == saved.id
    assert git("diff", "--cached", "--name-only") == ""


def test_outside_a_repository():
    assert "git init" in Memory.open().save("Kept", commit=True).warnings[0]


def test_saving_again_can_commit_what_was_not(memory):
    memory.save("T")
    assert memory.save("T", commit=True).committed
    assert not memory.save("T", commit=True).committed


@pytest.mark.parametrize("names", [["GIT_DIR"], ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"]])
def test_a_hook_of_another_repository_does_not_get_the_commit(memory, tmp_path, monkeypatch, names):
    other = new_repository(tmp_path / "other")
    before = tree(other / ".git")
    places = {"GIT_DIR": ".git", "GIT_WORK_TREE": ".", "GIT_INDEX_FILE": ".git/index"}
    with monkeypatch.context() as hook:
        for name in names:
            hook.setenv(name, str(other / places[name]))
        assert memory.save("Use UTC", commit=True).committed
    assert (git("log", "-1", "--format=%s"), git("status", "--porcelain")) == (
        'memory: add discovery "Use UTC"',
        "",
    )
    assert tree(other / ".git") == before
