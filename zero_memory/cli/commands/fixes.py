"""`zero check` and `zero why`."""

import re
import sys
from pathlib import Path

import click

from zero_memory.cli import options
from zero_memory.cli.command_classes import GateCommand
from zero_memory.cli.fix_views import print_findings, print_report
from zero_memory.cli.output import print_json, say, warn
from zero_memory.model.fixes import CheckReport

_SCISSORS = r"(?m)^\S+ -{24} >8 -{24}$"


@click.command("check", cls=GateCommand)
@click.argument("base", required=False, metavar="[BASE | A..B]")
@click.option("--staged", is_flag=True, help="Check what is staged, not the work tree.")
@click.option("--all", is_flag=True, help="Also list the fixes that the change rewrites.")
@click.option(
    "--format",
    type=click.Choice(["text", "github", "sarif"]),
    default="text",
    show_default=True,
    help="github prints annotations for GitHub Actions.",
)
@click.option(
    "--allow", multiple=True, metavar="ID", help="This fix is undone on purpose. Repeatable."
)
@click.option(
    "--message-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The message of the commit being made, as a commit-msg hook gets it.",
)
@options.common_options
def check(
    base: str | None,
    staged: bool,
    all: bool,
    format: str,
    allow: tuple[str, ...],
    message_file: Path | None,
    as_json: bool,
) -> None:
    """Name the past fixes that a change undoes.

    Compares the work tree with HEAD, or with its merge base with BASE; A..B compares two commits.
    Exit 1 if a fix is undone, unless the commit message has `Undoes-Fix: ID REASON` or is
    git revert's own. Exit 2 if the check is incomplete, as in a shallow clone.
    """
    if as_json and format != "text":
        raise click.UsageError(f"Give --json or --format {format}, not both.")
    message = _commit_message(message_file) if message_file else ""
    report = options.open_memory(must_exist=True).check(
        base, staged=staged, all=all, allow=allow, message=message
    )
    _print(report, "json" if as_json else format)
    sys.exit(1 if report.undone else 2 if report.gaps else 0)


def _commit_message(file: Path) -> str:
    """Without what git is about to drop: its comments, and the diff of `commit --verbose`."""
    text = re.split(_SCISSORS, file.read_text("utf-8-sig", errors="replace"))[0]
    return "\n".join(line for line in text.splitlines() if not line.startswith("#"))


def _print(report: CheckReport, format: str) -> None:
    if format == "github":
        from zero_memory.cli.ci_formats import github_lines

        click.echo("\n".join(github_lines(report)))
        return
    for warning in report.warnings:
        warn(warning)
    if format == "sarif":
        from zero_memory.cli.ci_formats import sarif

        print_json(sarif(report))
    elif format == "json":
        print_json(report.to_json())
    else:
        print_report(report)


@click.command("why")
@click.argument("place", type=click.Path(readable=False))
@options.limit_option(10)
@options.common_options
def why(place: str, limit: int, as_json: bool) -> None:
    """List the fixes, decisions and dead ends behind some code.

    PLACE is PATH, PATH:LINE, PATH:FIRST-LAST or PATH::FUNCTION. The nearest come first.
    """
    findings = options.open_memory().why(place, limit)
    for gap in findings.gaps:
        warn(gap)
    if as_json:
        print_json(findings.to_json())
    elif findings:
        print_findings(findings)
        if findings.omitted:
            say("\nThere are more. Raise --limit, or name a narrower place.")
    else:
        wider = "Try the whole file, or" if ":" in place else "Try"
        say(f"No fix, decision or dead end is known at {place}. {wider} `zero mem search WORDS`.")
