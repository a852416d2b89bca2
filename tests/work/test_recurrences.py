"""A store that stays true: recurrences, merges, retirement, and Work that has no case yet."""

import json
import sys
from pathlib import Path

import httpx
import pytest
from helpers import commit_all, git, serving, titles, write_case, zero, zero_json
from mcp_client import connected

from zero_memory import Memory
from zero_memory.errors import ConflictError, InvalidInputError, NoProofError

BROKEN = "def share(total, people):\n    return total / len(people)\n"
FIXED = BROKEN.replace("    return", "    if not people:\n        return 0\n    return")
TEST = "from bill import share\n\ndef test_nobody():\n    assert share(10, []) == 0\n"
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
FIRST, AGAIN = "Splitting a bill among nobody crashes", "Checkout dies when the guest list is empty"


def fix(memory, **verdict):
    """Fail, mend and pass, for the only open Work."""
    root = memory.project_root
    memory.work.run(None, PYTEST, folder=root)
    (root / "bill.py").write_text(FIXED)
    memory.work.run(None, PYTEST, folder=root)
    return memory.work.resolve(None, **verdict)


@pytest.fixture
def case(repo, memory, bare_pytest):
    (repo / "bill.py").write_text(BROKEN)
    (repo / "test_bill.py").write_text(TEST)
    commit_all("Split bills")
    memory.work.new(FIRST)
    saved = fix(memory, outcome="ConfirmedCodeBug", root_cause="It divided by zero people")
    commit_all("RegressionTest the split")
    return saved


def break_again(repo):
    (repo / "bill.py").write_text(BROKEN)
    commit_all("Simplify", cwd=repo)


def test_a_bug_returns_in_other_words_and_stays_one_case(repo, memory, case, tmp_path):
    break_again(repo)
    work = memory.work.new(AGAIN)
    memory.work.note(None, "The guest list is parsed correctly", ruled_out=True)
    commit_all("Look into checkout")

    git("clone", "--quiet", repo, clone := tmp_path / "teammate")
    [seen] = zero_json("recall", "checkout dies with an empty guest list", cwd=clone)["open_work"]
    assert (seen["id"], seen["status"]) == (work.id, "in progress")
    assert seen["ruled_out"] == ["The guest list is parsed correctly"]
    assert "(in progress)" in zero("mem", "context", cwd=clone).stdout
    opened = zero("work", "new", "--title", AGAIN, cwd=clone)
    assert f"Work {work.short_id} is open" in opened.stderr
    theirs = opened.stdout.split()[1]
    zero("work", "resolve", theirs, "--outcome", "Duplicate", "--repeat-of", case.id, cwd=clone)
    commit_all("The same again", cwd=clone)

    assert fix(memory, repeat_of=case.short_id).root_cause == case.root_cause
    commit_all("RegressionTest it again")
    git("pull", "--quiet", "--no-rebase", "--no-edit", clone)
    memory = Memory.open()  # one that was open takes a moment to notice a pull

    for wording in (FIRST, "guest list checkout"):
        found = zero_json("mem", "search", wording)
        assert ([hit["id"] for hit in found["results"]], found["open_work"]) == ([case.id], [])
    assert titles(memory.list()) == [FIRST]
    assert "came back twice" in zero("mem", "show", case.id).stdout
    stats = memory.stats()
    assert (stats["records"], stats["recurring"][0]["came_back"]) == (1, 2)
    assert stats["recurring_files"] == {"bill.py": 2}
    assert memory.doctor() == []
    (repo / "bill.py").write_text(BROKEN)
    assert [(finding.id, finding.came_back) for finding in memory.check()] == [(case.id, 2)]
    assert [finding.id for finding in memory.why("bill.py::share") if finding.type == "case"] == [
        case.id
    ]
    shown = zero("run", "--", *PYTEST, code=1).stderr
    assert shown.count(FIRST) == 1
    assert AGAIN not in shown.replace(f"“{AGAIN}”", "")


def test_resolving_offers_the_case_that_failed_alike(repo, memory, case):
    break_again(repo)
    memory.work.new(AGAIN)
    again = fix(memory, outcome="ConfirmedCodeBug", root_cause="No guard")
    assert [(hit.id, hit.has_evidence) for hit in again.repeats] == [(case.id, True)]
    assert all(why.detail.startswith("this Work failed") for why in again.repeats[0].because)
    assert case.repeats == ()


