"""What memory takes from a session: statements, commits, mended commands, and a summary."""

from contextlib import suppress
from typing import NamedTuple

from zero_memory import git
from zero_memory.errors import BusyError, GitError, InvalidInputError
from zero_memory.integrations.hooks.background import run_later
from zero_memory.integrations.hooks.events import HookEvent
from zero_memory.integrations.hooks.session_log import SessionLog
from zero_memory.limits import RECORD_BYTES
from zero_memory.memory import Memory
from zero_memory.redaction.redactor import Redactor
from zero_memory.text.markdown import one_line

_LAST_WORDS = 1500
_SUBSTANTIAL_WORDS = 5
_LISTED = 15
_NEW_COMMITS = 20
_PROJECT_ENTRY, _OWN_SUMMARY = "project entry", "own summary"


class _Failure(NamedTuple):
    command: str
    edits_before: int
    output: str


def note_start(memory: Memory, log: SessionLog) -> None:
    """Where `HEAD` was when the session first came to this worktree."""
    tree = log.name_for(str(memory.project_root))
    if log.is_first(f"start {tree}"):
        with suppress(GitError):  # then no commit is captured, and the rest of memory still works
            log.add(f"head {tree}", git.head_commit(memory.project_root))
        log.forget_old_sessions()


def note_project_entry(log: SessionLog) -> None:
    log.is_first(_PROJECT_ENTRY)


def _may_share(memory: Memory, log: SessionLog) -> bool:
    """A repository gets no file unless it has a store, or has set up the hooks itself."""
    return log.has_seen(_PROJECT_ENTRY) or memory.has_store


def hear_user(memory: Memory, log: SessionLog, event: HookEvent) -> None:
    if not log.has_seen(f"scheduled {event.subject}"):
        _hear(memory, log, event, "user", is_sure=event.words.is_sure)


def hear_agent(memory: Memory, log: SessionLog, event: HookEvent) -> None:
    for prompt in event.scheduled:
        log.is_first(f"scheduled {prompt}")
    _hear(memory, log, event, "agent", is_sure=event.words.is_sure and _may_share(memory, log))


def _hear(
    memory: Memory, log: SessionLog, event: HookEvent, speaker: str, *, is_sure: bool
) -> None:
    # Its end alone could begin inside a code block, and turn that into prose.
    text = event.words.text.encode(errors="replace").decode()[: RECORD_BYTES // 4]
    if not text:
        return
    if not is_sure:
        memory.propose(text, speaker=speaker, source=event.source)
        return
    try:
        report = memory.capture(text, speaker=speaker, source=event.source, session=event.session)
    except BusyError:
        origin = (f"--speaker={speaker}", f"--source={event.source}", f"--session={event.session}")
        run_later(memory.root, "capture", "text", "-", *origin, stdin=text)
        raise
    for record in report.saved:
        log.add("saved", record.short_id)  # not its title, which must go if the record is purged


def note_command(memory: Memory, log: SessionLog, event: HookEvent) -> None:
    """A command that failed, and passes after an edit, may be a fix worth keeping."""
    if "zero work run" in event.call.command:
        return  # the Work item has it
    command, edits = Redactor()(one_line(event.call.command, 300)), log.values("edited")
    if event.call.failed:
        output = Redactor()(event.call.output)[-_LAST_WORDS:]
        log.add("failed", list(_Failure(command, len(edits), output)))
        return
    failures = (_Failure(*logged) for logged in log.values("failed"))
    failure = next((failure for failure in failures if failure.command == command), None)
    files = list(dict.fromkeys(edits[failure.edits_before :])) if failure else []
    if failure and files and log.is_first(f"mended {command}"):
        content = f"It passed after edits to {', '.join(files[:_LISTED])}. "
        content += f"It had said:\n\n````\n{failure.output}\n````"
        title = f"`{one_line(command, 80)}` failed, then passed"
        memory.inbox.propose(title, content, "bugfix", source=event.source, files=files[:_LISTED])


def note_own_summary(memory: Memory, log: SessionLog, event: HookEvent) -> None:
    log.is_first(_OWN_SUMMARY)
    memory.drop_session_summary(event.session)


def sum_up(memory: Memory, log: SessionLog, event: HookEvent) -> None:
    edited = list(dict.fromkeys(log.values("edited")))
    if len(event.words.text.split()) >= _SUBSTANTIAL_WORDS:
        log.add("said", Redactor()(event.words.text)[:_LAST_WORDS])
    if _may_share(memory, log):
        _capture_commits(memory, log)
        memory.capture_adrs(edited)
    saved = list(dict.fromkeys(log.values("saved")))
    if not (edited or saved) or log.has_seen(_OWN_SUMMARY):
        return
    said = log.values("said")[-1:]
    lists = {"Recorded": saved, "Edited": edited}
    parts = [
        *said,
        *(f"{name}: {'; '.join(items[:_LISTED])}" for name, items in lists.items() if items),
    ]
    topic = said[0].strip().partition("\n")[0] if said else parts[-1]
    title = f"Session: {one_line(topic, 80)}"
    memory.save_session_summary(
        title, "\n\n".join(parts), source=event.source, session=event.session
    )


def _capture_commits(memory: Memory, log: SessionLog) -> None:
    for head in log.values(f"head {log.name_for(str(memory.project_root))}"):
        if git.head_commit(memory.project_root) != head:
            with suppress(InvalidInputError):  # the first commit of the session has been rewritten
                memory.capture_git(head or None, last=_NEW_COMMITS)
