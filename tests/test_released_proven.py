"""A store with merges, retirements and proven cases, as release 0.1.0 wrote it, opens whole.

`export.json` is that release's own export of it. `history.fast-export` is the project's history.
"""

import json
import shutil
from pathlib import Path

import pytest
from helpers import commit_all, git, titles, tree

from zero_memory import Memory

RELEASED = Path(__file__).parent / "released" / "format-1-proven"
EXPORTED = json.loads((RELEASED / "export.json").read_bytes())["records"]
IDS = {record["title"]: record["id"] for record in EXPORTED}
BY_PROVE = "Fix the crash on an empty cart"
BY_WORK = "Heavy parcels cannot be shipped"
RECURRENCE = "Shipping crashes again for heavy parcels"


@pytest.fixture(params=["copied", "imported"])
def memory(request, repo, store, listener):
    git("fast-import", "--quiet", stdin=(RELEASED / "history.fast-export").read_text("utf-8"))
    git("reset", "--quiet", "--hard")
    if request.param == "copied":
        shutil.copytree(RELEASED / "store", store)
    with Memory.open(feedback=listener) as opened:
        if request.param == "imported":
            opened.import_from(RELEASED / "export.json")
        commit_all()
        yield opened


def test_every_record_is_there_and_reading_changes_nothing(memory, store, listener):
    before = tree(store)
    records = {record["id"]: record for record in memory.export()["records"]}
    assert len(records) == len(EXPORTED) == 8
    for record in EXPORTED:
        assert record.items() <= records[record["id"]].items()
    assert (memory.doctor(), listener.warnings, tree(store)) == ([], [], before)


def test_a_merged_record_finds_the_one_that_stands_for_it_until_it_is_restored(memory):
    assert titles(memory.search("invoice")) == ["Money is kept in cents"]
    assert memory.restore(IDS["Prices are integers"]).undid == "merge"
    assert titles(memory.search("invoice")) == ["Prices are integers"]


def test_retired_records_stay_out_of_the_context_until_they_are_restored(memory):
    def context():
        return json.dumps(memory.context().to_json())

    assert "Carts live in PostgreSQL" in context()
    assert "Carts live in Redis" not in context()
    assert titles(memory.search("fax")) == ["The fax gateway needs a prefix"]
    assert memory.restore(IDS["Carts live in Redis"]).undid == "retire"
    assert "Carts live in Redis" in context()


def test_a_failure_is_seen_before_with_its_sessions_and_its_recurrence(memory):
    log = RELEASED / "store" / "cases" / IDS[BY_WORK] / "sessions" / "s001" / "test-output.txt"
    [case] = memory.seen_before(log.read_text("utf-8"))
    assert case.title == BY_WORK
    assert RECURRENCE in json.dumps(case.to_json())
    assert len(memory.sessions(IDS[BY_WORK])) == 1


@pytest.mark.long
def test_the_proofs_still_hold(memory):
    checks = {check.record.title: check.status for check in memory.verify(trust=True)}
    assert checks == dict.fromkeys([BY_PROVE, BY_WORK, RECURRENCE], "holds")


@pytest.mark.parametrize(
    ("title", "fixed", "broken"),
    [
        (BY_PROVE, "    if not prices:\n        return 0\n", ""),
        (BY_WORK, "min(int(weight // 5), len(rates) - 1)", "int(weight // 5)"),
    ],
)
def test_undoing_a_cases_fix_is_reported(memory, repo, title, fixed, broken):
    assert list(memory.check()) == []
    code = repo / "shop.py"
    code.write_text(code.read_text().replace(fixed, broken))
    assert title in titles(memory.check())
