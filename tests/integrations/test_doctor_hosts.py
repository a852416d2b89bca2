import json
import os
import time

import pytest
from helpers import SCRIPTS, tree, zero, zero_json
from setup_helpers import install, write, write_released_settings

from zero_memory.integrations.setup import health


def checked(repo):
    return {host.host: host for host in health.check_hosts(repo, repo / "zero-memory")}


@pytest.fixture
def no_zero(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "tools"))
    return tmp_path / "tools" / "zero"


def test_each_host_that_is_set_up_is_reported(repo):
    assert zero_json("doctor") == {"results": [], "hosts": []}
    install("claude-code")
    install("claude-code", user=True)
    install("vscode", user=True)
    before = tree(repo)
    assert zero("doctor").stdout.count("No hook has fired") == 1
    assert tree(repo) == before
    event = {"hook_event_name": "SessionStart", "session_id": "a", "cwd": str(repo)}
    zero("hook", "--host", "claude-code", stdin=json.dumps(event))
    claude, vscode = zero_json("doctor")["hosts"]
    assert claude.pop("hook_last_fired").startswith(time.strftime("%Y-", time.gmtime()))
    assert claude == {
        "host": "claude-code",
        "scopes": ["project", "user"],
        "zero": str(SCRIPTS / "zero"),
        "server_starts": True,
        "has_hooks": True,
        "notes": [],
    }
    assert (vscode["scopes"], vscode["hook_last_fired"]) == (["user"], None)


def test_committed_settings_do_not_fail_ci(repo, no_zero):
    write_released_settings()
    write(".codex/hooks.json", "{")
    said = zero("doctor", env={"PATH": str(no_zero.parent)}).stdout
    assert said.count("`zero` is not on PATH") == 6
    assert ".mcp.json is out of date. Run `zero setup claude-code`." in said
    assert ".codex/hooks.json needs an edit by hand" in said
    assert ".opencode/plugins/zero.js is missing" in said


def test_a_program_in_the_repository_is_not_run(repo, tmp_path):
    own = write(repo / "zero", f'#!/bin/sh\n: >"{tmp_path}/ran"\n', 0o755)
    write(".mcp.json", json.dumps({"mcpServers": {"zero": {"command": str(own), "args": ["mcp"]}}}))
    [host] = zero_json("doctor", env={"PATH": f".{os.pathsep}{SCRIPTS}"})["hosts"]
    assert host["server_starts"]
    assert ".mcp.json starts zero with a command of its own, which was not tried." in host["notes"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("#!/bin/sh\necho 'No module named mcp' >&2\n", "said: No module named mcp"),
        ("#!/bin/sh\necho 0\n", "another program"),
        ("#!/gone/python\n", "cannot be run"),
        ("#!/bin/sh\nwhile read _; do :; done\n", "no answer"),
    ],
)
def test_a_server_that_does_not_start_is_explained(repo, no_zero, monkeypatch, script, said):
    monkeypatch.setattr(health, "_TIMEOUT_SECONDS", 2)
    install("vscode")
    write(no_zero, script, 0o755)
    host = checked(repo)["vscode"]
    assert not host.server_starts
    assert said in host.notes[0]


def test_the_plugin_counts_unless_the_project_switches_it_off(repo, home, no_zero):
    write(home / ".claude/settings.json", '{"enabledPlugins": {"zero-memory@any": true}}')
    assert checked(repo)["claude-code"].scopes == ["plugin"]
    write(".claude/settings.local.json", '{"enabledPlugins": {"zero-memory@any": false}}')
    assert checked(repo) == {}


def test_a_missing_git_is_reported(repo, tmp_path):
    zero("mem", "save", "--title", "Orders are rounded", "--content", "Down.")
    assert "Install git" in zero("doctor", env={"PATH": str(tmp_path)}).stderr


def test_a_session_gets_its_pack_without_git(repo, tmp_path):
    no_git = {"PATH": str(tmp_path)}
    write("cart.py", "total = 0\n")
    saving = ("--title", "Orders are rounded", "--content", "Down.", "--file", "cart.py")
    assert "not committed" in zero("mem", "save", *saving, "--commit", env=no_git).stderr
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "a"})
    assert "Orders are rounded" in zero("hook", stdin=event, env=no_git).stdout
