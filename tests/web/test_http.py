import socket
import sys
from pathlib import Path

import httpx
import pytest
from helpers import SCRIPTS, run, serving, titles, write_case, zero, zero_json, zero_process
from mcp_client import connected

from zero_memory.web.server import token_for

TOKEN = "a-token-of-some-length"


@pytest.fixture
def http(examples):
    with (
        serving() as address,
        httpx.Client(base_url=address, trust_env=False, timeout=60) as client,
    ):
        yield client


def error(response):
    return response.status_code, response.json()["error"]["code"]


def test_regression_memory_is_newest_first_among_good_matches(examples, http):
    for day, (title, kind) in enumerate(
        [
            ("Auth timeout", "case"),
            ("Timeout in the auth proxy of the staging cluster", "bugfix"),
            ("Mail timeout", "bugfix"),
            ("Auth timeout is 5 s", "decision"),
        ],
        start=1,
    ):
        write_case(
            examples,
            f"r{day}",
            f"---\ntitle: {title}\ntype: {kind}\ncreated: 2026-10-0{day}\n---\n",
        )
    zero("mem", "save", "--title", "Wakes the server's index")

    def ids(**more):
        return [
            r["id"]
            for r in http.get("/regression-memory", params={"q": "auth timeout", **more}).json()[
                "results"
            ]
        ]

    assert ids() == ["r2", "r1"]
    assert ids(sort="relevance")[:2] == ["r1", "r2"]
    assert ids(limit=1, offset=1) == ids(until="2026-10-01") == ["r1"]
    assert ids(q="")[0] == "r3"


def test_records_and_their_errors(http):
    created = http.post("/api/records", json={"title": "Đã sửa", "content": "one"})
    assert (
        created.status_code,
        http.post("/api/records", json={"title": "Đã sửa", "content": "one"}).status_code,
    ) == (201, 200)
    path, version = f"/api/records/{created.json()['id']}", created.json()["version"]
    assert http.patch(path, json={"content": "two", "version": version}).json()["content"] == "two"
    assert error(http.patch(path, json={"content": "three", "version": version})) == (
        409,
        "conflict",
    )
    assert [r["content"] for r in http.get(f"{path}/history").json()["results"]] == ["two", "one"]
    assert error(http.patch(path, json={"contnet": "x"})) == (422, "invalid_input")
    assert error(http.patch(path, json={"content": "x" * 2**21})) == (413, "too_large")
    http.delete(path)
    assert error(http.get(path)) == error(http.get("/api/nothing")) == (404, "not_found")
    assert http.post(f"{path}/restore").json()["action"] == "restored"
    assert http.get("/api/stats").json()["outcomes_by_month"]["2026-03"] == {"ConfirmedCodeBug": 1}
    assert len(http.get("/api/export").json()["records"]) == 14


def test_an_edit_names_its_clashes_and_a_diff_is_checked(http, memory):
    record = memory.save("One")
    before = {"title": "One", "type": "discovery", "tags": [], "content": ""}
    edit, path = (
        {"before": before, "after": before | {"title": "Mine"}},
        f"/api/records/{record.id}",
    )
    memory.update(record.id, title="Theirs")
    refusal = http.post(f"{path}/edit", json=edit).json()["error"]
    assert refusal["clashes"] == [{"part": "title", "theirs": "Theirs", "mine": "Mine"}]
    assert (
        http.post(f"{path}/edit", json=edit | {"over": refusal["version"]}).json()["title"]
        == "Mine"
    )
    assert error(http.post("/api/check", json={"diff": "words"})) == (422, "invalid_input")
    assert http.get("/api/undone").json()["complete"]


def test_work_and_the_inbox(http, memory):
    work = http.post("/api/work", json={"title": "Invoice is off by a cent"}).json()
    assert work["similar"][0]["outcome"] == "IntendedBehavior"
    path, verdict = f"/api/work/{work['id']}", {"outcome": "Duplicate", "root_cause": "Rounding"}
    http.post(f"{path}/notes", json={"text": "Same as before"})
    assert error(http.post(f"{path}/resolve", json=verdict)) == (409, "no_proof")
    memory.work.run(None, [sys.executable, "-c", "print('checked')"])
    case = http.post(f"{path}/resolve", json=verdict).json()
    assert (
        http.get(f"/api/records/{case['id']}/files/{case['proof'][0]['file']}").text == "checked\n"
    )
    assert http.get(f"/api/records/{case['id']}/sessions").json()["results"][0]["id"] == "s001"
    assert http.post(f"{path}/reopen").json()["status"] == "OPEN"

    kept, dropped = (memory.inbox.propose(title, source="test") for title in ("Kept", "Dropped"))
    assert (
        http.post(f"/api/inbox/{kept.id}/accept", json={"type": "config"}).json()["type"]
        == "config"
    )
    http.delete(f"/api/inbox/{dropped.id}")
    assert http.get("/api/inbox").json() == {"results": []}
    assert http.get("/api/inbox?dropped=true").json()["results"][0]["id"] == dropped.id
    http.post(f"/api/inbox/{dropped.id}/restore")
    assert http.get("/api/review").json()["results"][0]["id"] == dropped.id


