"""What each tracker's issues become: their type, their outcome and their original."""

import json
import re

import pytest
from helpers import PROJECT, by_title, found, program, run, zero

from zero_memory.errors import UnreadableError

BUG, WORK = ("case", "ConfirmedCodeBug"), ("discovery", "")
LINK = "Outward issue link (Duplicate)"
LINEAR = (
    "ID,Team,Title,Description,Status,Labels,Cycle Number,Created,Completed,Canceled,Duplicate of"
)
GITLAB = "Title,Description,Issue ID,URL,State,Confidential,Created At (UTC),Closed At (UTC),Labels"
TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\nKeyError: 1'


def rest(number, **keys):
    return {
        "url": f"https://api.github.com/repos/example/shop/issues/{number}",
        "html_url": f"https://github.com/example/shop/issues/{number}",
        "number": number,
        "title": f"Issue {number}",
        "state": "closed",
        "state_reason": "completed",
        "comments": 2,
        "closed_at": "2026-03-02T10:00:00Z",
    } | keys


def listed(number, *comments, **keys):
    """As gh 2.23 lists it."""
    return {
        "url": f"https://github.com/example/shop/issues/{number}",
        "title": f"Issue {number}",
        "state": "CLOSED",
        "comments": [{"body": text} for text in comments],
        "closedAt": "2026-03-02T10:00:00Z",
    } | keys


def stored(memory):
    return {record["source"]: record for record in memory.export()["records"]}


def kinds(memory):
    return {r["title"]: (r["type"], r.get("outcome", "")) for r in stored(memory).values()}


def originals(memory):
    titles = {record["id"]: record["title"] for record in stored(memory).values()}
    return {
        record["title"]: titles.get(record["merged_into"], record["merged_into"])
        for record in stored(memory).values()
        if "merged_into" in record
    }


def test_only_a_bug_is_a_bug_and_the_summary_shows_it(repo, memory):
    (repo / "jira.csv").write_text(
        "Issue key,Summary,Issue Type,Resolution\nS-1,Crash,Bug,Done\nS-2,Wish list,Story,Done\n"
        "S-3,Checkout,Epic,Done\nS-4,Dark mode,Story,Won't Do\nS-5,Leak,Production Defect,Fixed\n"
    )
    said = " ".join(zero("import", "jira.csv").stdout.split())
    assert said.endswith(
        "2 case, ConfirmedCodeBug Crash Leak 2 discovery Wish list Checkout "
        "1 case, WontFix Dark mode"
    )
    fixes = memory.context().markdown.partition("Recent fixes")[2].partition("\n#")[0]
    assert ("Crash" in fixes, "Wish list" in fixes) == (True, False)


@pytest.mark.parametrize(
    ("keys", "kind"),
    [
        ({"type": {"name": "Feature"}, "labels": ["bug"]}, WORK),
        ({"labels": [{"name": "enhancement"}]}, WORK),
        ({"labels": ["kind/bug", "docs"]}, BUG),
        ({"labels": ["not a bug"]}, ("case", "IntendedBehavior")),
        ({"labels": ["status: duplicate"]}, ("case", "Duplicate")),
        ({"title": "feat(cart): wish list"}, WORK),
        ({"title": "Error: no such file"}, BUG),
        ({"title": "Add dark mode"}, WORK),
        ({"title": "Dark mode"}, WORK),
        ({"title": "cli: add crash reports"}, WORK),
        ({"title": "Retry when it is slow", "body": "### Feature request"}, WORK),
        ({"title": "How do I stop it from crashing?"}, WORK),
        ({"title": "Add dark mode", "labels": ["bug"]}, BUG),
        ({"title": "Add dark mode", "state_reason": "not_planned"}, ("case", "WontFix")),
        ({"title": "Cart loses the voucher"}, BUG),
        ({"title": "Update button does nothing"}, BUG),
        ({"title": "Merge fails on a new branch"}, BUG),
        ({"title": "Improve error messages"}, WORK),
        ({"title": "Issue 7: dark mode"}, WORK),
        ({"title": "Fix the total"}, BUG),
        ({"title": "KeyError at checkout"}, BUG),
        ({"title": "Totals", "body": "## Steps to reproduce"}, BUG),
        ({"title": "Totals", "body": TRACEBACK}, BUG),
    ],
)
def test_githubs_types_and_labels(load, memory, keys, kind):
    load("i.json", json.dumps([rest(1, **keys)]))
    assert list(kinds(memory).values()) == [kind]


@pytest.mark.parametrize("pages", ["{}{}", "{}\n{}\n", "[{},{}]"])
def test_the_api_and_the_list_give_the_same_records(load, memory, pages):
    first, second = [rest(1), rest(2, pull_request={"url": "x"})], [rest(3)]
    report = load("api.json", pages.format(json.dumps(first), json.dumps(second)))
    assert (report.created, report.skipped, report.presumed_work) == (2, {"pull request": 1}, 2)
    assert load("list.json", json.dumps([listed(1, "Fixed in 2.0"), listed(3)])).created == 0
    load("api.json", json.dumps(first))
    assert "Fixed in 2.0" in by_title(memory)["Issue 1"].content


