"""`zero import` and `zero export`."""

import itertools
import sys
from importlib.resources import files
from pathlib import Path
from typing import Any

import click

from zero_memory.cli import options
from zero_memory.cli.output import (
    counted,
    plain,
    print_json,
    print_json_stream,
    print_result,
    say_error,
    styled,
)
from zero_memory.model.import_report import ImportReport
from zero_memory.model.record import Fields
from zero_memory.system.files import write_atomically
from zero_memory.text import markdown
from zero_memory.text.json_text import json_pieces

_TITLE_WIDTH = 90


def _pairs(_context: click.Context, option: click.Parameter, given: list[str]) -> dict[str, str]:
    pairs = [[side.strip() for side in pair.split("=", 1)] for pair in given]
    if not all(len(pair) == 2 and all(pair) for pair in pairs):
        raise click.BadParameter(f"Write it as {option.metavar}.")
    return {pair[0]: pair[1] for pair in pairs}


@click.command("import")
@click.argument("path", type=click.Path())
@click.option(
    "--from",
    "format",
    metavar="FORMAT",
    help="jira, bugzilla, linear, csv, gitlab, github, engram, adr, notes, changelog, json or "
    "markdown. Default: detected.",
)
@click.option("--dry-run", is_flag=True, help="Count, and write nothing.")
@click.option(
    "--project", help="The project of what is imported; from Engram, the only one to take."
)
@click.option("--encoding", help="Of a file that is not UTF-8, such as cp1252.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 03/04/2026.")
@click.option(
    "--column",
    "columns",
    metavar="NAME=HEADER",
    multiple=True,
    callback=_pairs,
    help="Which column of a CSV file is the id, summary, resolution, type and so on.",
)
@click.option(
    "--word",
    "words",
    metavar="THEIRS=ENGLISH",
    multiple=True,
    callback=_pairs,
    help="What a CSV file's resolution, status or type means, as in Valmis=Done.",
)
@click.option("--label", help="A name for the source, if two of a kind share ids.")
@click.option(
    "--personal", is_flag=True, help="Take personal records even from a source that git tracks."
)
@options.commit_option
@options.common_options
def import_(as_json: bool, **given: Any) -> None:
    """Import issues, Engram's memory, ADRs, notes, a changelog, or one of our exports."""
    report = options.open_memory().import_from(**given)
    if as_json:
        print_json(report.to_json())
    else:
        verb = "Would import" if report.dry_run else "Imported"
        others = {"updated": report.updated, "unchanged": report.unchanged}
        rest = "".join(f", {number:,} {what}" for what, number in others.items() if number)
        click.echo(f"{verb} {counted(report.created, 'record')}{rest}.")
        if report.personal:
            place = "in your own store, which every project sees"
            click.echo(f"Of these, {counted(report.personal, 'personal record')}: {place}.")
        for reason, number in report.skipped.items():
            click.echo(f"Skipped {number:,}: {reason}.")
        _print_summary(report)
        for problem in report.problems:
            say_error(str(problem))
    sys.exit(1 if report.problems else 0)


def _print_summary(report: ImportReport) -> None:
    """Enough for a person to see whether the source was read as it was meant."""
    if report.summary:
        click.echo()
    for kind in report.summary:
        status = kind.status or ("no status" if kind.type == "decision" else "")
        name = ", ".join(filter(None, [kind.type, kind.outcome, status]))
        click.echo(f"{kind.count:>6,}  {styled(name, bold=True)}")
        for title in kind.titles:
            click.echo(f"          {plain(markdown.one_line(title, _TITLE_WIDTH))}")
    if report.joined:
        click.echo(f"Duplicates that join their original: {report.joined:,}.")
    if report.presumed_bugs or report.presumed_work:
        click.echo(
            f"Without a type, and judged by their words: {counted(report.presumed_bugs, 'bug')}, "
            f"{report.presumed_work:,} other."
        )


@click.command("export")
@click.option(
    "--format",
    type=click.Choice(["json", "markdown"]),
    default="json",
    show_default=True,
    help="One JSON document, or a folder.",
)
@click.option(
    "--output", type=click.Path(path_type=Path), help="A file or a new folder. Default: stdout."
)
@click.option(
    "--personal", "--include-personal", is_flag=True, help="Include your personal records."
)
@click.option("--schema", is_flag=True, help="Print the JSON Schema of an export instead.")
@options.common_options
def export(format: str, output: Path | None, personal: bool, schema: bool, as_json: bool) -> None:
    """Export every record, with its history and attachments."""
    if schema:
        path = files("zero_memory.transfer") / "export.schema.json"
        click.echo(path.read_bytes(), nl=False)
        return
    memory = options.open_memory(must_exist=True)
    if output is None or output == Path("-"):
        if format == "markdown":
            raise click.UsageError("A markdown export is a folder. Name it with --output.")
        print_json_stream(memory.export_stream(personal=personal))
        return
    if format == "markdown":
        count = memory.export_markdown(output, personal=personal)
    else:
        memory.refuse_as_output(output)
        count = _write(output, memory.export_stream(personal=personal))
    hint = f"Exported {counted(count, 'record')} to {output}."
    print_result({"path": str(output), "count": count}, as_json, "", hint)


def _write(path: Path, export: Fields) -> int:
    """An earlier export stays whole if this one fails. Returns the number of records."""
    counter = itertools.count()
    records = (record for record, _ in zip(export["records"], counter, strict=False))
    data = map(str.encode, json_pieces(export | {"records": records}))
    if path.exists() and not path.is_file():
        with path.open("wb") as device_or_pipe:
            device_or_pipe.writelines(data)
    else:
        write_atomically(path.resolve(), data)
    return next(counter)
