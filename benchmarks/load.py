"""Sixteen clients search and save through one server on loopback, for a fixed time."""

import json
import re
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple
from urllib.parse import urlencode

from benchmarks.data import Report, Tracker, repeated, write_store
from benchmarks.speed import LARGE, ZERO, sample, seconds
from benchmarks.tables import print_header, print_row
from zero_memory import Memory
from zero_memory.system.lock import locked_folder

CLIENTS, SECONDS, SAVE_EVERY = 16, 30, 5


class Call(NamedTuple):
    kind: str
    seconds: float
    status: int
    saved_word: str


class Client:
    """Each request returns its status."""

    def __init__(self, port: int) -> None:
        self.port = port
        self._connection = HTTPConnection("127.0.0.1", port, timeout=120)

    def get(self, path: str) -> int:
        return self._send("GET", path)

    def save(self, title: str, content: str) -> int:
        return self._send("POST", "/api/records", json.dumps({"title": title, "content": content}))

    def _send(self, method: str, path: str, body: str | None = None) -> int:
        self._connection.request(method, path, body, {"Content-Type": "application/json"})
        response = self._connection.getresponse()
        response.read()
        return response.status


def run(trackers: list[Tracker], scratch: Path) -> None:
    store = write_store(scratch / "load" / "zero-memory", repeated(trackers, LARGE))
    with serving(store) as client:
        queries = sample(trackers, 300)
        _one_client(store, client, queries[0])
        calls = run_clients(client.port, queries)
    columns = ("Request", "Count", "Errors", "Lost", "Median", "95th percentile")
    print_header(f"{CLIENTS} clients for {SECONDS} s on {LARGE:,} records", *columns)
    for kind in ("search", "save"):
        made = [call for call in calls if call.kind == kind]
        times = [call.seconds * 1000 for call in made]
        print_row(
            kind,
            len(made),
            sum(call.status >= 300 for call in made),
            lost_saves(store, made) if kind == "save" else "",
            f"{median(times):.0f} ms",
            f"{quantiles(times, n=20)[-1]:.0f} ms",
        )


@contextmanager
def serving(store: Path) -> Iterator[Client]:
    command = [ZERO, "--store", store, "serve", "--port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r"127\.0\.0\.1:(\d+)", server.stderr.readline())[1])
            time.sleep(3)  # for the scan that follows a long first build
            yield Client(port)
        finally:
            server.terminate()


def _one_client(store: Path, client: Client, query: Report) -> None:
    def measure(name: str, path: str) -> None:
        times = [seconds(partial(client.get, path)) for _ in range(11)]
        print_row(name, f"{median(times) * 1000:.0f} ms")

    search = f"/regression-memory?{urlencode({'q': query['title']})}"
    print_header(f"One client on {LARGE:,} records", "Request", "Median")
    measure("Home page", "/")
    measure("Search", search)
    with ThreadPoolExecutor(1) as thread, locked_folder(store, 60):
        thread.submit(Client(client.port).save, "Waiting", "for the lock")
        time.sleep(0.5)
        measure("Search while a save waits for the store's lock", search)


def run_clients(port: int, queries: list[Report]) -> list[Call]:
    with ThreadPoolExecutor(CLIENTS) as pool:
        made = pool.map(lambda number: _client(number, Client(port), queries), range(CLIENTS))
        return [call for calls in made for call in calls]


def lost_saves(store: Path, calls: list[Call]) -> int:
    with Memory.open(store) as memory:
        return sum(not memory.search(call.saved_word) for call in calls if call.saved_word)


def _client(number: int, client: Client, queries: list[Report]) -> list[Call]:
    calls, deadline = [], time.monotonic() + SECONDS
    for turn in count(number):
        if (started := time.monotonic()) > deadline:
            break
        title = queries[(number * 19 + turn) % len(queries)]["title"]
        if turn % SAVE_EVERY:
            word, status = "", client.get(f"/regression-memory?{urlencode({'q': title})}")
        else:
            word = str(10**12 + number * 10**6 + turn)
            status = client.save(title, word)
        calls.append(Call("save" if word else "search", time.monotonic() - started, status, word))
    return calls