def test_without_a_type_fixed_is_said_of_a_bug_and_done_of_any_work(repo, memory):
    rows = "S-1,Totals,Fixed\nS-2,Themes,Done\nS-3,Add dark mode,Fixed"
    (repo / "j.csv").write_text(f"Key,Summary,Resolution\n{rows}")
    assert "judged by their words: 1 bug, 2 other." in zero("import", "j.csv").stdout
    assert kinds(memory) == {"Totals": BUG, "Themes": WORK, "Add dark mode": WORK}


@pytest.mark.parametrize("fuller", [{"labels": ["bug"]}, {"body": TRACEBACK}])
def test_a_bug_stays_one_when_a_later_export_lacks_the_evidence(load, memory, fuller):
    load("i.json", json.dumps([rest(1, **fuller)]))
    assert load("i.json", json.dumps([rest(1)])).updated == 0
    assert kinds(memory) == {"Issue 1": BUG}


def test_importing_again_corrects_a_feature_that_was_taken_for_a_bug(load, memory, monkeypatch):
    text = json.dumps([rest(1, title="Add dark mode"), rest(2, title="Add themes"), rest(3)])
    with monkeypatch.context() as released:
        released.setattr("zero_memory.transfer.issues.reads_as_bug", lambda *_: True)
        load("i.json", text)
    edited = memory.update(by_title(memory)["Add themes"].id, content="It was a bug")
    assert load("i.json", text).updated == 1
    assert kinds(memory) == {"Add dark mode": WORK, "Add themes": BUG, "Issue 3": BUG}
    assert (memory.get(edited.id).version, load("i.json", text).updated) == (edited.version, 0)


def test_the_documented_fields_are_known_to_the_installed_gh():
    known = run([program("gh"), "issue", "list", "--json"], code=1).stderr.split()
    manual = (PROJECT / "docs" / "reference" / "import-export.md").read_text()
    documented = re.search(r"gh issue list[^>]*--json (\S+)", manual)[1].split(",")
    assert set(documented) <= set(known) - {"stateReason"}  # which Debian 12's gh lacks


@pytest.mark.parametrize(
    "text",
    [
        "Zusammenfassung,Vorgangsschlüssel,Vorgangstyp,Lösung,Erledigt\n"
        "A,S-1,Fehler,Fertig,05/Ma\u0308r/26 9:10 PM\nB,S-2,Aufgabe,Fertig,\n"
        "C,S-3,Fehler,Nicht erledigt,",
        "Résumé,Clé de ticket,Type de ticket,Résolution,Résolu\n"
        "A,S-1,Bug,Terminé,05/mars/26 21:10\nB,S-2,Tâche,Terminé,\nC,S-3,Bug,,",
        "Resumen,Clave de incidencia,Tipo de Incidencia,Resolución,Resuelta\n"
        "A,S-1,Error,Listo,05/mar/26 9:10 p. m.\nB,S-2,Historia,Listo,\nC,S-3,Error,,",
        "要約,課題キー,課題タイプ,解決状況,解決日\n"
        "A,S-1,バグ,完了,05/3月/26 9:10 午後\nB,S-2,タスク,完了,\nC,S-3,バグ,未解決,",
    ],
)
def test_jira_in_other_languages(load, memory, text):
    assert load("jira.csv", text).warnings == []
    assert kinds(memory) == {"A": BUG, "B": WORK}
    assert by_title(memory)["A"].date == "2026-03-05T21:10:00Z"


def test_an_unknown_language_is_named_and_can_be_mapped(load, memory, tmp_path):
    with pytest.raises(UnreadableError, match=r"Yhteenveto.*another language.*--column"):
        load("j.csv", "Yhteenveto,Avain,Ratkaisu\nKaatuu,S-1,Valmis\n")
    columns = ["--column=id=Avain", "--column=summary=Yhteenveto", "--column=resolution=Ratkaisu"]
    assert "--word" in zero("import", tmp_path / "j.csv", *columns).stderr
    zero("import", tmp_path / "j.csv", *columns, "--word", "Valmis=Fixed")
    assert kinds(memory) == {"Kaatuu": BUG}


def test_a_type_or_status_that_is_not_known_is_named(load, memory):
    text = "Key,Summary,Issue Type,Status\nS-1,Down,Incident,Done\nS-2,Slow,Bug,Shipped\n"
    assert re.search(r"open: Shipped\..*other work: Incident\.", str(load("j.csv", text).warnings))
    assert load("j.csv", text, words={"Incident": "Bug", "Shipped": "Done"}).warnings == []
    assert kinds(memory) == {"Down": BUG, "Slow": BUG}


