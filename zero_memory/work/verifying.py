"""Runs the proof of past cases again."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from zero_memory.errors import CannotRunError, InvalidInputError
from zero_memory.model.record import Fields, Record
from zero_memory.model.redaction import MARK, Redactor
from zero_memory.store import code, git, locate
from zero_memory.work import consent
from zero_memory.work.consent import Command
from zero_memory.work.evidence import BY_RUN
from zero_memory.work.process import run_command
from zero_memory.work.tally import count_tests

# Worst first: a case is as bad as its worst command.
REGRESSED, CANNOT_RUN, NOT_RUN, HOLDS = STATUSES = ("regressed", "cannot_run", "not_run", "holds")
Ask = Callable[[Command, Record], bool]
_SHOWN_LINES = 30
_SHELL_CANNOT_RUN = (126, 127)


class Check(NamedTuple):
    record: Record
    status: str
    reason: str
    output: str = ""
    """The end of the log, if it did not hold."""

    def to_json(self) -> Fields:
        record = self.record
        known = {"id": record.id, "title": record.title, "root_cause": record.root_cause}
        commands = [command._asdict() for command in commands_of(record)]
        result = {"status": self.status, "reason": self.reason, "output": self.output}
        return known | {"fix_summary": record.fix_summary, "commands": commands} | result


def commands_of(record: Record) -> list[Command]:
    return [
        Command(tuple(map(str, entry["command"])), str(entry.get("folder", ".")))
        for entry in record.proof
        if entry.get("verified_by") == BY_RUN and entry.get("exit_code") == 0
        if isinstance(entry.get("command"), list) and entry["command"]
    ]


def touched_since(records: Sequence[Record], store: Path, reference: str) -> list[Record]:
    root = locate.project_root(store)
    if not (commit := git.commit_named(root, reference)):
        raise InvalidInputError(f"git knows no commit {reference!r}. Name a branch, tag or commit.")
    changed = {*git.changed_since(root, commit), *git.untracked_files(root)}
    return [record for record in records if not changed.isdisjoint(record.files)]


def verify(
    records: Sequence[Record], store: Path, timeout: float, trust: bool, ask: Ask | None
) -> Iterator[Check]:
    if not timeout > 0:
        raise InvalidInputError("A time limit is more than 0 seconds.")
    done: dict[Command, Check] = {}
    for record in records:
        commands = commands_of(record)
        for command in commands:
            if command in done:
                continue
            approved = trust or consent.is_approved(store, command)
            if not approved and ask and ask(command, record):
                consent.approve(store, command)
                approved = True
            result = _run(command, locate.project_root(store), timeout) if approved else _UNAPPROVED
            place = "" if command.folder == "." else f" in {command.folder}"
            done[command] = Check(
                record,
                result[0],
                f"`{shlex.join(command.arguments)}`{place} {result[1]}",
                result[2],
            )
        checks = sorted(
            (done[command] for command in commands), key=lambda c: STATUSES.index(c.status)
        )
        nothing = Check(record, CANNOT_RUN, "its proof has no passing command to run again")
        yield checks[0]._replace(record=record) if checks else nothing


_UNAPPROVED = (NOT_RUN, "needs your consent: run this in a terminal, or pass --trust", "")


def _run(command: Command, root: Path, timeout: float) -> tuple[str, str, str]:
    folder = code.inside(root, command.folder)
    if folder is None or not folder.is_dir():
        return CANNOT_RUN, "needs a folder that is not in this project", ""
    if any(MARK in argument for argument in command.arguments):
        return CANNOT_RUN, "had a secret in it, which was redacted", ""
    try:
        finished = run_command(command.arguments, folder, timeout=timeout)
    except CannotRunError:
        return CANNOT_RUN, "needs a program that is missing or not executable", ""
    output = "\n".join(line[:500] for line in Redactor()(finished.log).splitlines()[-_SHOWN_LINES:])
    tally = count_tests(command.arguments, finished.log)
    if finished.timed_out:
        return CANNOT_RUN, f"did not end within the limit of {timeout:g} s", output
    if tally and not any(tally):
        return CANNOT_RUN, "ran no test", output
    if finished.exit_code in _SHELL_CANNOT_RUN:
        return CANNOT_RUN, f"exited {finished.exit_code}: it needs a missing program", output
    if finished.exit_code or (tally and tally.failed):
        return REGRESSED, f"failed (exit code {finished.exit_code})", output
    return HOLDS, "passed", ""
