"""What a release has offered keeps working. Only ever add to `released/`."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import titles, tree

from zero_memory import Memory

FORMAT_1 = Path(__file__).parent / "released" / "format-1"
MISREAD = FORMAT_1.parent / "misread"


@pytest.mark.parametrize("restored", [False, True])
def test_a_format_1_store_or_export_opens_whole(repo, store, restored):
    memory = Memory.open()
    if restored:
        memory.import_from(FORMAT_1 / "export.json")
    else:
        shutil.copytree(FORMAT_1 / "store", store)
        assert titles(memory.deleted()) == ["Deleted, and restorable"]
    before, frozen = tree(store), json.loads((FORMAT_1 / "export.json").read_bytes())
    records = {record["id"]: record for record in memory.export()["records"]}
    assert len(records) == len(frozen["records"]) == 4
    for record in frozen["records"]:
        assert record.items() <= records[record["id"]].items()
    history = memory.history("architecture/auth-model")
    assert [record.content for record in history] == ["Switched to JWT", "Sessions in Redis"]
    assert titles(memory.work.list()) == ["Still open"]
    assert titles(memory.seen_before("ValueError: no rate for this currency")) == [
        "Totals fail for kronor"
    ]
    (repo / "check.sh").write_text("exit 0\n")
    assert [check.status for check in memory.verify(trust=True)] == ["holds"]
    assert (memory.doctor(), tree(store)) == ([], before)


def test_importing_again_corrects_what_the_first_release_misread(repo, store):
    """It imported these sources. Then a person edited two records and deleted one."""
    shutil.copytree(MISREAD / "sources", repo, dirs_exist_ok=True)
    shutil.copytree(MISREAD / "store", store)
    memory = Memory.open()
    sources = sorted((MISREAD / "sources").iterdir())
    assert sum(memory.import_from(repo / source.name).removed for source in sources) == 4
    records = memory.export()["records"]
    assert sorted((r["type"], r["title"], r.get("status", "")) for r in records) == [
        ("bugfix", "Receipts had no date", ""),
        ("bugfix", "Totals were rounded twice", ""),
        ("case", "Basket is blank", ""),
        ("case", "Cart is empty", ""),
        ("case", "Edited story", ""),
        ("case", "Login loops", ""),
        ("decision", "Bound every queue", ""),
        ("decision", "Keep carts in redis", "accepted"),
        ("decision", "Retry twice", "accepted"),
        ("decision", "Use cookies", "superseded"),
        ("decision", "Use one region", "approved"),
        ("discovery", "Dark mode", ""),
        ("discovery", "Deploy/Canary", ""),
        ("discovery", "Wish list", ""),
    ]
    named = {record["title"]: record for record in records}
    assert named["Basket is blank"]["merged_into"] == named["Cart is empty"]["id"]
    assert named["Edited story"]["content"] == "My notes"
    before = tree(store)
    for source in sources:
        memory.import_from(repo / source.name)
    assert (memory.doctor(), tree(store)) == ([], before)
