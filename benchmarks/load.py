"""Sixteen clients search and save through one server on loopback, for a fixed time."""

import json
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple
from urllib.parse import urlencode

from benchmarks.data import Report, Tracker, repeated, write_store
from benchmarks.speed import LARGE, ZERO, sample
from benchmarks.tables import print_header, print_row
from zero_memory import Memory

CLIENTS, SECONDS, SAVE_EVERY = 16, 30, 5


class Call(NamedTuple):
    kind: str
    seconds: float
    status: int
    saved_word: str


def run(trackers: list[Tracker], scratch: Path) -> None:
    store = write_store(scratch / "load" / "zero-memory", repeated(trackers, LARGE))
    queries = sample(trackers, 300)
    with subprocess.Popen(
        [ZERO, "--store", store, "serve", "--port=0"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            port = int(re.search(r"127\.0\.0\.1:(\d+)", server.stderr.readline())[1])
            time.sleep(3)  # for the scan that follows a long first build
            with ThreadPoolExecutor(CLIENTS) as pool:
                calls = [
                    c
                    for made in pool.map(lambda n: _client(n, port, queries), range(CLIENTS))
                    for c in made
                ]
        finally:
            server.terminate()
    with Memory.open(store) as memory:
        lost = sum(not memory.search(call.saved_word) for call in calls if call.saved_word)
    print_header(
        f"{CLIENTS} clients for {SECONDS} s on {LARGE:,} records",
        "Request",
        "Count",
        "Errors",
        "Lost",
        "Median",
        "95th percentile",
    )
    for kind in ("search", "save"):
        made = [call for call in calls if call.kind == kind]
        times = [call.seconds * 1000 for call in made]
        errors = sum(call.status >= 300 for call in made)
        print_row(
            kind,
            len(made),
            errors,
            lost if kind == "save" else "",
            f"{median(times):.0f} ms",
            f"{quantiles(times, n=20)[-1]:.0f} ms",
        )


def _client(number: int, port: int, queries: list[Report]) -> list[Call]:
    connection, calls = HTTPConnection("127.0.0.1", port, timeout=60), []
    deadline = time.monotonic() + SECONDS
    for turn in count(number):
        if (started := time.monotonic()) > deadline:
            break
        title, word = queries[(number * 19 + turn) % len(queries)]["title"], ""
        if turn % SAVE_EVERY:
            connection.request("GET", f"/regression-memory?{urlencode({'q': title})}")
        else:
            word = str(10**12 + number * 10**6 + turn)
            body = json.dumps({"title": title, "content": word})
            connection.request("POST", "/api/records", body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        response.read()
        calls.append(
            Call("save" if word else "search", time.monotonic() - started, response.status, word)
        )
    return calls