def test_linear(load, memory):
    day = "Thu Mar 05 2026 07:00:00 GMT+0700 (Indochina Time)"
    rows = [
        f'E-1,Eng,\'-1 items,,Shipped,"Bug, Front end",,{day},{day},,',
        f"E-2,Eng,Wish list,,Done,,,{day},{day},,",
        f"E-3,Eng,Minus one,,Canceled,,,{day},,{day},E-1",
        f"E-4,Eng,Later,,In Review,Bug,,{day},,,",
    ]
    assert load("l.csv", "\n".join([LINEAR, *rows])).skipped == {"unresolved": 1}
    assert kinds(memory) == {"-1 items": BUG, "Wish list": WORK, "Minus one": ("case", "Duplicate")}
    first = stored(memory)["linear:E-1"]
    assert (first["tags"], first["updated"]) == (["Bug", "Front end"], "2026-03-05T00:00:00Z")
    assert originals(memory) == {"Minus one": "-1 items"}


def test_gitlabs_csv_and_api_give_the_same_records(load, memory):
    url, day = "https://gitlab.com/example/web/shop/-/issues/", "2026-03-05 10:00:00"
    rows = [
        f'Crash,,1,{url}1,Closed,No,{day},{day},"type::bug,needs review"',
        f"Hole,,2,{url}2,Closed,Yes,{day},{day},",
        f"Open,,3,{url}3,Open,No,{day},,",
    ]
    report = load("g.csv", "\n".join([GITLAB, *rows]))
    assert (report.created, by_title(memory)["Hole"].scope) == (2, "personal")
    issue = {"project_id": 9, "state": "closed", "closed_at": day}
    link = {"closed_as_duplicate_of": "https://gitlab.com/api/v4/projects/9/issues/1"}
    issues = [
        issue | {"iid": 1, "title": "Crash", "web_url": f"{url}1"},
        issue | {"iid": 4, "title": "Again", "web_url": f"{url}4", "_links": link},
    ]
    assert load("g.json", json.dumps(issues)).created == 1
    assert originals(memory) == {"Again": "Crash"}


@pytest.mark.parametrize(
    "text",
    [
        f"Key,Summary,Resolution,{LINK}\nS-2,Again,Duplicate,S-1\nS-1,First,Fixed,S-2",
        "bug_id,short_desc,resolution,dupe_of\n1,First,FIXED,\n2,Again,DUPLICATE,1",
        "bug_id,short_desc,resolution,long_desc\n1,First,FIXED,\n"
        "2,Again,DUPLICATE,*** This bug has been marked as a duplicate of bug 1 ***",
        json.dumps([listed(2, "Duplicate of #1", title="Again"), listed(1, title="First")]),
    ],
)
def test_a_duplicate_joins_the_original_that_it_names(load, memory, text):
    assert load("export", text).joined == 1
    assert originals(memory) == {"Again": "First"}


@pytest.mark.parametrize(
    "comment",
    ["Duplicate of #1?", "This is not a duplicate of #1", "> Duplicate of #1", "Duplicate of #2"],
)
def test_a_doubt_a_quotation_or_itself_is_no_original(load, memory, comment):
    load("i.json", json.dumps([listed(1), listed(2, comment)]))
    assert originals(memory) == {}


def test_two_duplicates_of_each_other_form_no_ring(load, memory):
    load("j.csv", f"Key,Summary,Resolution,{LINK}\nS-1,A,Duplicate,S-2\nS-2,B,Duplicate,S-1")
    assert originals(memory) == {"A": "B"}


def test_a_merge_that_a_person_undid_stays_undone(load, memory):
    text = f"Key,Summary,Resolution,Description,{LINK}\nS-1,A,Fixed,,\nS-2,B,Duplicate,Old,S-1"
    load("j.csv", text)
    assert found("old") == ["A"]
    memory.restore(stored(memory)["jira:S-2"]["id"])
    assert load("j.csv", text).updated == 0
    report = load("j.csv", text.replace("Old", "New"))
    assert (report.updated, report.joined, originals(memory)) == (1, 0, {"B": "none"})


def test_a_merge_follows_its_source(load, memory):
    header = f"Key,Summary,Resolution,{LINK}\nS-1,A,Fixed,\nS-2,B,Fixed,\n"
    assert load("j.csv", f"{header}S-3,C,Duplicate,S-9").joined == 0
    assert load("j.csv", f"{header}S-3,C,Duplicate,S-2").joined == 1
    load("j.csv", "Key,Summary,Resolution\nS-3,C,Duplicate")
    assert originals(memory) == {"C": "B"}
    load("j.csv", f"{header}S-3,C,Fixed,")
    assert originals(memory) == {}
