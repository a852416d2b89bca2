import gzip
import json

import pytest
from helpers import GITHUB_TOKEN, by_title, new_repository, tree, zero

from zero_memory.errors import InvalidInputError, UnreadableError
from zero_memory.formats.adr import read_adr
from zero_memory.transfer.engram import CHUNK_BYTES

ADR = "# 1. Use Postgres\n\nDate: 2026-01-05\n\n## Status\n\nAccepted\n\n## Decision\n\nWe do.\n"
ISSUE = {
    "number": 7,
    "title": "Cart is empty",
    "state": "CLOSED",
    "stateReason": "NOT_PLANNED",
    "body": "After\r\nlogin",
    "labels": [{"name": "bug"}],
    "comments": [{"body": "By design"}],
    "closedAt": "2026-03-02T10:00:00Z",
    "url": "https://github.com/example/shop/issues/7",
}
LATER = "2026-03-01 08:00:00.000000000"


def row(number, **keys):
    return {
        "id": number,
        "session_id": "s1",
        "type": "decision",
        "title": f"Row {number}",
        "content": "Text",
        "project": "shop",
        "scope": "project",
        "created_at": "2026-02-28 21:16:30",
    } | keys


def export(*rows, **keys):
    return json.dumps({"sessions": None, "observations": rows, "prompts": None} | keys)


def chunk(*rows, **keys):
    return gzip.compress(export(*rows, **keys).encode())


def test_engram_shares_no_deleted_personal_or_prompt_text(load, memory, store):
    rows = [
        row(1, content=f"Token {GITHUB_TOKEN}", type="Learning", title="\x1b[32mRow 1\x1b[0m\0"),
        row(2, content="Hush", scope="personal"),
        row(3, content="Hush", deleted_at=LATER),
        row(4, title=["a"]),
    ]
    report = load("e.json", export(*rows, prompts=[{"content": "Hush"}]))
    assert report.skipped == {"deleted in Engram": 1, "raw prompt": 1}
    assert [p.message for p in report.problems] == [
        "observation 4 in the list was left out: `title` is not text"
    ]
    first, second = by_title(memory)["Row 1"], by_title(memory)["Row 2"]
    assert (first.type, first.tags, second.scope) == ("discovery", ["learning"], "personal")
    assert first.text("created") == "2026-02-28T21:16:30Z"
    assert load(".engram", {"chunks/a.jsonl.gz": chunk(row(2, content="Hush"))}).created == 0
    shared = b"".join(tree(store).values()).decode()
    assert "Hush" not in shared
    assert GITHUB_TOKEN not in shared


def test_engram_rows_neither_collide_nor_double_nor_go_back(load, memory):
    load("a.json", export(row(1), row(2)))
    assert load("b.json", export(row(1, session_id="s2", title="Other"))).created == 1
    assert load("a.json", export(row(1, title="Renamed", updated_at=LATER))).updated == 1
    report = load(".engram", {"chunks/a.jsonl.gz": chunk(row(1), row(2, sync_id="obs-2"))})
    assert (report.unchanged, report.skipped) == (1, {"older than the record here": 1})
    assert sorted(by_title(memory)) == ["Other", "Renamed", "Row 2"]


def test_a_topic_keeps_one_record(load, memory):
    memory.save(title="Ours", content="Kept", topic="db/engine")
    rows = [
        row(1, topic_key="DB/Engine"),
        row(2, topic_key="auth"),
        row(3, topic_key="auth", updated_at=LATER),
    ]
    assert load("e.json", export(*rows)).skipped == {"another record has this topic": 2}
    assert sorted(by_title(memory)) == ["Ours", "Row 3"]


def test_project_picks_one_of_engrams(load):
    both = export(row(1), row(2, project="blog"))
    with pytest.raises(InvalidInputError, match="blog, shop"):
        load("e.json", both, project="shoe")
    assert load("e.json", both, project="shop").skipped == {"of another project": 1}
    assert "blog" in load("e.json", both).warnings[0]


def test_other_projects_are_shared_only_when_they_are_named(load, memory):
    rows = [row(1), row(2, project="blog"), row(3, project="blog", scope="personal")]
    assert load("e.json", export(*rows)).skipped == {"of another project": 1}
    assert sorted(by_title(memory)) == ["Row 1", "Row 3"]
    assert load("e.json", export(*rows), project="blog").created == 1
    rows[1] |= {"content": "Newer", "updated_at": LATER}
    assert load("e.json", export(*rows)).updated == 1