def test_only_a_duplicate_of_a_named_case_needs_no_proof(memory):
    case = memory.save("Login loops", type="bugfix")
    memory.work.new("Cannot sign in")
    for verdict in ({"outcome": "Duplicate", "root_cause": "Seen"}, {"repeat_of": case.id}):
        with pytest.raises(NoProofError, match="--repeat-of"):
            memory.work.resolve(None, **verdict)
    repeat = memory.work.resolve(None, "Duplicate", f"The same as {case.short_id}")
    assert (repeat.merged_into, repeat.verified) == (case.id, False)


def test_a_fix_that_was_captured_before_it_was_resolved_is_one_record(repo, memory, bare_pytest):
    (repo / "bill.py").write_text(BROKEN)
    commit_all("Split bills")
    memory.work.new(FIRST)
    (repo / "bill.py").write_text(FIXED)
    commit_all("Fix the split\n\nRoot cause: it divided by zero people")
    assert len(memory.capture_git().saved) == 1
    memory.work.run(None, ["true"])
    case = memory.work.resolve(None, "ConfirmedCodeBug", "Nobody to pay")
    assert [(r.id, r.came_back, len(r.merged)) for r in memory.list()] == [(case.id, "", 1)]


def test_a_merge_loses_nothing_and_can_be_undone(memory):
    keep = memory.save("Money is kept in cents", "Floats drift.", "decision")
    other = memory.save("No floats for prices", "Rounding bit us.", "decision", tags="billing")
    zero("mem", "merge", keep.short_id, other.short_id)
    assert titles(memory.search("rounding")) == titles(memory.list(tags="billing")) == [keep.title]
    old = memory.get(other.id)
    assert (old.merged_into, old.content, old.date) == (keep.id, other.content, other.date)
    assert memory.get(keep.id).came_back == ""
    with pytest.raises(InvalidInputError):
        memory.merge(other.id, keep.id)
    zero("mem", "restore", other.id)
    assert Path(other.path).read_text().count("merged_into") == 0
    assert titles(memory.list()) == [other.title, keep.title]


def test_merges_in_a_circle_or_into_nothing_hide_no_record(memory, store):
    for name, target in (("a", "b"), ("b", "a"), ("c", "gone"), ("d", "c")):
        write_case(store, name, f"---\ntitle: Pelican {name}\nmerged_into: {target}\n---\n")
    listed = memory.list()
    assert sorted(len(record.merged) for record in listed) == [1, 1]
    assert {hit.id for hit in memory.search("pelican")} == {record.id for record in listed}


def test_a_page_is_full_however_often_one_case_came_back(memory, store):
    for number in range(70):
        merged = "merged_into: r0\n" * (number > 0)
        write_case(store, f"r{number}", f"---\ntitle: Pelican\ntype: case\n{merged}---\n")
    write_case(store, "other", "---\ntitle: Birds\n---\nA heron and a pelican")
    assert [hit.id for hit in memory.search("pelican", 2)] == ["r0", "other"]


def test_the_team_index_finds_a_case_by_any_occurrence_and_by_name(memory, team_url):
    keep = memory.save("Login loops", type="bugfix", files="src/auth/login.py")
    memory.merge(keep.id, memory.save("Redirected forever after signing in", type="bugfix").id)
    memory.team.publish()
    for query in ("login loops", "redirected forever", keep.id[:13]):
        hits = memory.search(query, team=True)
        assert [(hit.id, hit.came_back) for hit in hits] == [(keep.id, "came back once")]
    assert titles(memory.search("login", team=True, files="src/auth/")) == ["Login loops"]
    assert titles(memory.context(team=True).records) == ["Login loops"]


def test_a_retired_case_is_found_but_never_speaks(repo, memory, case):
    successor = memory.save("An empty table is an error", type="decision")
    zero("mem", "retire", case.id, "--why", "Empty tables now fail", "--by", successor.short_id)
    (repo / "bill.py").write_text(BROKEN)
    assert (list(memory.check()), list(memory.verify())) == ([], [])
    assert list(memory.check_edit({"bill.py": FIXED})) == []
    assert "Seen before" not in zero("run", "--", *PYTEST, code=1).stderr
    assert FIRST not in memory.context(task=FIRST).markdown + memory.context().markdown
    found = zero("mem", "search", FIRST).stdout
    assert f"No longer true: Empty tables now fail (see {successor.short_id})" in found
    with pytest.raises(ConflictError, match="retired"):
        memory.merge(case.id, successor.id)
    memory.restore(case.id)
    assert [finding.id for finding in memory.check()] == [case.id]


