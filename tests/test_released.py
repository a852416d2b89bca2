"""What a release has offered keeps working. Only ever add to `released/`."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import titles, tree
from public_names import all_names, released_names

from zero_memory import Memory

FORMAT_1 = Path(__file__).parent / "released" / "format-1"


def test_no_public_name_has_gone_and_none_is_missing_from_the_snapshot(memory):
    names = all_names(memory)
    assert released_names() - names == set(), "programs depend on these"
    assert names - released_names() == set(), "add these as public_names.py says"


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
