"""What makes a large store quick must not change an answer."""

import json
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from helpers import titles, write_case, zero
from whoosh.index import open_dir
from whoosh.query import Term

from zero_memory import Memory
from zero_memory.index import schema, sync
from zero_memory.index.segment import Segment
from zero_memory.records import work_files, work_folders
from zero_memory.store import status
from zero_memory.system.lock import locked_folder
from zero_memory.text.json_text import json_pieces, json_text

BIRDS = ("pelican", "heron", "swift", "grebe", "rook", "wren", "stork")


@pytest.fixture
def many(store):
    for n in range(300):
        words = " ".join(BIRDS[n % step] for step in (2, 3, 7))
        date = f"20{n * 7 % 25:02}-0{n % 9 + 1}-1{n % 10}"
        write_case(store, f"r{n}", f"---\ntitle: Nest {n}\ncreated: {date}\n---\n{words} {n}\n")


@pytest.fixture
def loaded(monkeypatch):
    numbers, load = [], Segment.record
    monkeypatch.setattr(Segment, "record", lambda self, n: numbers.append(n) or load(self, n))
    return numbers


def answers(memory):
    return memory.search("heron rook", 300), memory.list(), memory.stats()


def test_whoosh_itself_can_read_what_we_write(many, memory, home):
    memory.update("r0", content="stork")
    [folder] = (home / "cache").glob("*/*/index-*")
    with open_dir(folder).searcher() as searcher:
        found = {
            searcher.stored_fields(n)["record"][0]["id"]
            for n in searcher.docs_for_query(Term("text", b"stork"))
        }
    assert found == {"r0", *(f"r{n}" for n in range(6, 300, 7))}


def test_an_index_built_on_several_cores_answers_alike(many, memory, listener, monkeypatch):
    expected = answers(memory)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2}, raising=False)
    monkeypatch.setattr(schema, "_LEAST_FOR_WORKERS", 0)
    monkeypatch.setattr(schema, "_BATCH", 20)
    monkeypatch.setattr(schema, "read_entry", None)  # so only another process can read a file
    listener.indexed.clear()
    assert memory.reindex() == len(listener.indexed) == 300
    assert answers(memory) == expected


def test_a_search_does_not_wait_for_a_save_that_waits(store, memory):
    memory.save("Pelican")
    with ThreadPoolExecutor(2) as threads:
        with locked_folder(store, 1):
            saving = threads.submit(memory.save, "Pelican two")
            with pytest.raises(TimeoutError):
                saving.result(0.3)
            assert titles(threads.submit(memory.search, "pelican").result(60)) == ["Pelican"]
            assert not saving.done()
        saving.result()
    assert len(memory.search("pelican")) == 2


def test_a_slow_question_holds_up_neither_a_search_nor_a_save(many, memory):
    asking, finish = threading.Event(), threading.Event()

    def slow(snapshot):
        asking.set()
        finish.wait()
        return snapshot.record(0).title, snapshot.size

    with ThreadPoolExecutor(2) as threads:
        answer = threads.submit(memory._catalog.index.ask, slow)
        asking.wait()
        try:
            threads.submit(memory.save, "Zebra").result(60)
            assert titles(memory.search("zebra")) == ["Zebra"]
            memory.reindex()
        finally:
            finish.set()
        title, size = answer.result()
    assert (title[:4], size) == ("Nest", 300)


def test_threads_find_each_save_at_once_and_nothing_is_indexed_twice(many, memory, listener):
    def save_and_find(n):
        saved = memory.save(f"Marker {10**9 + n}")
        assert memory.search(str(10**9 + n))[0].id == saved.id
        return len(memory.search("pelican heron", 40))

    memory.reindex()
    listener.indexed.clear()
    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(6) as threads:
        patch.setattr(status, "RESCAN_SECONDS", 10**6)
        assert set(threads.map(save_and_find, range(30))) == {40}
    assert len(listener.indexed) == 30


@pytest.mark.parametrize("sort", ["newest", "oldest"])
def test_a_page_by_date_loads_few_records_and_is_that_of_all_matches(many, memory, loaded, sort):
    every = sorted(
        (hit.timestamp for hit in memory.search("pelican", 300)), reverse=sort == "newest"
    )
    assert len(every) > 200
    loaded.clear()
    page = memory.search("pelican", 10, offset=5, sort=sort)
    assert [hit.timestamp for hit in page] == every[5:15]
    assert len(loaded) <= 70


def test_listing_and_verifying_load_what_they_show_or_run(many, memory, loaded):
    memory.update("r1", type="case")
    loaded.clear()
    assert (list(memory.verify()), loaded) == ([], [])
    assert next(memory.each()) == memory.list(limit=1)[0]
    assert len(loaded) == 2


def test_an_export_reads_each_file_once_and_only_when_it_is_asked_for(many, memory, monkeypatch):
    from zero_memory.system import files

    read, read_bytes = [], files.read_bytes
    monkeypatch.setattr(
        files, "read_bytes", lambda path, limit: read.append(path) or read_bytes(path, limit)
    )
    records = memory.export_stream()["records"]
    assert (next(records)["id"], len(read)) == ("r0", 1)
    assert len(list(records)) + 1 == len(read) == 300
    assert json.loads(zero("export").stdout) == memory.export()


@pytest.mark.parametrize("items", [[], [{}], [{"a": ["x\ny", "\x9b"]}, 2]])
def test_json_in_pieces_is_the_same_text(items):
    pieces = json_pieces({"first": {"é": 1}, "items": iter(items), "last": None})
    assert "".join(pieces) == json_text({"first": {"é": 1}, "items": items, "last": None}) + "\n"


def test_resolved_work_is_read_once_and_again_when_it_changes(store, memory, monkeypatch):
    work = memory.work.new("Crash")
    memory.work.run(None, ["true"])
    memory.work.resolve(None, "WontFix", "It is rare")
    monkeypatch.setattr(status, "TICK_NANOSECONDS", 0)
    assert memory.work.list() == []
    with monkeypatch.context() as patch:
        patch.setattr(work_files, "is_open", None)
        assert Memory.open().work.list() == []
    path = store / "cases" / work.id / "work.md"
    path.write_text(path.read_text().replace("status: RESOLVED", "status: OPEN"))
    assert titles(memory.work.list()) == ["Crash"]


def test_a_large_store_shows_new_work_at_once(many, memory, monkeypatch):
    monkeypatch.setattr(work_folders, "_MANY_FOLDERS", 100)
    assert memory.work.list() == []
    zero("work", "new", "--title", "Crash")
    assert titles(memory.work.list()) == ["Crash"]


def test_a_slow_scan_is_not_repeated_for_the_next_question(many, memory, monkeypatch):
    scanned, scan = [], status.scan
    monkeypatch.setattr(status, "scan", lambda store: scanned.append(store) or scan(store))
    # By this clock, a scan takes a minute.
    clock = SimpleNamespace(monotonic=lambda: 60 * len(scanned), time_ns=time.time_ns)
    monkeypatch.setattr(sync, "time", clock)
    memory.list()
    first = len(scanned)
    memory.list()
    assert len(scanned) == first > 0
