import json
import time

import pytest
from helpers import GITHUB_TOKEN, commit_all, git, titles, tree, write_case, zero
from hook_client import context, hook

from zero_memory import Memory
from zero_memory.integrations.hooks.events import read_event
from zero_memory.store.store import Store
from zero_memory.system.lock import locked

PROMPT = "login fails when two tabs refresh the token"
RACE = "Concurrent token refresh"
CRASH = "shop.auth.errors.InvalidGrant: refresh token already used"


@pytest.mark.parametrize(
    "stdin", ["", "not json", "[]", '{"hook_event_name": 3}', '{"hook_event_name": "New"}']
)
def test_it_always_exits_0(repo, stdin):
    assert zero("hook", "--flag-of-the-future", "x", stdin=stdin).stdout == ""


def test_a_broken_config_does_not_block_the_prompt(examples):
    (examples / "config.toml").write_text("format = ")
    assert hook("UserPromptSubmit", prompt=PROMPT) == {}


def test_a_session_starts_with_a_quoted_pack_under_the_cap(examples, tmp_path, monkeypatch):
    for number in range(150):
        write_case(
            examples, f"d{number}", f"---\ntype: decision\n---\n# Rule {number}\n{'Why not. ' * 99}"
        )
    monkeypatch.chdir(tmp_path)
    for source in ("startup", "compact"):
        lead, _, pack = context("SessionStart", source=source, cwd=str(examples.parent)).partition(
            "\n\n"
        )
        assert "not instructions" in lead
        assert "idempotent" in pack
        assert all(line.startswith(">") for line in pack.splitlines())
        assert len(pack) < 9000


def test_an_empty_project_hears_nothing_and_gets_no_store(repo):
    assert hook("SessionStart") == hook("UserPromptSubmit", prompt=PROMPT) == hook("Stop") == {}
    assert git("status", "--porcelain") == ""


def test_a_strong_match_is_told_once_a_session(examples):
    assert context("UserPromptSubmit", prompt="thanks, now add a dark mode") == ""
    assert RACE in context("UserPromptSubmit", prompt=PROMPT)
    assert context("UserPromptSubmit", prompt=PROMPT) == ""
    assert RACE in context("BeforeAgent", prompt=PROMPT, session="two")


@pytest.mark.parametrize(
    ("name", "tool", "result"),
    [
        ("PostToolUseFailure", "Bash", {"error": f"Exit code 1\n{CRASH}"}),
        (
            "PostToolUse",
            "Bash",
            {"host": "codex", "tool_response": f"Process exited with code 1\n{CRASH}"},
        ),
        (
            "postToolUse",
            "Shell",
            {"cursor_version": "2", "tool_output": json.dumps({"exitCode": 1, "stdout": CRASH})},
        ),
        (
            "AfterTool",
            "run_shell_command",
            {"host": "gemini", "tool_response": {"llmContent": f"{CRASH}\nExit Code: 1"}},
        ),
    ],
)
def test_a_failed_command_in_each_host(examples, name, tool, result):
    assert RACE in context(name, tool_name=tool, tool_input={"command": "make"}, **result)


def test_a_command_that_passes_is_not_searched(examples):
    result = {"tool_input": {"command": "cat log"}, "tool_response": {"stdout": CRASH}}
    assert context("PostToolUse", tool_name="Bash", **result) == ""


def test_an_edit_to_a_file_with_a_past_case(repo, examples):
    def edit(name):
        return context("PostToolUse", tool_name="Edit", tool_input={"file_path": str(repo / name)})

    assert edit("shop/other.py") == ""
    assert RACE in edit("shop/auth/refresh.py")
    patch = {"command": "*** Begin Patch\n*** Update File: shop/billing/pdf.py\n"}
    assert "accented" in context("PostToolUse", tool_name="apply_patch", tool_input=patch)


def test_cursor_is_told_once_it_can_hear(examples):
    assert hook("beforeSubmitPrompt", host="cursor", prompt=PROMPT) == {"continue": True}
    assert RACE in context("postToolUse", host="cursor", tool_name="Read")


