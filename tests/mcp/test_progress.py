"""Long calls report their progress, and those that only read can be cancelled."""

import os
import threading

import anyio
import pytest
from fix_helpers import write
from fixed_shop import BROKEN, FIXED, commit_fix
from helpers import ZERO, git, write_case
from mcp import Client, StdioServerParameters

from zero_memory import Memory
from zero_memory.mcp.progress import ClientFeedback
from zero_memory.mcp.server import build_server

COMMITS = 300
READING = "Reading git's history"


@pytest.fixture
def fix(repo):
    """The work tree undoes it, in a file with a long history."""
    name = commit_fix(repo)
    stream = ""
    for rate in range(COMMITS):
        text = f"{FIXED}\n\nRATE = {rate}\n"
        stream += "commit refs/heads/main\ncommitter T <t@example.invalid> 1800000000 +0000\n"
        stream += "data 5\nRate\n" + ("" if rate else f"from {name}\n")
        stream += f"M 100644 inline cart.py\ndata {len(text)}\n{text}\n"
    git("fast-import", "--quiet", stdin=stream)
    write({"cart.py": BROKEN})
    return name


async def call_with_progress(client, tool, **arguments):
    reports = []

    async def note(*report):
        reports.append(report)

    result = await client.call_tool(tool, arguments, progress_callback=note)
    return result.structured_content, reports


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_long_call_reports_its_progress(fix, mode):
    total = int(git("rev-list", "--count", "HEAD", "--", "cart.py"))

    async def check_twice(server):
        async with Client(server, mode=mode) as client:
            return [await call_with_progress(client, "check") for _ in range(2)]

    server = StdioServerParameters(command=ZERO[0], args=[*ZERO[1:], "mcp"], env=dict(os.environ))
    (cold, reports), warm = anyio.run(check_twice, server)
    assert [finding["id"] for finding in cold["results"]] == [fix]
    assert reports == [(done, total, READING) for done in (100, 200, 300)]
    assert warm == (cold, [])


class Pausing(ClientFeedback):
    """Holds the work at its first item until the call is cancelled, so that no timing matters."""

    def __init__(self):
        self.started, self.cancelled = threading.Event(), threading.Event()
        self.done = 0

    def track(self, items, label):
        for item in super().track(items, label):
            self.started.set()
            assert self.cancelled.wait(60)
            yield item
            self.done += 1


async def cancel(server, feedback, tool, arguments):
    async with Client(server) as client, anyio.create_task_group() as calls:
        calls.start_soon(client.call_tool, tool, arguments)
        await anyio.to_thread.run_sync(feedback.started.wait, 60)
        calls.cancel_scope.cancel()
        feedback.cancelled.set()


def test_a_cancelled_check_stops_and_the_next_one_is_whole(fix):
    feedback = Pausing()
    with Memory.open(feedback=feedback) as memory:
        anyio.run(cancel, build_server(memory), feedback, "check", {})
        assert feedback.done == 1
        report = memory.check()
    assert ([finding.id for finding in report], report.gaps) == ([fix], [])


def test_a_cancelled_save_runs_to_its_end(store):
    for number in range(120):
        write_case(store, f"note-{number}", f"---\ntitle: Note {number}\n---\n")
    feedback = Pausing()
    with Memory.open(feedback=feedback) as memory:
        saved = {"title": "Herons nest here", "content": "Leave them be."}
        anyio.run(cancel, build_server(memory), feedback, "mem_save", saved)
        assert feedback.done >= 120
        assert [hit.title for hit in memory.search("herons")] == [saved["title"]]