def test_retiring_a_duplicate_leaves_its_case_guarded(repo, memory, case):
    duplicate = memory.save("Division by zero", type="bugfix")
    memory.merge(case.id, duplicate.id)
    assert memory.retire(duplicate.id, "CacheHit twice").id == duplicate.id
    (repo / "bill.py").write_text(BROKEN)
    assert [finding.id for finding in memory.check()] == [case.id]
    assert "No longer true: CacheHit twice" in zero("mem", "show", case.id).stdout


def test_a_commits_hash_retires_only_the_occurrence_that_it_fixed(repo, memory, case):
    first = memory.save("Bills crash", type="bugfix")
    memory.merge(first.id, case.id)
    commit = git("rev-parse", "HEAD")
    assert memory.retire(commit, "Empty tables now fail").id == case.id
    assert not memory.get(first.id).retired
    assert memory.restore(commit[:10], undo="retire").id == case.id


@pytest.mark.parametrize("own_reason", ["CacheHit twice", "Obsolete"])
@pytest.mark.parametrize("own_first", [True, False])
def test_a_merged_record_keeps_its_own_retirement(memory, own_reason, own_first):
    head, own, other = (memory.save(title).id for title in "ABC")
    memory.merge(head, [own, other])
    retirements = [(own, own_reason), (head, "Obsolete")]
    for record_id, why in retirements if own_first else reversed(retirements):
        memory.retire(record_id, why)
    assert memory.get(other).retired
    memory.restore(head)
    reasons = [memory.get(each).text("retired_because") for each in (head, own, other)]
    assert reasons == ["", own_reason, ""]


def test_a_retirement_reaches_down_a_chain_of_merges_and_not_up(memory):
    ids = top, middle, low = [memory.save(title).id for title in "ABC"]
    memory.merge(middle, low)
    memory.merge(top, middle)
    memory.retire(middle, "Wrong", by=top)
    assert [memory.get(each).retired for each in ids] == [False, True, True]
    memory.restore(middle, undo="retire")
    assert not any(memory.get(each).superseded for each in ids)


def test_a_case_that_a_release_retired_is_restored_whole(store, memory):
    marks = "retired: 2026-01-01\nretired_because: Old"
    write_case(store, "a", f"---\ntitle: A\n{marks}\n---\n")
    write_case(store, "b", f"---\ntitle: B\nmerged_into: a\n{marks}\n---\n")
    memory.restore("a")
    assert not memory.get("b").retired


def test_a_successor_from_before_the_retirement_outlasts_it(store, memory):
    write_case(store, "a", "---\ntitle: A\nsuperseded_by: b\n---\n")
    memory.retire("a", "Old", by=memory.save("C").id)
    assert memory.restore("a").text("superseded_by") == "b"


@pytest.mark.parametrize("undo", ["delete", "merge", "retire"])
def test_restore_undoes_what_is_named_and_only_once(memory, undo):
    kept, record = memory.save("A").id, memory.save("B").id
    memory.merge(kept, record)
    memory.retire(record, "Old")
    if undo == "delete":
        memory.delete(record)
    assert zero_json("mem", "restore", record, "--undo", undo)["undid"] == undo
    assert "Nothing was undone" in zero("mem", "restore", record, "--undo", undo, code=1).stderr
    now = memory.get(record)
    assert (bool(now.merged_into), now.retired) == (undo != "merge", undo != "retire")


def test_a_bare_restore_says_what_it_undid_and_what_is_left(memory):
    kept, record = memory.save("A").id, memory.save("B").id
    memory.merge(kept, record)
    memory.retire(record, "Old")
    said = zero("mem", "restore", record).stdout.splitlines()[1:]
    assert said == ["It is no longer merged.", "It is still retired: Old"]