def test_bad_chunks_are_named_and_mutations_apply(load, memory):
    payload = json.dumps(row(2, title="Edited", updated_at=LATER))
    mutations = [
        {"entity": "observation", "entity_key": "obs-1", "op": "delete"},
        {"entity": "observation", "entity_key": "obs-2", "op": "upsert", "payload": payload},
    ]
    folder = {
        "manifest.json": '{"chunks": [{"id": "gone"}]}',
        "chunks/a.jsonl.gz": chunk(mutations=mutations),
        "chunks/b.jsonl.gz": chunk(row(1, sync_id="obs-1"), row(2, sync_id="obs-2")),
        "chunks/c.jsonl.gz": chunk(row(3))[:30],
        "chunks/d.jsonl.gz": gzip.compress(bytes(CHUNK_BYTES + 1), 1),
    }
    assert [problem.message for problem in load(".engram", folder).problems] == [
        "the chunk gone.jsonl.gz is missing",
        "it is not a whole gzip file",
        "it expands past the limit of 64 MiB",
    ]
    assert list(by_title(memory)) == ["Edited"]


def test_closed_github_issues_become_cases(load, memory):
    report = load("i.json", json.dumps([ISSUE, ISSUE | {"state": "OPEN"}, 3]))
    assert (report.created, report.skipped, len(report.problems)) == (1, {"unresolved": 1}, 1)
    (case,) = memory.list()
    assert (case.outcome, case.tags, case.date) == ("WontFix", ["bug"], "2026-03-02T10:00:00Z")
    assert case.content == "After\nlogin\n\n## Comments\n\nBy design"
    elsewhere = ISSUE | {"url": "https://github.com/example/blog/issues/7"}
    report = load("i.json", json.dumps([ISSUE | {"title": "New"}, elsewhere]))
    assert (report.created, report.updated) == (1, 1)
    with pytest.raises(UnreadableError, match="with `state`"):
        load("i.json", '[{"number": 1, "title": "A"}]')


@pytest.mark.parametrize("captured", [False, True])
def test_an_edited_adr_updates_its_one_record(load, memory, captured):
    if captured:
        fields, text = read_adr(ADR.encode(), "0001-db.md")
        keys = {key: fields[key] for key in ("title", "type", "source")}
        memory.save(content=text, topic=fields["topic_key"], **keys)
    load("adr", {"0001-db.md": ADR, "README.md": "# Index", "template.md": "# T"})
    edited = ADR.replace("Postgres", "SQLite").replace("01-05", "02-06")
    assert load("adr", {"0001-db.md": edited}).updated == 1
    assert [(r.title, r.topic_key) for r in memory.list()] == [("Use SQLite", "adr/0001-db")]
    memory.update(memory.list()[0].id, content="Mine")
    assert load("adr", {"0001-db.md": ADR}).updated == 0


def test_notes_keep_their_scope_and_follow_edits(load, memory, tmp_path):
    folder = {
        "MEMORY.md": "- [Role](role.md) - who",
        "role.md": "---\nname: Role\nmetadata:\n  type: user\n---\nA tester",
        "terse.md": "---\nname: Terse\ntype: feedback\n---\nBe brief",
        "2026-01-02-deploy.md": "---\ntitle: Deploy\ntags: [ops]\n---\n# Deploy\nOn Fridays",
        "bad.md": "---\nname: Never closed",
    }
    assert [p.path[-6:] for p in load("a/memory", folder).problems] == ["bad.md"]
    assert {title: (r.scope, r.type, r.content) for title, r in by_title(memory).items()} == {
        "Role": ("personal", "preference", "A tester"),
        "Terse": ("personal", "preference", "Be brief"),
        "Deploy": ("project", "discovery", "On Fridays"),
    }
    assert load("a/memory", {"2026-01-02-deploy.md": "# Ship\nOn Mondays"}).updated == 1
    assert load("b/memory", {"role.md": "---\ntype: user\n---\nA writer"}).created == 1
    done = zero("import", tmp_path / "a/memory", "--from", "notes", code=1)
    assert "3 unchanged" in done.stdout
    assert "bad.md:1: the front matter is never closed" in done.stderr


@pytest.mark.parametrize("path", ["docs/adr/0001-database.md", "notes/deploy.md"])
def test_two_repositories_files_of_one_name_are_two_records(memory, tmp_path, path):
    for name in ("billing", "search"):
        file = new_repository(tmp_path / name) / path
        file.parent.mkdir(parents=True)
        file.write_text(f"# About {name}\n\nText.\n")
        assert memory.import_from(file.parent).created == 1


def test_each_services_first_adr_is_its_own_record(repo, memory):
    names = [f"{service}/docs/adr/0001-database.md" for service in ("billing", "search")]
    for name in names:
        (repo / name).parent.mkdir(parents=True)
        (repo / name).write_text(f"# Database\n\nFor {name}.\n")
    topics = [record.topic_key for record in memory.capture_adrs(names).saved]
    assert topics == ["adr/billing/0001-database", "adr/search/0001-database"]
    assert memory.import_from((repo / names[0]).parent).unchanged == 1


def test_an_id_that_is_not_valid_text_is_named(memory, tmp_path):
    rows = [{"id": 1, "sync_id": name, "title": "T", "content": "c"} for name in ("\udc80", "b")]
    (tmp_path / "engram.json").write_text(json.dumps({"observations": rows}))
    done = zero("import", tmp_path / "engram.json", "--json", code=1)
    assert (json.loads(done.stdout)["created"], "not valid text" in done.stdout) == (1, True)