def test_proof_files_stay_inside_their_case_and_inert(examples, http, tmp_path):
    folder = write_case(examples, "a", "# A\n").parent
    (tmp_path / "outside.txt").write_text("outside")
    (folder / "link.txt").symlink_to(tmp_path / "outside.txt")
    for name in ("page.html", "picture.svg"):
        (folder / name).write_text("<script>alert(1)</script>")
        response = http.get(f"/api/records/a/files/{name}")
        assert response.headers["content-type"].startswith("text/plain")
        assert response.headers["x-content-type-options"] == "nosniff"
        assert "sandbox" in response.headers["content-security-policy"]
    for name in ("link.txt", "..%2F..%2F..%2F..%2Foutside.txt", str(tmp_path / "outside.txt")):
        assert error(http.get(f"/api/records/a/files/{name}")) == (404, "not_found")


def test_the_guard(http):
    assert error(http.get("/api/stats", headers={"Host": "evil.example"})) == (403, "foreign_host")
    for origin in ("http://evil.example", "null", "http://127.0.0.1:1"):
        sent = http.post("/api/records", json={"title": "T"}, headers={"Origin": origin})
        assert error(sent) == (403, "foreign_origin")
    assert (
        http.get("/api/stats", headers={"Origin": str(http.base_url).rstrip("/")}).json()["records"]
        == 13
    )
    assert error(http.post("/api/records", content=b" " * (8 * 2**20 + 1))) == (413, "too_large")
    assert error(http.post("/api/records", content=iter([b"{}"]))) == (411, "length_required")


def test_a_token_is_needed_off_loopback_and_checked(examples):
    assert token_for("127.0.0.1", None) is None
    assert len(token_for("0.0.0.0", None)) > 30
    with (
        serving("--token", TOKEN) as address,
        httpx.Client(base_url=address, trust_env=False) as http,
    ):
        assert error(http.get("/api/stats", headers={"Authorization": "Bearer no"})) == (
            401,
            "unauthorized",
        )
        assert http.get("/api/stats", headers={"Authorization": f"Bearer {TOKEN}"}).is_success
        assert http.get(f"/api/stats?token={TOKEN}").headers["location"].endswith("/api/stats")
        assert http.get("/api/stats").is_success


def test_a_taken_port_is_named(repo):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in zero_process("serve", "--port", taken.getsockname()[1], code=1).stderr


def test_cli_mcp_http_and_python_agree(http, memory):
    question = "cache stampede when the token expires"
    with connected() as agent:
        zero("mem", "save", "--title", "Cache stampede at midnight", "--topic", "bug/cache")
        agent.call("mem_update", topic_key="bug/cache", content="All keys expire at once")
        http.post("/api/records", json={"title": "Token cache is per process"})
        memory.save("Expire cache keys with jitter", type="decision")
        by_mcp = [
            agent.call("mem_search", query=question),
            agent.call("recall", text=question, limit=10),
        ]
        context_by_mcp = agent.call("mem_context")
    expected = [hit.to_json() for hit in memory.search(question)]
    assert titles(expected)[0] == "Cache stampede at midnight"
    assert zero_json("mem", "search", question)["results"] == expected
    assert http.get("/api/search", params={"q": question}).json()["results"] == expected
    assert http.post("/api/recall", json={"text": question}).json()["results"] == expected
    for answer in by_mcp:
        assert [(h["id"], h["score"]) for h in answer["results"]] == [
            (h["id"], h["score"]) for h in expected
        ]
    context = memory.context().markdown
    assert (
        context
        == context_by_mcp
        == zero("mem", "context").stdout
        == http.get("/api/context").json()["markdown"]
    )


@pytest.mark.long
def test_schemathesis_finds_no_server_error(http, memory, tmp_path):
    """Some ids are real, so that it gets past the 404s."""
    record, work = memory.list(type="case")[0].id, memory.work.new("Fuzzed").id
    config = Path(tmp_path / "schemathesis.toml")
    config.write_text(
        "".join(
            f'[[operations]]\ninclude-path-regex = "^/api/{route}/.id.(/(?!close).*)?$"\n'
            f'exclude-method = "DELETE"\nparameters = {{ "path.id" = "{name}" }}\n'
            for route, name in (("records", record), ("work", work))
        )
    )
    checks = (
        "--checks",
        "not_a_server_error",
        "--phases",
        "coverage,fuzzing",
        "--max-examples",
        "15",
        "--seed",
        "1",
    )
    command = [
        SCRIPTS / "schemathesis",
        "--config-file",
        config,
        "run",
        f"{http.base_url}/openapi.json",
        *checks,
    ]
    assert "passed" in run(command, cwd=tmp_path, env={"NO_PROXY": "127.0.0.1"}).stdout
    assert memory.doctor() == []


def test_a_body_without_its_content_type_is_refused_by_name(http):
    answer = http.post("/api/records", content='{"title": "T"}', headers={"content-type": "x/y"})
    assert error(answer) == (422, "invalid_input")
    assert "application/json" in answer.text


def test_a_failure_of_git_is_answered_with_its_cause_and_remedy(memory, monkeypatch):
    record = memory.save("A", "theirs")
    form = {"title": "A", "type": record.type, "tags": []}
    edit = {"before": form | {"content": "old"}, "after": form | {"content": "mine"}}
    monkeypatch.setenv("PATH", "")
    with serving() as address:
        answer = httpx.post(f"{address}/api/records/{record.id}/edit", json=edit, trust_env=False)
    assert error(answer) == (503, "git_error")
    assert "Install git" in answer.json()["error"]["message"]
