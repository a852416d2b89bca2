"""The index follows the files, and repairs itself."""

import os
import shutil
import subprocess
import time

import pytest
from helpers import ZERO, Listener, commit_all, found, git, titles, write_case, zero

from zero_memory import Memory
from zero_memory.index.sync import SyncedIndex
from zero_memory.model.filters import Filters
from zero_memory.store import status
from zero_memory.store.store import Store


def indexed_by_a_new_process():
    listener = Listener()
    with Memory.open(feedback=listener) as memory:
        memory.search("x")
    return listener.indexed


def test_one_changed_file_is_one_file_parsed(examples):
    assert len(indexed_by_a_new_process()) == 13
    assert indexed_by_a_new_process() == []
    write_case(examples, "new", "# Zebra\n")
    assert indexed_by_a_new_process() == ["new"]
    shutil.rmtree(examples / "cases" / "new")
    assert indexed_by_a_new_process() == []
    assert found("zebra") == []


def test_an_edit_that_keeps_size_and_mtime_is_seen(store):
    path = write_case(store, "a", "# apple\n")
    before = path.stat()
    assert found("apple") == ["apple"]
    path.write_text("# melon\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (found("apple"), found("melon")) == ([], ["melon"])


def test_an_edit_within_one_tick_of_a_coarse_clock_is_seen(store, monkeypatch):
    monkeypatch.setattr(status, "status_hash", lambda *_: 1)
    path = write_case(store, "a", "# apple\n")
    assert found("apple") == ["apple"]
    path.write_text("# melon\n")
    assert found("melon") == ["melon"]


def test_a_long_lived_memory_sees_other_processes_at_once(memory):
    assert memory.search("kiwi") == []
    zero("mem", "save", "--title", "kiwi")
    zero("mem", "save", "--title", "my kiwi", "--scope", "personal")
    assert len(memory.search("kiwi")) == 2


def test_a_long_lived_memory_sees_a_pull(repo, store, tmp_path):
    write_case(store, "edited", "# fruit old\n")
    write_case(store, "removed", "# fruit removed\n")
    commit_all()
    git("clone", "--quiet", repo, tmp_path / "clone")
    memory = Memory.open(tmp_path / "clone" / "zero-memory")
    assert len(memory.search("fruit")) == 2
    write_case(store, "edited", "# fruit new\n")
    write_case(store, "added", "# fruit added\n")
    shutil.rmtree(store / "cases" / "removed")
    commit_all()
    git("pull", "--quiet", cwd=tmp_path / "clone")
    time.sleep(2)
    assert sorted(titles(memory.search("fruit"))) == ["fruit added", "fruit new"]


@pytest.mark.parametrize("pattern", ["*.seg", "*.toc"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-40]),
        lambda path: path.write_bytes(
            path.read_bytes().replace(b"idempot", b"xxxxxxx")[:-1] + b"?"
        ),
    ],
)
def test_a_damaged_index_is_rebuilt(examples, home, pattern, damage):
    expected = found("idempotent")
    time.sleep(0.02)
    [path] = (home / "cache").rglob(pattern)
    damage(path)
    assert found("idempotent") == expected == ["Webhook handlers must be idempotent"]


def test_a_bug_in_a_question_is_raised_and_rebuilds_nothing(examples, listener):
    index = SyncedIndex([Store(examples)], "english", listener)
    assert index.read(lambda snapshot: snapshot.size) == 13
    shutil.rmtree(next((examples / "cases").iterdir()))
    listener.indexed.clear()
    with pytest.raises(TypeError, match="integer"):
        index.read(lambda snapshot: snapshot.newest(Filters(), 2.5))
    assert (index.read(lambda snapshot: snapshot.size), listener.indexed) == (12, [])


def test_damage_that_only_a_question_meets_is_rebuilt(examples, home):
    """A bad sector leaves the file's time as it was, and the index still opens."""
    found("x")
    [path] = (home / "cache").rglob("*.seg")
    whole, rebuilds = path.read_bytes(), 0
    words = " ".join(record.content for record in Memory.open().list())
    shutil.copytree(path.parent, home / "whole")
    for start in range(0, len(whole), len(whole) // 20):
        shutil.rmtree(path.parent)
        shutil.copytree(home / "whole", path.parent)
        before = path.stat()
        path.write_bytes(whole[:start] + bytes(len(whole[start:][:512])) + whole[start + 512 :])
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        with Memory.open(feedback=(listener := Listener())) as memory:
            assert memory.search(words)
            assert len(memory.list()) == 13
        rebuilds += len(listener.indexed) == 13
    assert rebuilds > 3


def test_single_saves_leave_few_segments_and_the_scores_of_a_rebuild(home, memory):
    saved = [memory.save(f"Cache bug {n}", "stale entry " * (n % 5)) for n in range(60)]
    for record in saved[::7]:
        memory.update(record.id, content="evicted")
    for record in saved[1::9]:
        memory.delete(record.id)
    assert len(list((home / "cache").rglob("*.seg"))) <= 10
    before = memory.search("stale cache evicted", 60)
    memory.reindex()
    assert memory.search("stale cache evicted", 60) == before


def test_eight_processes_lose_nothing(memory):
    shared = memory.save("Shared", "old")
    commands = [["save", "--title", f"Parallel {n}"] for n in range(6)]
    commands += [
        ["update", shared.id, "--title", "Renamed"],
        ["update", shared.id, "--content", "new"],
    ]
    processes = [subprocess.Popen([*ZERO, "mem", *command]) for command in commands]
    assert [process.wait() for process in processes] == [0] * 8
    assert len(memory.search("parallel")) == 6
    [hit] = memory.search("renamed")
    assert hit.content == "new"


def test_the_order_of_twin_files_does_not_depend_on_which_came_first(tmp_path):
    orders = []
    for names in ("xy", "yx"):
        for name in names:
            write_case(tmp_path / names, name, "# Copy\n")
            with Memory.open(tmp_path / names) as memory:
                ids = [record.id for record in (*memory.list(), *memory.search("copy"))]
        orders.append(ids)
    assert orders[0] == orders[1]
