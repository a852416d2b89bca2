import shutil

import pytest
from helpers import commit_all, git, new_repository, titles, tree, zero, zero_json

from zero_memory import Memory
from zero_memory.errors import ConflictError, NotFoundError
from zero_memory.system import folders

PASSES = ["git", "--version"]
CAUSE = "The retry resent the payment, because the key was made per attempt."


def minor_fix(name, cwd):
    (cwd / f"{name}.py").write_text(f"{name} = 1\n")
    commit_all(f"Fix the {name}\n\n{CAUSE} It is harmless.", cwd=cwd)


def waiting(folder):
    with Memory.open(start=folder) as memory:
        memory.capture_git()
        return sorted(titles(memory.inbox.list()))


@pytest.fixture
def decided(repo, memory):
    """One guess is dropped, one accepted, and one waits."""
    for name in ("cart", "tax", "mail"):
        minor_fix(name, repo)
    guesses = {guess.title.split()[-1]: guess for guess in memory.capture_git().proposed}
    memory.inbox.drop(guesses["mail"].id)
    memory.inbox.accept(guesses["tax"].id, title="Better")
    return guesses


def test_a_renamed_folder_keeps_its_inbox_and_its_old_name_is_free(repo, tmp_path, decided):
    repo.rename(tmp_path / "renamed")
    minor_fix("mail", new_repository(repo))
    assert waiting(repo) == ["Fix the mail"]
    assert titles(Memory.open(start=tmp_path / "renamed").inbox.list()) == ["Fix the cart"]
    assert (waiting(tmp_path / "renamed"), waiting(repo)) == (["Fix the cart"], ["Fix the mail"])


def test_guesses_follow_a_folder_that_has_no_commit(repo, tmp_path, memory):
    memory.capture("From now on use pnpm.", speaker="user")
    repo.rename(tmp_path / "renamed")
    assert waiting(new_repository(tmp_path / "other")) == []
    assert waiting(tmp_path / "renamed") == ["From now on use pnpm"]


def test_clones_share_what_was_decided(repo, tmp_path, decided):
    git("clone", "--quiet", repo, tmp_path / "clone")
    git("clone", "--quiet", "--depth", "2", repo.as_uri(), tmp_path / "shallow")
    git("remote", "remove", "origin", cwd=tmp_path / "shallow")
    assert (waiting(tmp_path / "clone"), waiting(tmp_path / "shallow")) == (["Fix the cart"], [])
    clone = Memory.open(start=tmp_path / "clone").inbox
    clone.drop(decided["cart"].id)
    clone.restore(decided["mail"].id)
    assert waiting(repo) == ["Fix the mail"]
    with pytest.raises(NotFoundError, match="another clone"):
        clone.restore(decided["tax"].id)


def test_a_clone_with_no_commit_in_common_is_known_by_its_remote(repo, tmp_path, memory):
    def proposes(folder, remote):
        git("remote", "add", "origin", remote, cwd=folder)
        commit_all(folder.name, cwd=folder)
        return Memory.open(start=folder).inbox.propose("Use pnpm", source="test")

    memory.inbox.drop(proposes(repo, "https://me:secret@example.invalid/team/shop.git").id)
    assert not proposes(new_repository(tmp_path / "a"), "git@example.invalid:team/shop")
    assert proposes(new_repository(tmp_path / "b"), "git@example.invalid:rivals/shop")
    assert b"secret" not in b"".join(tree(folders.data_folder()).values())


def test_an_empty_mark_in_an_inbox_without_a_note_counts(repo, store, tmp_path, memory):
    minor_fix("cart", repo)
    [guess] = memory.capture_git(dry_run=True).proposed
    mark = folders.data_folder() / "inbox" / folders.key_of(store) / "cases" / guess.id / "done"
    mark.parent.mkdir(parents=True)
    mark.touch()
    assert waiting(repo) == []
    assert waiting(repo.rename(tmp_path / "renamed")) == []


