"""Files as people write them by hand."""

import frontmatter
import pytest
from helpers import found, write_case

from zero_memory.errors import LimitError, UnreadableError
from zero_memory.formats.record_file import parse_record


def parse(header, body="Notes."):
    return parse_record(f"---\n{header}\n---\n\n{body}\n".encode(), "x")


@pytest.mark.parametrize(
    "title",
    [
        "Queue: stuck after restart",
        "Crash since PR #7",
        "no",
        "null",
        "0042",
        "[ui] Button overlaps",
        "[WIP]",
        "*.pyc files are shipped",
        "@mention breaks mail",
        "`make` loops",
        '"Save" does nothing',
        "It's 50% slower: why?",
        "!!python/object/apply:os.system [ls]",
        "#12 is back",
        "{name} is not replaced",
    ],
)
def test_an_unquoted_title_is_taken_as_typed(title):
    assert parse(f"title: {title}\ntype: bugfix").record.title == title


def test_scalars_stay_text_and_comments_stay_comments():
    record = parse("commit: 0012e34\ntags: [2.50, off, 9:15]\ntype: Config # for now").record
    assert (record.text("commit"), record.type) == ("0012e34", "config")
    assert record.tags == ["2.50", "off", "9:15"]


def test_a_case_needs_no_type_and_may_fold_its_values():
    record = parse(
        "Outcome: wont fix\nResolved: 2 May 2026\nRoot Cause: Two writers: one\n  overwrote #2.\n"
        "proof:\n  - type: diff\n    file: sessions/s001/diff.patch"
    ).record
    assert (record.type, record.outcome, record.text("resolved")) == (
        "case",
        "WontFix",
        "2026-05-02",
    )
    assert record.root_cause == "Two writers: one overwrote #2."
    assert record.proof == [{"type": "diff", "file": "sessions/s001/diff.patch"}]
    assert not record.verified


@pytest.mark.parametrize(
    ("date", "cause"),
    [("2026-02-31", "not a date"), ("05/06/2026", "day or the month"), ("May 2026", "not a date")],
)
def test_a_doubtful_date_is_kept_and_named(date, cause):
    record, _, [problem] = parse(f"title: T\nresolved: {date}")
    assert record.text("resolved") == date
    assert cause in problem.message
    assert problem.line == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_clean_record(encoding, newline):
    text = "---\ntitle: Café closed\n---\n\nOne\nTwo\n".replace("\n", newline)
    record = parse_record(text.encode(encoding), "x").record
    assert (record.title, record.content) == ("Café closed", "One\nTwo")


def test_plain_markdown_is_a_record(store, memory):
    write_case(store, "retries", "# Retries need jitter\n\nOr all clients return at once.\n")
    assert memory.get("retries").title == "Retries need jitter"
    memory.update("retries", content="Use full jitter.")
    assert found("jitter") == ["Retries need jitter"]


def test_an_edit_touches_only_its_keys(store, memory):
    header = "\ufeff---\nTitle: Bug #3: again\n# agreed\ncontent: x\ntags: a, b\n\n500: up\n"
    header = header.replace("\n", "\r\n")
    path = write_case(store, "odd", header + "---\r\n\r\nBody\r\n")
    saved = memory.update("odd", tags=["c"])
    edited = header.replace("tags: a, b", "tags: [a, b, c]")
    expected = f"{edited}updated: {saved.text('updated')}\r\n---\r\n\r\nBody\r\n"
    assert path.read_bytes() == expected.encode()
    shown = saved.to_json()
    assert (shown["content"], shown["shadowed"], shown["500"]) == ("Body", {"content": "x"}, "up")


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        ('---\ntype: bugfix\ntitle: "Drifts\n---\n', "never closed", 3),
        ("---\ntitle: T\n\nBody\n", "never closed", 1),
        ("---\ntitle: A\nTitle: B\n---\n", "twice", 3),
        ("---\n- a\n---\n", "no keys", 2),
        ("---\nx: " + "[" * 21 + "]" * 21 + "\n---\n", "20 levels", 2),
    ],
)
def test_a_broken_file_is_named_left_alone_and_stops_nothing(
    store, memory, listener, text, cause, line
):
    path = write_case(store, "broken", text)
    memory.save("Healthy neighbour")
    assert len(memory.search("neighbour")) == 1
    assert "1 file is unreadable" in listener.warnings[-1]
    [problem] = memory.doctor()
    assert (problem.path, problem.line) == (str(path), line)
    assert cause in problem.message
    with pytest.raises(UnreadableError, match=cause):
        memory.update("broken", content="new")
    assert path.read_text() == text


def test_a_broken_topic_is_not_started_again(store, memory):
    write_case(store, "broken", '---\ntopic_key: config/ports\ntitle: "Ports\n---\n')
    with pytest.raises(UnreadableError):
        memory.update(topic="config/ports", content="8080")


def test_aliases_work_but_cannot_multiply():
    assert parse("a: &x [1, 2]\nb: *x").record.fields["b"] == ["1", "2"]
    levels = [f"k{n + 1}: &k{n + 1} [{', '.join([f'*k{n}'] * 9)}]" for n in range(9)]
    with pytest.raises(UnreadableError, match="aliases"):
        parse("\n".join(["k0: &k0 [x]", *levels]))


def test_a_record_past_the_limit_is_refused_whole(store, memory):
    with pytest.raises(LimitError, match="1 MiB"):
        memory.save("Big", "é" * 600_000)
    assert not store.exists()


def test_other_yaml_readers_and_grep_see_what_we_wrote(memory):
    title = "It's slow: " + "very " * 40 + "slow #1 é"
    saved = memory.save(title, "Body", tags=["1.10", "no"])
    post = frontmatter.load(saved.path)
    assert (post["title"], post["tags"], post.content) == (title, ["1.10", "no"], "Body")
    with open(saved.path, encoding="utf-8") as file:
        assert title in file.read()
