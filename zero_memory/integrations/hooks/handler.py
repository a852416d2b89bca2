"""Answers one hook event."""

import json
import os
import sys
from pathlib import Path

from zero_memory.errors import BusyError
from zero_memory.integrations.hooks import events, listening, speaking
from zero_memory.integrations.hooks.events import Event
from zero_memory.integrations.hooks.session_log import SessionLog
from zero_memory.memory import Memory
from zero_memory.model.redaction import Redactor
from zero_memory.store import locate

_HOST_CAP = 9000


def handle(stdin: bytes, store: str | None) -> str:
    """What to print for the event."""
    event = events.read_event(json.loads(stdin.decode("utf-8-sig", errors="replace")))
    if event.kind is None:
        return ""
    folders = (event.folder, os.environ.get("CLAUDE_PROJECT_DIR", ""), ".")
    folder = Path(next(filter(os.path.isdir, folders))).resolve()
    with Memory.open(locate.find_store(store, folder), semantic=False, hurried=True) as memory:
        try:
            context = _respond(
                memory, SessionLog(memory.root, event.session, event.agent), event, folder
            )
        except BusyError:
            context = ""
        if memory.is_behind:
            _catch_up_in_background(memory.root)
    return events.answer(event, context)


def _respond(memory: Memory, log: SessionLog, event: Event, folder: Path) -> str:
    if event.kind == events.START:
        listening.note_start(memory, log)
        return speaking.context_pack(memory)
    if event.kind == events.PROMPT:
        if event.is_settled:
            listening.hear(memory, log, event, "user")
        return _known(memory, log, event, "this prompt")
    if event.kind == events.TOOL:
        told = [_after_tool(memory, log, event, folder)]
        for occasion, text in log.values("untold")[-2:] if event.takes_context else ():
            told.append(speaking.known_problems(memory, log, event.session, text, occasion))
        return "\n\n".join(filter(None, told))[:_HOST_CAP]
    if event.kind == events.TURN_END and not event.text:
        from zero_memory.integrations.hooks.transcript import last_message

        event = event._replace(text=last_message(event.transcript))
    if event.is_settled:
        listening.hear(memory, log, event, "agent")
    if event.kind != events.SUBAGENT_END:
        listening.sum_up(memory, log, event)
    return ""


def _after_tool(memory: Memory, log: SessionLog, event: Event, folder: Path) -> str:
    if event.command:
        listening.note_command(memory, log, event)
    if event.failed:
        return _known(memory, log, event, "this failure")
    root = locate.project_root(memory.root)
    paths = ((folder / name).resolve() for name in event.edited)
    files = [path.relative_to(root).as_posix() for path in paths if path.is_relative_to(root)]
    for file in files:
        log.add("edited", file)
    return speaking.cases_of_files(memory, log, files) if files and event.takes_context else ""


def _known(memory: Memory, log: SessionLog, event: Event, occasion: str) -> str:
    if event.takes_context:
        return speaking.known_problems(memory, log, event.session, event.text, occasion)
    log.add("untold", [occasion.replace("this", "a recent"), Redactor()(event.text)[-_HOST_CAP:]])
    return ""


def _catch_up_in_background(store: Path) -> None:
    """Any read brings the index up to date. With no pipe of ours open, the host does not wait."""
    import subprocess

    nowhere = subprocess.DEVNULL
    command = [
        sys.executable,
        "-P",
        "-m",
        "zero_memory",
        "--store",
        str(store),
        "mem",
        "list",
        "--limit=1",
    ]
    subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
