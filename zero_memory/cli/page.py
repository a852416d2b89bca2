"""One record in full."""

import sys
from typing import TYPE_CHECKING

import click

from zero_memory.cli.output import plain, styled
from zero_memory.model.briefs import drift, facts

if TYPE_CHECKING:
    from zero_memory.model.record import Record


def print_record(record: "Record", changed_files: dict[str, str]) -> None:
    click.echo(styled(record.title, bold=True))
    click.echo(styled(f"{record.id} · {facts(record)}\n{record.path}", dim=True))
    details = {
        "Files": ", ".join(record.files),
        "Since then": drift(changed_files),
        "Root cause": record.text("root_cause"),
        "Fix": record.text("fix_summary"),
    }
    for name, text in details.items():
        if text and (name == "Files" or f"## {name}" not in record.content):
            click.echo(f"{name}: {plain(text)}")
    if record.content:
        click.echo()
        _print_markdown(plain(record.content))


def _print_markdown(text: str) -> None:
    if not sys.stdout.isatty():
        click.echo(text)
        return
    from rich.console import Console
    from rich.syntax import Syntax

    # Coloured, not rendered: rendering drops what looks like HTML, such as List<String>.
    Console().print(Syntax(text, "markdown", theme="ansi_dark", word_wrap=True))
