from pathlib import Path

import pytest
from helpers import commit_all, found, git, new_repository, titles, tree, write_case

from zero_memory import Memory
from zero_memory.errors import (
    AmbiguousIdError,
    ConflictError,
    InvalidInputError,
    NotFoundError,
    StoreError,
)


def test_a_topic_is_an_upsert_per_project_and_scope(memory):
    first = memory.update(topic="architecture/auth-model", content="Sessions")
    assert (first.title, first.type, first.action) == ("Auth model", "architecture", "created")
    assert memory.save(topic="Architecture/Auth Model", content="JWT").id == first.id
    other = memory.update(topic="architecture/auth-model", content="Keys", project="api")
    mine = memory.update(topic="architecture/auth-model", content="Mine", scope="personal")
    assert len({first.id, other.id, mine.id}) == 3
    assert memory.get(first.id).content == "JWT"


def test_history_keeps_every_text(memory):
    for text in ("one", "two", "one", "three"):
        saved = memory.update(topic="config/port", content=text)
    assert [r.content for r in memory.history(saved.id)] == ["three", "one", "two", "one"]
    assert found("two") == []


def test_saving_twice_makes_one_record(store, memory):
    first = memory.save("Use UTC", "Everywhere.", "decision", session="a")
    before = tree(store)
    again = memory.save("use  UTC", "Everywhere.\n", "decision", session="b")
    assert (again.id, again.action) == (first.id, "unchanged")
    assert tree(store) == before
    assert memory.save("Use UTC", "Everywhere.", "decision", tags=["time"]).tags == ["time"]
    assert memory.save("Use UTC", "Except in mail.", "decision").id != first.id


def test_convention_is_a_pattern(memory):
    assert memory.save("Snake case", type="convention").type == "pattern"
    assert found("snake", type="convention") == ["Snake case"]


def test_delete_can_be_undone(store, memory):
    saved = memory.save("Keep me", "text")
    before = tree(store)
    memory.delete(saved.id)
    assert found("keep") == []
    assert titles(memory.deleted()) == ["Keep me"]
    with pytest.raises(NotFoundError, match="restore"):
        memory.get(saved.id)
    memory.restore(saved.id[:6])
    assert tree(store) == before
    assert found("keep") == ["Keep me"]


def test_purge_leaves_no_trace_in_the_store_or_the_index(store, home, memory):
    for number in range(5):
        memory.save(f"Other {number}")
    saved = memory.save("Zanzibar", "text")
    memory.update(saved.id, content="more")
    memory.delete(saved.id, purge=True)
    with pytest.raises(NotFoundError):
        memory.restore(saved.id)
    assert not any(b"anzibar" in data for data in (tree(store) | tree(home)).values())


def test_restore_does_not_double_a_topic(memory):
    old = memory.update(topic="config/port", content="80")
    memory.delete(old.id)
    memory.update(topic="config/port", content="8080")
    with pytest.raises(ConflictError, match="config/port"):
        memory.restore(old.id)
    memory.delete("config/port", purge=True)
    assert memory.restore("config/port").id == old.id


def test_ids_match_by_prefix_and_never_by_likeness(store, memory):
    for name in ("deploy", "deploy-one", "deploy-two"):
        write_case(store, name, f"# {name}\n")
    before = tree(store)
    assert (memory.get("deploy").id, memory.get("deploy-o").id) == ("deploy", "deploy-one")
    with pytest.raises(AmbiguousIdError, match="deploy-one"):
        memory.get("deploy-")
    for wrong in ("Deploy three", "", "..", "../cases/deploy"):
        with pytest.raises(NotFoundError):
            memory.update(wrong, content="x")
    assert tree(store) == before


def test_a_stale_version_is_a_conflict(memory):
    read = memory.save("Shared", "one")
    memory.update(read.id, content="two", version=read.version)
    with pytest.raises(ConflictError):
        memory.update(read.id, content="three", version=read.version)
    assert memory.get(read.id).content == "two"