@pytest.mark.parametrize("kind", ["bugfix", "discovery"])
def test_a_commit_that_a_teammate_accepted_gets_no_second_record(repo, tmp_path, memory, kind):
    minor_fix("cart", repo)
    [guess] = memory.capture_git().proposed
    git("clone", "--quiet", repo, theirs := tmp_path / "theirs")
    as_them = {"cwd": theirs, "env": {"XDG_DATA_HOME": str(tmp_path / "their-data")}}
    zero("capture", "git", **as_them)
    zero("review", "--accept", guess.id, "--title", "Their words", "--type", kind, **as_them)
    commit_all(cwd=theirs)
    git("pull", "--quiet", theirs)
    with Memory.open() as pulled:
        assert pulled.inbox.list() == []
        assert pulled.inbox.accept(guess.id, title="Mine").action == "unchanged"
        pulled.inbox.restore(guess.id)
        assert titles(pulled.list()) == ["Their words"]
    shutil.rmtree(folders.data_folder())
    assert zero_json("capture", "git")["proposed"] == []


@pytest.mark.parametrize("settle", ["merge", "retire"])
def test_a_commit_whose_record_is_merged_or_retired_is_not_proposed(decided, memory, settle):
    [record] = memory.list()
    if settle == "merge":
        memory.merge(memory.save("An older report", type="bugfix").id, [record.id])
    else:
        memory.retire(record.id, "There is no tax any more")
    shutil.rmtree(folders.data_folder())
    assert sorted(titles(memory.capture_git().proposed)) == ["Fix the cart", "Fix the mail"]


def test_a_drop_and_an_accept_are_undone(decided, memory):
    [record] = memory.list()
    assert titles(zero_json("review", "--dropped")["results"]) == ["Fix the mail"]
    zero("review", "--undo", decided["mail"].short_id, "--undo", record.short_id)
    assert sorted(titles(memory.inbox.list())) == ["Better", "Fix the cart", "Fix the mail"]
    assert memory.inbox.get(decided["mail"].id).content == decided["mail"].content
    assert (memory.list(), memory.inbox.dropped()) == ([], [])
    assert "--dropped" in zero("review", "--undo", decided["mail"].id, code=None).stderr
    assert memory.inbox.accept(decided["tax"].id).files == ["tax.py"]


def test_a_guess_that_is_accepted_undone_and_dropped_leaves_no_text_in_the_repository(repo, memory):
    guess = memory.inbox.propose("Zebra crossing", "Giraffe", source="test")
    memory.inbox.restore(memory.inbox.accept(guess.id).id)
    assert memory.inbox.drop(guess.id).content == "Giraffe"
    assert b"Giraffe" not in b"".join(tree(repo).values())


def test_undoing_spares_a_record_that_has_become_work(memory):
    guess = memory.inbox.propose("Zebra crossing", "Giraffe", "bugfix", source="test")
    memory.work.reopen(memory.inbox.accept(guess.id).id)
    with pytest.raises(ConflictError, match="reopened"):
        memory.inbox.restore(guess.id)


def test_undoing_loses_no_later_edit_and_a_purge_leaves_no_text(home, memory):
    guess = memory.inbox.propose("Zebra crossing", "Giraffe", source="test")
    record = memory.inbox.accept(guess.id)
    memory.update(record.id, content="Corrected")
    with pytest.raises(ConflictError):
        memory.inbox.restore(guess.id)
    memory.delete(record.id, purge=True)
    kept = b"".join(tree(home / "data").values())
    assert b"Zebra" not in kept
    assert b"Giraffe" not in kept


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "pay.py",
            "def pay(o):\n    return send(o, key())\n",
            "def pay(o):\n    return send(o, o.key)\n",
        ),
        ("notes.txt", "one\n", "two\n"),
    ],
)
def test_a_fix_resolved_as_work_and_then_committed_is_one_record(repo, memory, name, before, after):
    (repo / name).write_text(before)
    commit_all("Start")
    memory.work.new("Customers are charged twice")
    (repo / name).write_text(after)
    memory.work.run(None, PASSES)
    memory.work.resolve(None, "ConfirmedCodeBug", "A new key for each attempt")
    commit_all(f"Fix double charge\n\n{CAUSE}\n\nDecision: keys come from orders")
    assert titles(memory.capture_git(last=1).saved) == ["Keys come from orders"]
    (repo / name).write_text(after + "\nLIMIT = 3\n")
    commit_all("Fix endless retries\n\nRoot cause: nothing limited them")
    assert titles(memory.capture_git().saved) == ["Fix endless retries"]