@pytest.mark.parametrize(
    ("asked", "error"),
    [
        ({"undo": "retire", "why": "An earlier reason"}, ConflictError),
        ({"undo": "purge"}, InvalidInputError),
        ({"into": "a"}, InvalidInputError),
    ],
)
def test_restore_refuses_another_decision(memory, asked, error):
    record = memory.retire(memory.save("A").id, "Old")
    with pytest.raises(error):
        memory.restore(record.id, **asked)
    assert memory.get(record.id).retired


def test_an_agent_names_what_it_undoes(memory):
    record = memory.retire(memory.save("A").id, "Old")
    with connected() as agent:
        assert agent.call("mem_restore", id=record.id, undo="retire")["undid"] == "retire"


def test_a_fix_that_only_git_knows_can_be_retired(repo, memory):
    for text, message in ((BROKEN, "Split bills"), (FIXED, "Fix the crash on an empty table")):
        (repo / "bill.py").write_text(text)
        commit_all(message)
    (repo / "bill.py").write_text(BROKEN)
    [finding] = memory.check()
    assert len(memory.prove(["true"], dry_run=True)) == 1
    memory.retire(finding.short_id, "Empty tables now fail")
    assert (list(memory.check()), memory.prove(["true"], dry_run=True)) == ([], [])


def test_new_words_on_a_retired_topic_are_current(memory):
    memory.retire(memory.save(content="80", topic="config/port").id, "We moved")
    assert not memory.save(content="8080", topic="config/port").superseded


def test_not_this_one_holds_for_that_failure_alone(memory):
    said = ("the ledger has no opening balance", "the vault refuses the night key")
    record = memory.save("Year end", " and ".join(said), "bugfix")
    logs = [f"Traceback (most recent call last):\nValueError: {text}" for text in said]
    with pytest.raises(InvalidInputError, match="has not been shown"):
        memory.dismiss(record.id)
    assert titles(memory.seen_before(logs[0])) == ["Year end"]
    zero("mem", "dismiss", record.short_id)
    assert [len(memory.seen_before(log)) for log in logs] == [0, 1]
    assert [(hit.strong, hit.dismissed) for hit in memory.recall(logs[0])] == [(False, True)]
    memory.dismiss(record.id, undo=True)
    assert titles(memory.seen_before(logs[0])) == ["Year end"]


@pytest.mark.parametrize("edited", ["section", "key", "released section"])
def test_a_root_cause_that_is_edited_by_hand_takes_effect(memory, edited):
    memory.work.new("Crash", "## Root cause\n\nThe reporter's guess")
    memory.work.run(None, ["true"])
    saved = memory.work.resolve(None, "ConfirmedCodeBug", "Old cause")
    assert saved.root_cause == "Old cause"
    text = Path(saved.path).read_text()
    if edited == "released section":
        text = text.replace("section_digests:", "other:")
    before = ": " if edited == "key" else "\n\n"
    Path(saved.path).write_text(text.replace(f"{before}Old cause", f"{before}New cause"))
    assert zero_json("mem", "show", saved.id)["root_cause"] == "New cause"
    updated = zero_json("mem", "update", saved.id, "--outcome", "environment issue")
    assert (updated["root_cause"], updated["outcome"]) == ("New cause", "EnvironmentIssue")
    assert "root_cause: New cause" in Path(saved.path).read_text()


def test_work_is_told_by_its_failure_and_closed_work_is_marked_unproven(repo, memory, case):
    memory.delete(case.id)
    break_again(repo)
    work = memory.work.new("Something is off at checkout")
    memory.work.run(None, PYTEST)
    assert f"{work.short_id}  Something is off" in zero("run", "--", *PYTEST, code=1).stderr
    memory.work.close(None, "WontFix", "Nobody has empty tables")
    [hit] = memory.search("checkout", open_work=True).open_work
    assert (hit.text("status"), hit.root_cause) == ("unproven", "Nobody has empty tables")
    assert memory.search("checkout").open_work == []
    assert memory.search("kerberos tickets expire", open_work=True).open_work == []


