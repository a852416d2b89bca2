"""Kills real writers, and checks the store after each kill. `test_kills.py` runs it.

It is a program of its own, so that it can fork: a child is then ready in a millisecond.
"""

import itertools
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from zero_memory import Memory

STEPS = {"open", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "subprocess.Popen", "fsync"}
TEXT = "whole " * 2000 + "end"
ISSUES = "Key,Summary,Resolution,Description\n" + "".join(
    f"K-{n},Issue {n},Fixed,{TEXT}\n" for n in range(3)
)


OPERATIONS = {
    "save": lambda memory: memory.save("New", TEXT),
    "update": lambda memory: memory.update(topic="config/port", content=TEXT),
    "delete": lambda memory: [memory.delete(r.id) for r in memory.list(type="pattern")],
    "resolve": lambda m: [
        m.work.resolve(work.id, "ConfirmedCodeBug", TEXT) for work in m.work.list()
    ],
    "import": lambda memory: memory.import_from("issues.csv"),
    "reindex": lambda memory: memory.reindex(),
    "commit": lambda memory: memory.save("Committed", TEXT, commit=True),
}


def in_a_child(action):
    if not (child := os.fork()):
        try:
            action()
        except BaseException:
            sys.excepthook(*sys.exc_info())
            os._exit(1)
        os._exit(0)
    return child


def was_killed(child):
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL), code
    return code != 0


def die_at(step):
    """A step is anything that changes a file, or that starts git."""
    taken, sync = itertools.count(), os.fsync

    def audit(event, arguments):
        is_read = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if event in STEPS and not is_read and next(taken) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    os.fsync = lambda descriptor: (sys.audit("fsync"), sync(descriptor))
    sys.addaudithook(audit)


def wait_for_git():
    """A git that we had started outlives us, and finishes by itself."""
    while (
        subprocess.run(["pgrep", "-f", f"^git .*{Path.cwd()}"], capture_output=True).returncode == 0
    ):
        time.sleep(0.01)


def check(acknowledged):
    """Returns every text in the store."""
    with Memory.open() as memory:
        assert memory.doctor() == [], memory.doctor()
        records = memory.list()
        assert len(records) == len(list(memory.root.glob("cases/*/final-classification.md")))
        assert all("whole" not in r.content or TEXT in r.content for r in records)
        for title in acknowledged:
            assert memory.search(title)[0].title == title
        for work in memory.work.list(resolved=True):
            assert (work.status == "RESOLVED") == any(
                r.id == work.id and r.verified for r in records
            )
        return sorted((record.title, record.content.replace("\n", "")[:20]) for record in records)


def prepare():
    Path("issues.csv").write_text(ISSUES)
    with Memory.open() as memory:
        memory.save("Acknowledged", TEXT, commit=True)
        memory.save("Doomed", TEXT, "pattern")
        memory.save("Port", "80", topic="config/port")
        memory.work.new("Crash")
        memory.work.run(None, ["true"])


def at_every_step(name):
    operation, here = OPERATIONS[name], Path.cwd()
    prepare()
    shutil.copytree(here, here.with_name("pristine"))

    def reset():
        for folder in (".git", "zero-memory"):
            shutil.rmtree(folder)
            shutil.copytree(here.with_name("pristine") / folder, folder)
        Memory.open().reindex()

    operation(Memory.open())
    expected = check([])
    for step in range(1000):
        reset()
        if not was_killed(in_a_child(lambda step=step: (die_at(step), operation(Memory.open())))):
            return step
        wait_for_git()
        check(["Acknowledged", "Port"])
        # Doing it again waits for no lock, and ends where an unbroken run does.
        operation(Memory.open())
        assert check(["Acknowledged"]) == expected, step
        assert "80" in [record.content for record in Memory.open().history("config/port")]
        assert not Path(".git/index.lock").exists()
    raise AssertionError("the operation never ended")


def at_random_moments(kills):
    prepare()
    chance, numbers = random.Random(1), itertools.count(10**6, 1000)

    def write(first, report):
        memory = Memory.open()
        for number in itertools.count(first):
            memory.save(f"{number}", "text", commit=number % 7 == 3)
            os.write(report, f"saved {number}\n".encode())
            memory.update(topic="config/port", content=f"{number}")
            os.write(report, f"updated {number}\n".encode())
            OPERATIONS[("import", "resolve")[number % 2]](memory)

    titles, ports = set(), set()
    for kill in range(kills):
        reading, writing = os.pipe()
        child = in_a_child(partial(write, next(numbers) + kill % 7, writing))
        os.close(writing)
        time.sleep(chance.uniform(0, 0.12))
        os.kill(child, signal.SIGKILL)
        assert was_killed(child)
        wait_for_git()
        with open(reading) as reports:
            said = [line.split() for line in reports]
        new = {number for what, number in said if what == "saved"}
        titles |= new
        ports |= {number for what, number in said if what == "updated"}
        if kill % 25 == 0 or kill == kills - 1 or kill < 50:
            assert titles <= {title for title, _ in check(new)}
            assert ports <= {record.content for record in Memory.open().history("config/port")}
        else:
            with Memory.open() as memory:
                assert all(memory.search(title)[0].title == title for title in new)
    assert titles, "no write was acknowledged, so nothing was shown"
    return kills


if __name__ == "__main__":
    what = sys.argv[1]
    print(at_random_moments(int(what)) if what.isdigit() else at_every_step(what))
