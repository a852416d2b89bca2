import shlex
import sys
from collections import Counter
from pathlib import Path
from textwrap import indent

import click

from zero_memory.cli import options
from zero_memory.cli.output import plain, print_results, say, styled
from zero_memory.cli.views import INDENT
from zero_memory.model.record import Record
from zero_memory.work import junit
from zero_memory.work.consent import Command
from zero_memory.work.verifying import CANNOT_RUN, HOLDS, NOT_RUN, REGRESSED, Check

_LABELS = {
    HOLDS: ("holds", "green"),
    REGRESSED: ("REGRESSED", "red"),
    CANNOT_RUN: ("cannot run", "yellow"),
    NOT_RUN: ("not run", "yellow"),
}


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
def command(
    ids: tuple[str, ...],
    changed: str | None,
    trust: bool,
    timeout: float,
    report: Path | None,
    as_json: bool,
) -> None:
    """Run the cases' proof again. Exit 1 unless every one holds."""
    ask = _ask if sys.stdin.isatty() and sys.stderr.isatty() else None
    checks = options.open_memory(must_exist=True).verify(
        ids,
        changed=changed,
        trust=trust,
        timeout=timeout,
        ask=ask,
        each=None if as_json else _print,
    )
    if report:
        report.parent.mkdir(parents=True, exist_ok=True)
        report.write_bytes(junit.write_report(checks))
    if as_json:
        print_results(checks)
    else:
        counts = Counter(_LABELS[check.status][0] for check in checks)
        say(
            ", ".join(f"{label}: {n}" for label, n in counts.items())
            or f"No case{' with changed files' if changed else ''} has a command to run again."
        )
    sys.exit(any(check.status != HOLDS for check in checks))


def _ask(command: Command, record: Record) -> bool:
    say(f"The case {record.short_id} ({record.title[:80]!r}) wants to run, in {command.folder!r}:")
    # A line break could push the real command off the screen.
    say("  " + shlex.join(command.arguments).replace("\n", "\\n"))
    return click.confirm("Run it, now and from now on?", err=True)


def _print(check: Check) -> None:
    label, colour = _LABELS[check.status]
    record = check.record
    lines = [check.reason]
    if check.status == REGRESSED:
        lines += [f"Root cause: {record.root_cause}", f"Fix: {record.fix_summary}"]
    status = styled(label.ljust(len(INDENT)), fg=colour, bold=True)
    click.echo(f"{status} {styled(record.short_id, fg='yellow')}  {plain(record.title)}")
    click.echo(indent(plain("\n".join(lines)), f"{INDENT} "))
    if check.output:
        click.echo(styled(indent(check.output, f"{INDENT} | ", lambda _: True), dim=True))