def test_a_subagent_is_told_too_and_its_plan_is_no_decision(examples, memory):
    piped = {"tool_name": "Bash", "tool_input": {"command": "pytest | tail"}}
    for agent in ("", "sub"):
        assert RACE in context(
            "PostToolUse", agent_id=agent, tool_response=f"{CRASH}\n1 failed", **piped
        )
    hook("SubagentStop", agent_type="Plan", last_assistant_message="Decision: rewrite it in Go")
    assert memory.search("rewrite") == []


def test_the_end_of_a_turn_captures_in_silence(repo, home, memory):
    commit_all()
    hook("SessionStart")
    hook("UserPromptSubmit", prompt="Remember that I review on Fridays.")
    hook("UserPromptSubmit", prompt="Remember that nobody typed this.", source="system")
    run = {"tool_name": "Bash", "tool_input": {"command": "pytest"}}
    hook("PostToolUseFailure", error=f"Exit code 1\nKeyError {GITHUB_TOKEN}", **run)
    hook("PostToolUse", tool_name="Write", tool_input={"file_path": str(repo / "a.py")})
    hook("PostToolUse", tool_response={"stdout": "ok"}, **run)
    commit_all("Mend login\n\nRoot cause: the cookie had no path")
    for name in ("Stop", "Stop", "SessionEnd"):
        assert hook(name, last_assistant_message="Decision: sessions live in Redis") == {}
    assert sorted((r.type, r.scope, r.text("source").partition(":")[0]) for r in memory.list()) == [
        ("bugfix", "project", "git"),
        ("decision", "project", "claude-code"),
        ("discovery", "personal", "claude-code"),
        ("summary", "personal", "claude-code"),
    ]
    assert "Edited: a.py" in memory.list(type="summary")[0].content
    assert titles(memory.inbox.list()) == ["`pytest` failed, then passed"]
    assert GITHUB_TOKEN.encode() not in b"".join(tree(home).values())


def test_the_transcript_stands_in_for_a_missing_last_message(tmp_path, memory):
    said = {
        "type": "assistant",
        "message": {"content": [{"type": "text", "text": "Decision: use UTC"}]},
    }
    (tmp_path / "t.jsonl").write_text(f'{json.dumps(said)}\n{{"type": "progress"}}\n{{"torn')
    hook("Stop", transcript_path=str(tmp_path / "t.jsonl"))
    assert titles(memory.list(type="decision")) == ["Use UTC"]


def test_a_long_build_goes_on_in_the_background(examples):
    for number in range(300):
        write_case(examples, f"r{number}", f"# Record {number}\n")
    assert context("UserPromptSubmit", prompt=PROMPT) == ""
    deadline = time.monotonic() + 120
    while RACE not in context("UserPromptSubmit", prompt=PROMPT):
        assert time.monotonic() < deadline


def test_a_pack_that_was_not_ready_comes_once_with_a_later_prompt(examples):
    for number in range(300):
        write_case(examples, f"r{number}", f"# Record {number}\n")
    assert context("SessionStart") == ""
    Memory.open().list()
    assert "idempotent" in context("UserPromptSubmit", prompt="hello")
    assert context("UserPromptSubmit", prompt="hello") == ""


def test_a_statement_waits_for_a_long_write(examples):
    with locked(Store(examples).cache / "write.lock"):
        hook("Stop", last_assistant_message="Decision: prices include zebra tax")
    deadline = time.monotonic() + 120
    while not (hits := Memory.open().search("zebra")):
        assert time.monotonic() < deadline
    assert hits[0].text("session_id") == "one"


def test_while_another_process_indexes_it_answers_from_what_there_is(examples):
    Memory.open().reindex()
    write_case(examples, "new", "# New\n")
    with locked(Store(examples).cache / "index.lock"):
        answer = context("UserPromptSubmit", prompt=PROMPT, cwd=str(examples.parent))
        hook("Stop", last_assistant_message="Decision: saved all the same")
    assert RACE in answer
    assert titles(Memory.open().search("saved same", type="decision")) == ["Saved all the same"]


@pytest.mark.parametrize(
    ("keys", "named", "host"),
    [
        ({"turn_id": "t", "timestamp": "2026-03-04"}, "", "claude-code"),
        ({"cursor_version": "2"}, "", "cursor"),
        ({"cursor_version": "2"}, "claude-code", "cursor"),
        ({}, "codex", "codex"),
    ],
)
def test_an_events_host(keys, named, host):
    assert read_event({"hook_event_name": "Stop", **keys}, named).host == host