@pytest.mark.parametrize(
    "arguments",
    [{}, {"title": " "}, {"title": "T", "type": "idea"}, {"title": "\udc80"}, {"topic": "/"}],
)
def test_bad_input_writes_nothing(store, memory, arguments):
    with pytest.raises(InvalidInputError):
        memory.save(**arguments)
    assert not store.exists()


def test_personal_records_stay_outside_and_are_found(repo, home, memory):
    saved = memory.save("I like tabs", type="preference", scope="personal")
    assert Path(saved.path).is_relative_to(home)
    assert found("tabs") == ["I like tabs"]
    assert "I like tabs" in memory.context().markdown
    assert git("status", "--porcelain") == ""


def test_the_store_is_found_upwards_and_reading_makes_none(repo, monkeypatch):
    (repo / "src").mkdir()
    monkeypatch.chdir(repo / "src")
    assert found("anything") == []
    assert not (repo / "zero-memory").exists()
    assert Memory.open().save("T").path.startswith(str(repo / "zero-memory" / "cases"))


def test_worktrees_and_clones_agree_on_the_project(repo, tmp_path, memory):
    commit_all()
    git("worktree", "add", "--quiet", tmp_path / "feature")
    assert Memory.open(tmp_path / "feature" / "zero-memory").save("Early").project == "shop"
    memory.save("First")
    commit_all()
    git("clone", "--quiet", repo, tmp_path / "copy")
    git("remote", "remove", "origin", cwd=tmp_path / "copy")
    assert Memory.open(tmp_path / "copy" / "zero-memory").save("Second").project == "shop"


def test_a_source_checkout_is_not_a_store(tmp_path, monkeypatch):
    checkout = new_repository(tmp_path / "zero-memory")
    (checkout / "pyproject.toml").touch()
    with pytest.raises(StoreError, match="source code"):
        Memory.open().save("T")
    monkeypatch.chdir(checkout)
    assert Memory.open().root == checkout / "zero-memory"


def test_a_topic_that_is_only_personal_is_updated_there(repo, memory):
    mine = memory.save(topic="preference/editor", content="vim", scope="personal")
    assert memory.update(topic="preference/editor", content="private").id == mine.id
    assert memory.get("preference/editor").content == "private"
    assert git("status", "--porcelain") == ""


def test_a_corrected_section_corrects_its_key(store, memory):
    write_case(store, "a", "---\nroot_cause: Old\ntags:\n  - x  # why\n---\n## Root cause\nOld\n")
    saved = memory.update("a", content="## Root cause\nNew", tags=["y"])
    assert saved.root_cause == "New"
    assert "tags:\n  - x  # why\n  - y\n" in Path(saved.path).read_text()


def test_purging_a_personal_record_clears_every_projects_index(home, tmp_path, memory):
    saved = memory.save("Zanzibar", scope="personal")
    Memory.open(tmp_path / "other").delete(saved.id, purge=True)
    assert not any(b"anzibar" in data for data in tree(home).values())
    assert memory.search("zanzibar") == []


def test_a_deleted_id_does_not_come_to_mean_a_longer_one(store, memory):
    for name in ("bug-1", "bug-12"):
        write_case(store, name, f"# {name}\n")
    memory.delete("bug-1")
    with pytest.raises(NotFoundError):
        memory.delete("bug-1")


def test_corrected_indentation_is_kept(memory):
    first = memory.save("Retry loop", "for x in y:\n    try()\n    done()")
    again = memory.save("Retry loop", "for x in y:\n    try()\ndone()")
    assert (again.id, again.content) == (first.id, "for x in y:\n    try()\ndone()")


def test_a_cause_is_corrected_in_its_key_and_its_section(store, memory):
    write_case(
        store, "a", "---\nroot_cause: Old\n---\n# T\n\n## Root cause\n\nOld\n\n## Proof\n\nP\n"
    )
    record = memory.update("a", root_cause="New", fix="Mended")
    assert (record.text("root_cause"), record.text("fix_summary")) == ("New", "Mended")
    assert record.content == "# T\n\n## Root cause\n\nNew\n\n## Proof\n\nP\n\n## Fix\n\nMended"
