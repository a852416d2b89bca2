"""Work on several cores is like `map`, wherever it is called, and leaves nothing behind."""

import operator
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from helpers import run

from zero_memory.system.parallel import parallel_map

TWO_CORES = """
import os, sys
from zero_memory.system.parallel import parallel_map
os.sched_getaffinity = lambda _: {0, 1}
"""


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)


def pids(calls):
    return parallel_map(operator.call, [os.getpid] * calls)


def test_results_come_in_order_also_for_several_threads():
    def texts(first):
        return list(parallel_map(str, range(first, first + 50)))

    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(texts, (0, 50))
    assert first + second == list(map(str, range(100)))


@pytest.mark.parametrize(("calls", "workers"), [(0, 0), (1, 0), (20, 2)])
def test_several_items_get_a_worker_for_each_core(calls, workers):
    assert len(set(pids(calls)) - {os.getpid()}) == workers


def test_an_error_is_raised_here_in_its_turn():
    numbers = parallel_map(int, ["1", "2", "three", "4"])
    assert (next(numbers), next(numbers)) == (1, 2)
    with pytest.raises(ValueError, match="three"):
        next(numbers)


def test_what_the_function_prints_or_reads_disturbs_nothing():
    calls = [partial(os.write, 1, b"noise"), partial(os.read, 0, 9), os.getpid]
    written, read, pid = parallel_map(operator.call, calls)
    assert (written, read) == (5, b"")
    assert pid != os.getpid()


@pytest.mark.parametrize(
    ("name", "program"), [("python", "/bin/false"), ("python", "/missing"), ("app", sys.executable)]
)
def test_without_a_working_python_the_calls_are_made_here(monkeypatch, tmp_path, name, program):
    (tmp_path / name).symlink_to(program)
    monkeypatch.setattr(sys, "executable", str(tmp_path / name))
    assert list(pids(9)) == [os.getpid()] * 9


def test_a_worker_runs_neither_the_callers_script_nor_the_working_folders_files(repo, tmp_path):
    (repo / "pickle.py").write_text("open('imported', 'w')")
    script = tmp_path / "unguarded.py"
    script.write_text(
        f"{TWO_CORES}import operator\n"
        "print('ran', file=open('runs', 'a'))\n"
        "print(os.getpid() in parallel_map(operator.call, [os.getpid] * 4))\n"
    )
    assert run([sys.executable, script]).stdout == "False\n"
    assert (repo / "runs").read_text() == "ran\n"
    assert not (repo / "imported").exists()


def test_workers_end_when_their_results_are_dropped():
    results = pids(100)
    worker = next(results)
    del results
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_an_error_in_the_callers_loop_ends_the_busy_workers():
    script = f"{TWO_CORES}import time\nfor _ in parallel_map(time.sleep, [0, 9999]): sys.exit(3)"
    assert run([sys.executable, "-c", script], code=3).stderr == ""


def test_busy_workers_end_when_their_parent_is_killed(tmp_path):
    os.mkfifo(fifo := tmp_path / "fifo")
    work = f"import time; f = open({str(fifo)!r}, 'wb', 0); f.write(b'+'); time.sleep(9999)"
    script = f"{TWO_CORES}list(parallel_map(exec, [{work!r}] * 2))"
    with subprocess.Popen([sys.executable, "-c", script]) as parent, fifo.open("rb") as held:
        assert held.read(2) == b"++"
        parent.kill()
        assert held.read() == b""  # which comes only when no process has it open
