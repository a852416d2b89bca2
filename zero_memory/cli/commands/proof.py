"""`zero verify` and `zero prove`."""

import shlex
import sys
from collections import Counter
from pathlib import Path

import click

from zero_memory.cli import options
from zero_memory.cli.command_classes import WrappingCommand, wrapped_command
from zero_memory.cli.output import plain, print_result, print_results, say, styled
from zero_memory.cli.verify_views import print_check, summary, write_report
from zero_memory.model.checks import HOLDS, PROVEN, UNGUARDED, Attempt, Command
from zero_memory.model.record import Record, short_id

_COLOURS = {PROVEN: "green", UNGUARDED: "red"}
_STATUS_WIDTH = 14


@click.command("verify")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--changed", metavar="REF", help="Only cases whose files differ from this commit.")
@click.option("--trust", is_flag=True, help="Run other people's commands without asking, as in CI.")
@click.option(
    "--timeout", metavar="SECONDS", default=600.0, show_default=True, help="For each command."
)
@click.option(
    "--junit",
    "report",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write JUnit XML here.",
)
@options.common_options
def verify(
    ids: tuple[str, ...],
    changed: str | None,
    trust: bool,
    timeout: float,
    report: Path | None,
    as_json: bool,
) -> None:
    """Run the cases' proof again. Exit 1 unless every one holds."""
    ask = _ask if sys.stdin.isatty() and sys.stderr.isatty() else None
    memory = options.open_memory(must_exist=True)
    if report:
        memory.refuse_as_output(report)
    checks = memory.verify(
        ids,
        changed=changed,
        trust=trust,
        timeout=timeout,
        ask=ask,
        each=None if as_json else print_check,
    )
    if report:
        report.parent.mkdir(parents=True, exist_ok=True)
        report.write_bytes(write_report(checks))
    none = f"No case{' with changed files' if changed else ''} has a command to run again."
    print_result(checks, as_json, "", summary(checks) or none)
    sys.exit(any(check.status != HOLDS for check in checks))


def _ask(command: Command, record: Record) -> bool:
    say(f"The case {record.short_id} ({record.title[:80]!r}) wants to run, in {command.folder!r}:")
    # A line break could push the real command off the screen.
    say("  " + shlex.join(command.arguments).replace("\n", "\\n"))
    return click.confirm("Run it?", err=True)


@click.command("prove", cls=WrappingCommand)
@click.argument("commits", nargs=-1, metavar="[COMMIT]...")
@click.option("--last", type=int, metavar="N", help="Only the newest N fixes that are in place.")
@click.option(
    "--dry-run", is_flag=True, help="List the fixes that would be tried, and run nothing."
)
@click.option(
    "--timeout", metavar="SECONDS", default=600.0, show_default=True, help="For each run of tests."
)
@options.commit_option
@options.common_options
def prove(
    commits: tuple[str, ...],
    last: int | None,
    dry_run: bool,
    timeout: float,
    commit: bool | None,
    as_json: bool,
) -> None:
    """Make cases of the fixes in git's history, and name those that no test guards.

    In a scratch copy of HEAD, each fix is taken out and its tests are run. If they fail without
    it and pass with it, it becomes a case. Stop it at any time, and run it again to go on.
    """

    def report(attempt: Attempt, number: int, total: int) -> None:
        counter = f"{number:>{len(str(total))}}/{total}"
        status = styled(attempt.status.ljust(_STATUS_WIDTH), fg=_COLOURS.get(attempt.status))
        click.echo(f"{counter} {status} {_heading(attempt)}: {plain(attempt.reason)}", err=as_json)

    attempts = options.open_memory(must_exist=True).prove(
        wrapped_command(),
        commits,
        last=last,
        dry_run=dry_run,
        timeout=timeout,
        commit=commit,
        each=report,
    )
    if as_json:
        print_results(attempts)
        return
    if unguarded := [attempt for attempt in attempts if attempt.status == UNGUARDED]:
        click.echo(styled("\nNo test would notice losing these fixes", bold=True))
        for attempt in unguarded:
            click.echo(f"{_heading(attempt)}  ({plain(attempt.file)}:{attempt.line})")
    counts = Counter(attempt.status for attempt in attempts)
    say(
        ", ".join(f"{status}: {count}" for status, count in counts.items())
        or "No fix in git's history is still in place."
    )


def _heading(attempt: Attempt) -> str:
    return f"{styled(short_id(attempt.commit), fg='yellow')}  {plain(attempt.title)}"
