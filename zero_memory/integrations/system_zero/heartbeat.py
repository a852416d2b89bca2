"""One heartbeat: handle the new events, announce saves, and refresh the context pack.

It may die at any point. An event is marked as done only after its effect and its answer; the effect
can be repeated without harm, and an answer that is on the bus already is not given again.
"""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from zero_memory.errors import (
    BusyError,
    GitError,
    InvalidInputError,
    StoreError,
    UnreadableError,
    ZeroMemoryError,
)
from zero_memory.integrations.system_zero import bus, guesses, requests
from zero_memory.integrations.system_zero.installation import MODULE_ID, Layout
from zero_memory.memory import Memory
from zero_memory.model.record import Record
from zero_memory.model.vocabulary import PROJECT
from zero_memory.system.files import make_folder, write_atomically
from zero_memory.system.lock import locked

_HANDLED = (bus.COMMIT_MADE, bus.SAVE_REQUESTED, bus.SEARCH_REQUESTED)


@dataclass
class Progress:
    path: Path
    last_event: str
    """The key of the last event that was handled."""
    versions: dict[str, str]
    """The version of each record that needs no announcement."""

    @classmethod
    def load(cls, path: Path) -> "Progress | None":
        """None if it is missing or damaged. The answers on the bus then show what is done."""
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            fields = json.loads(path.read_bytes())
            return cls(path, str(fields["last_event"]), dict(fields["versions"]))
        return None

    def write(self) -> None:
        fields = {"last_event": self.last_event, "versions": self.versions}
        write_if_changed(self.path, json.dumps(fields, sort_keys=True).encode())


def write_if_changed(path: Path, data: bytes) -> None:
    if not holds(path, data):
        write_atomically(path, data)


def holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.read_bytes() == data


class Setpoints(NamedTuple):
    context_budget: int = 2000
    llm_proposals: bool = False

    @classmethod
    def from_environment(cls) -> "Setpoints":
        # sz passes them with the key in lower case.
        budget, llm = (os.environ.get(f"SZ_SETPOINT_{name}") for name in cls._fields)
        try:
            return cls(int(float(budget or cls().context_budget)), llm == "true")
        except (ValueError, OverflowError):
            raise InvalidInputError(
                f"The setpoint context_budget is {budget!r}. Set it to a number of tokens."
            ) from None


class HeartbeatReport(NamedTuple):
    handled: int = 0
    announced: int = 0
    busy: bool = False
    """Another heartbeat was at work, so this one did nothing."""


def beat(memory: Memory, layout: Layout, setpoints: Setpoints) -> HeartbeatReport:
    with _turn(layout) as is_ours:
        if not is_ours:
            return HeartbeatReport(busy=True)
        progress = _progress(memory, layout)
        pending = _pending(list(bus.read(layout.bus)), progress.last_event)
        try:
            for event in pending:
                _handle(memory, layout, setpoints, event)
                progress.last_event = event.key
                progress.write()
        finally:
            _refresh_pack(memory, layout, setpoints)
        return HeartbeatReport(len(pending), _announce(memory, layout, progress))


def prepare(memory: Memory, layout: Layout) -> None:
    """Note which records are not news, and have a pack ready for the modules that run first."""
    with _turn(layout) as is_ours:
        if is_ours:
            _progress(memory, layout)
            if not layout.context_pack.exists():
                _refresh_pack(memory, layout, Setpoints())


@contextmanager
def _turn(layout: Layout) -> Iterator[bool]:
    make_folder(layout.shared)
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(layout.shared / "heartbeat.lock", timeout=0))
        except BusyError:
            is_ours = False
        else:
            is_ours = True
            write_if_changed(layout.shared / ".gitignore", b"*\n")
        yield is_ours


def _progress(memory: Memory, layout: Layout) -> Progress:
    path = layout.shared / "progress.json"
    if (progress := Progress.load(path)) is None:
        progress = Progress(path, "", _versions(memory.list(scope=PROJECT)))
        progress.write()
    return progress


def _pending(events: list[bus.BusEvent], last_event: str) -> list[bus.BusEvent]:
    """On a bus that was cut or replaced, the last event is gone, and all of it is new."""
    start = next((n for n, event in enumerate(events, 1) if event.key == last_event), 0)
    answered = {str(event.payload.get("request")) for event in events if event.module == MODULE_ID}
    return [e for e in events[start:] if e.type in _HANDLED and e.key not in answered]


def _handle(memory: Memory, layout: Layout, setpoints: Setpoints, event: bus.BusEvent) -> None:
    try:
        if event.type == bus.SAVE_REQUESTED:
            bus.emit(layout.bus, bus.SAVED, requests.save(memory, event), event)
        elif event.type == bus.SEARCH_REQUESTED:
            bus.emit(layout.bus, bus.SEARCH_ANSWERED, requests.search(memory, event), event)
        else:
            sha = requests.commit_of(event)
            memory.capture_git(commits=[sha])
            if setpoints.llm_proposals:
                guesses.propose_from_commit(memory, layout, sha)
    except (GitError, StoreError, UnreadableError, OSError):
        raise  # The fault is not the event's, so the event waits until that is mended.
    except Exception as error:
        # Tried again it would fail again, and hold up every event behind it.
        code = error.code if isinstance(error, ZeroMemoryError) else ZeroMemoryError.code
        bus.emit(layout.bus, bus.FAILED, {"code": code, "message": str(error)[:1000]}, event)


def _announce(memory: Memory, layout: Layout, progress: Progress) -> int:
    """Going by the store covers every way of saving, and a heartbeat that died after a save."""
    records = memory.list(scope=PROJECT)
    announced = {
        (str(event.payload.get("id")), str(event.payload.get("version")))
        for event in bus.read(layout.bus)
        if event.module == MODULE_ID and event.type == bus.SAVED
    }
    announced.update(progress.versions.items())
    news = [record for record in reversed(records) if (record.id, record.version) not in announced]
    for record in news:
        bus.emit(layout.bus, bus.SAVED, requests.announcement(record))
    progress.versions |= _versions(records)
    progress.write()
    return len(news)


def _versions(records: list[Record]) -> dict[str, str]:
    return {record.id: record.version for record in records}


def _refresh_pack(memory: Memory, layout: Layout, setpoints: Setpoints) -> None:
    pack = memory.context(scope=PROJECT, budget=setpoints.context_budget)
    write_if_changed(layout.context_pack, pack.markdown.encode())
