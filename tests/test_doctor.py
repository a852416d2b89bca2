import pytest
from helpers import found, write_case, zero, zero_json

CONFLICT = "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> side\n"


def test_the_examples_are_healthy(examples):
    assert "No problems" in zero("doctor").stderr


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("---\n" + CONFLICT.format("title: Ours", "title: Theirs") + "---\n", "conflict"),
        ("---\ntitle: Ours\n---\n" + CONFLICT.format("a", "b"), "conflict"),
        ("---\ntitle: Ours\nproof:\n  - file: gone.txt\n---\n", "missing_proof"),
        ("---\ntitle: Ours\nproof:\n  - file: ../../config.toml\n---\n", "unsafe_proof"),
        ("---\ntitle: Ours\nid: another\n---\n", "id_mismatch"),
    ],
)
def test_a_fault_is_named_while_the_record_stays_searchable(store, text, kind):
    path = write_case(store, "a", text)
    [problem] = zero_json("doctor", code=1)["results"]
    assert (problem["kind"], problem["path"]) == (kind, str(path))
    assert problem["remedy"] in zero("doctor", code=1).stdout
    assert found("ours") == ["Ours"]


def test_markers_in_a_code_fence_are_a_quotation(memory):
    memory.save("How conflicts look", f"```\n{CONFLICT.format('a', 'b')}```")
    assert memory.doctor() == []


def test_a_duplicate_topic_is_folded_into_the_newer_record(store, memory):
    for name, day in (("old", 1), ("new", 2)):
        write_case(store, name, f"---\ntopic_key: a/b\nupdated: 2026-01-0{day}\n---\n{name}\n")
    assert [problem.kind for problem in memory.doctor()] == ["duplicate_topic"]
    assert memory.doctor(fix=True) == []
    assert [record.id for record in memory.list()] == ["new"]
    assert [record.content for record in memory.history("new")] == ["new", "old"]


def test_a_record_in_the_wrong_place(store, memory):
    (store / "cases").mkdir(parents=True)
    (store / "cases" / "note.md").write_text("# Note\n")
    assert "cases/note/final-classification.md" in memory.doctor()[0].remedy


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("format = 2", "Upgrade"),
        ("project = shop", "invalid TOML"),
        ('auto_commit = "no"', "true or false"),
        ('language = "elvish"', "spanish"),
    ],
)
def test_a_bad_config_is_named_by_every_command(store, config, cause):
    store.mkdir()
    (store / "config.toml").write_text(config)
    assert cause in zero("doctor", code=1).stdout
    assert cause in zero("mem", "save", "--title", "T", code=1).stderr
