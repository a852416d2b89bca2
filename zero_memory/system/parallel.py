"""Calls a function on every core, in fresh Python processes that a thread pool feeds.

`ProcessPoolExecutor` will not do. Its fork is unsafe in a program with threads. Its other ways to
start run the caller's script again and import from the working folder, which may be a stranger's
clone. Its workers also outlive a parent that is killed.
"""

import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, Any, TypeVar, cast

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_WORKERS = 8
# With -P the working folder stays off the path. The arguments are the parent's own path.
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"


def parallel_map(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Like `map`: results come in order, and only a few are worked out before they are asked for.

    The function, items and results must be fit to pickle, and the function must be safe to repeat:
    a call that fails in a worker is made again here, where it raises with its own traceback.
    A worker takes about 0.2 s to start, so make each item a batch. A single one starts no worker.
    The workers end when the iterator is used up or dropped, or this process ends in any way.
    """
    with ExitStack() as cleanup:
        count = min(_usable_cores(), len(items))
        threads = cleanup.enter_context(ThreadPoolExecutor(_MOST_WORKERS))
        idle = SimpleQueue[Popen[bytes]]()
        with suppress(OSError):  # the system may have no room for more processes
            while count > 1 and idle.qsize() < count:
                idle.put(cleanup.enter_context(_worker()))
        if idle.empty():
            yield from map(function, items)
            return
        pending = deque[tuple[Item, Future[Result]]]()

        def oldest() -> Result:
            item, future = pending.popleft()
            return function(item) if future.exception() else future.result()

        for item in items:
            pending.append((item, threads.submit(_call, idle, function, item)))
            if len(pending) > 2 * count:
                yield oldest()
        while pending:
            yield oldest()


def _usable_cores() -> int:
    if not os.path.basename(sys.executable or "").lower().startswith(("python", "pypy")):
        return 1  # an application that embeds Python names itself as the executable
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_WORKERS)


@contextmanager
def _worker() -> Iterator[Popen[bytes]]:
    command = [sys.executable, "-P", "-c", _START, *map(str, sys.path)]
    process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    try:
        yield process
    finally:
        with suppress(OSError), process:  # leaving it closes the pipes, and waits
            process.kill()


def _call(
    idle: SimpleQueue[Popen[bytes]], function: Callable[[Item], Result], item: Item
) -> Result:
    worker = idle.get()
    try:
        _send((function, item), cast(IO[bytes], worker.stdin))
        return cast(Result, pickle.load(cast(IO[bytes], worker.stdout)))
    finally:
        idle.put(worker)


def _serve() -> None:
    """A worker's life. This thread only reads, so it sees at once when the parent is gone."""
    calls, results = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    # The function, and the programs that it runs, must not touch the two pipes.
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)

    def answer(function: Callable[[Any], object], item: object) -> None:
        try:
            _send(function(item), results)
        except BaseException:
            os._exit(1)

    thread = ThreadPoolExecutor(1)
    try:
        while True:
            thread.submit(answer, *pickle.load(calls))
    finally:
        os._exit(0)


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()
