"""What a release has offered keeps working. Only ever add to `released/`."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import titles, tree

from zero_memory import Memory

FORMAT_1 = Path(__file__).parent / "released" / "format-1"
IMPORTED = FORMAT_1.parent / "misread"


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


def test_a_store_of_imported_records_opens_whole(store):
    shutil.copytree(IMPORTED / "store", store)
    before, memory = tree(store), Memory.open()
    files = sorted(store.glob("cases/*/final-classification.md"))
    records = {record["id"]: record["markdown"] for record in memory.export()["records"]}
    assert len(files) == 16
    assert records == {file.parent.name: file.read_text("utf-8") for file in files}
    assert len(memory.deleted()) == 1
    assert (memory.doctor(), tree(store)) == ([], before)


def test_importing_again_keeps_ids_edits_and_deletions(repo, store):
    """A release imported these sources. Then a person edited two records and deleted one."""
    shutil.copytree(IMPORTED / "sources", repo, dirs_exist_ok=True)
    shutil.copytree(IMPORTED / "store", store)
    memory = Memory.open()
    ids = {record["id"] for record in memory.export()["records"]}
    for source in sorted((IMPORTED / "sources").iterdir()):
        memory.import_from(repo / source.name)
    records = memory.export()["records"]
    assert ids <= {record["id"] for record in records}
    added = [record["title"] for record in records if record["id"] not in ids]
    assert sorted(added) == ["Receipts had no date", "Totals were rounded twice"]
    named = {record["title"]: record for record in records}
    assert named["Basket is blank"]["merged_into"] == named["Cart is empty"]["id"]
    assert named["Use cookies"]["status"] == "superseded"
    assert named["Edited story"]["content"] == "My notes"