def test_a_hook_tells_of_open_work_unless_it_is_the_sessions_own(repo, memory, case):
    def notice(session, command, output):
        event = {"hook_event_name": "PostToolUseFailure", "session_id": session, "error": output}
        event |= {"tool_name": "Bash", "tool_input": {"command": command}, "cwd": str(repo)}
        return zero("hook", stdin=json.dumps(event)).stdout

    memory.delete(case.id)
    break_again(repo)
    work = memory.work.new("Something is off at checkout")
    ran = zero("work", "run", "--", *PYTEST, code=1)
    assert work.short_id not in notice("own", "zero work run -- pytest", ran.stdout + ran.stderr)
    assert work.short_id not in notice("own", "pytest", ran.stdout)
    assert work.short_id in notice("other", "pytest", ran.stdout)


def test_search_takes_an_id_a_hash_a_key_and_a_folder(repo, memory, case, store):
    commit = git("rev-parse", "HEAD")
    for name in (case.id[:5], case.id, commit[:4], commit[:9], commit, f"[{case.short_id}]"):
        assert titles(zero_json("mem", "search", name)["results"]) == [FIRST], name
    (repo / "issues.csv").write_text(
        "Key,Summary,Resolution,Description\nAB-12,Slow,Fixed,\nAB-120,AB 12,Fixed,AB-12\n"
    )
    memory.import_from("issues.csv")
    assert memory.search("ab-12")[0].title == "Slow"
    memory.save("Tokens", files="src/auth/token.py")
    assert [len(memory.list(files=f)) for f in ("src", "./src/auth/", "src/au")] == [1, 1, 0]


def test_a_half_typed_word_a_weak_match_and_a_conflict(memory, store):
    memory.save("Kerberos relogin fails after a day")
    memory.save("Kerberos keytab is unreadable")
    memory.save("The invoice lacks a date", "It was first seen after a deploy, on a day off.")
    assert memory.search("kerberos relog")[0].title.startswith("Kerberos relogin")
    assert "invoice" not in memory.context(task="Renew the kerberos keytab each day").markdown
    write_case(store, "c", "# Ports\n<<<<<<< HEAD\n80\n=======\n81\n>>>>>>> other\n")
    assert "has merge conflict markers" in zero("mem", "search", "ports").stdout
    assert zero_json("mem", "search", "ports")["results"][0]["conflicted"]


@pytest.fixture
def pelicans(memory):
    return [memory.save(f"Pelican {n}", type="bugfix").id for n in "abc"]


def test_an_agent_can_merge_retire_and_dismiss(pelicans):
    a, b, c = pelicans
    with connected() as agent:
        assert agent.call("mem_merge", keep=a, others=[b])["came_back"] == 1
        assert agent.call("mem_retire", id=c, why="Old")["retired_because"] == "Old"
        assert agent.call("mem_dismiss", id=a, failure="Error: no fish")["dismissed"]
        agent.call("work_new", title="The heron is missing")
        assert titles(agent.call("recall", text="heron missing")["open_work"])
        assert agent.call("work_resolve", outcome="Duplicate", repeat_of=a)["merged_into"] == a


def test_http_can_merge_retire_and_dismiss(pelicans, memory):
    a, b, c = pelicans
    memory.merge(a, [b])
    memory.retire(c, "Old")
    memory.dismiss(a, "Error: no fish")
    with serving() as address, httpx.Client(base_url=f"{address}/api/records") as client:
        assert client.post(f"/{c}/restore").json()["action"] == "restored"
        assert len(client.post(f"/{a}/merge", json={"others": [c]}).json()["recurrences"]) == 2
        assert client.post(f"/{a}/dismiss", json={"undo": True}).json()["dismissed"] is False
        assert client.post(f"/{c}/retire", json={"why": "Gone"}).json()["id"] == c
        undoing = {"undo": "retire", "why": "Gone"}
        assert client.post(f"/{c}/restore", json=undoing).json()["undid"] == "retire"
        assert client.post(f"/{c}/restore", json=undoing).status_code == 409
        assert memory.get(c).merged_into == a


def test_a_changelogs_line_about_the_same_issue_is_no_recurrence(repo, memory):
    case = memory.save("Fix the repr of a partial job (#569)", type="bugfix")
    notes = "## 1.2 (2024-01-02)\n\n- Fix the repr of jobs (#569)\n- Fix the repr again (#700)\n"
    (repo / "CHANGELOG.md").write_text(notes)
    memory.import_from("CHANGELOG.md")
    merged = memory.merge(case.id, [record.id for record in memory.list() if record.id != case.id])
    assert (len(merged.merged), merged.came_back) == (2, "came back once")
