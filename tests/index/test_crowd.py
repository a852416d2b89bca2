"""Searches that come at once go to other processes, which must not show in any answer."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import titles, write_case

from zero_memory import Memory
from zero_memory.errors import InvalidInputError
from zero_memory.index import crowd, whoosh_index
from zero_memory.search import search
from zero_memory.system import cores, spawning


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(cores, "usable", lambda: 2)


@pytest.fixture
def crowded(monkeypatch):
    monkeypatch.setattr(crowd, "SMALLEST", 1)


@pytest.fixture
def searched_here(monkeypatch):
    asked, build = [], search.build_query
    monkeypatch.setattr(search, "build_query", lambda *a, **k: asked.append(a) or build(*a, **k))
    return asked


@pytest.fixture
def workers():
    workers = spawning.Workers()
    yield workers
    workers.stop()


def pid_of(workers):
    return workers.call(os.getpid, otherwise=lambda: "here")


def wait_until_ended(pid):
    deadline, state = time.monotonic() + 30, ["ps", "-o", "stat=", "-p", str(pid)]
    while subprocess.run(state, capture_output=True, check=False).stdout.strip()[:1] not in b"Z":
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_worker_answers_as_this_process_does(store, memory, searched_here, request):
    for n in range(60):
        text = f"---\ntitle: Nest {n}\ncreated: 20{n % 25:02}-01-01\n---\n{'heron ' * (n % 7)}\n"
        write_case(store, f"r{n}", text)

    def answers():
        by_date = memory.search("heron nest", 20, sort="newest", explain=True)
        return by_date, memory.search("herron"), memory.recall("A heron", "in nest 13")

    expected = answers()
    assert all(expected)
    request.getfixturevalue("crowded")
    searched_here.clear()
    assert (answers(), searched_here) == (expected, [])


def test_a_worker_finds_each_change_at_once(memory, crowded, searched_here):
    saved = memory.save("Heron")
    assert titles(memory.search("heron")) == ["Heron"]
    memory.update(saved.id, title="Grey heron")
    assert titles(memory.search("heron")) == ["Grey heron"]
    with Memory.open() as other:
        other.delete(saved.id)
    assert (memory.search("heron"), searched_here) == ([], [])


def test_only_a_crowd_starts_a_process(memory, monkeypatch):
    memory.save("Heron")
    build, here = search.build_query, threading.Barrier(crowd.SMALLEST, timeout=30)

    def hold(*arguments, **options):
        here.wait()
        here.wait()
        return build(*arguments, **options)

    monkeypatch.setattr(search, "build_query", hold)
    with ThreadPoolExecutor(crowd.SMALLEST) as threads:
        held = [threads.submit(memory.search, "heron") for _ in range(crowd.SMALLEST - 1)]
        here.wait()
        assert titles(memory.search("heron")) == ["Heron"]
        here.wait()
    assert [titles(each.result()) for each in held] == [["Heron"]] * len(held)


def test_an_error_is_raised_here(memory, crowded):
    memory.save("Heron")
    with pytest.raises(InvalidInputError, match="Unknown sort"):
        memory.search("heron", sort="tallest")
    assert titles(memory.search("heron")) == ["Heron"]


def test_an_index_that_is_being_rebuilt_is_not_taken_for_empty(memory, home, crowded):
    memory.save("Heron")
    assert memory.search("heron")
    [folder] = (home / "cache").glob("*/*/index-*")
    whoosh_index.WhooshIndex(folder, None).reset()
    assert titles(memory.search("heron")) == ["Heron"]


def test_a_worker_that_dies_is_replaced(workers):
    os.kill(first := pid_of(workers), signal.SIGKILL)
    wait_until_ended(first)
    assert pid_of(workers) not in (first, "here")


def test_a_worker_ends_when_it_is_idle_or_stopped(workers, monkeypatch):
    stopped = pid_of(workers)
    workers.stop()
    wait_until_ended(stopped)
    monkeypatch.setattr(spawning, "IDLE_SECONDS", 1.0)
    wait_until_ended(int(pid_of(workers)))


def test_a_worker_ends_with_a_caller_that_is_killed():
    script = (
        "import os; from zero_memory.system import cores, spawning; cores.usable = lambda: 2; "
        "workers = spawning.Workers(); print(workers.call(os.getpid, otherwise=str), flush=True); "
        "os.kill(os.getpid(), 9)"
    )
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False).stdout
    wait_until_ended(int(said))


def test_one_core_needs_no_worker(monkeypatch):
    monkeypatch.setattr(cores, "usable", lambda: 1)
    assert pid_of(spawning.Workers()) == "here"
