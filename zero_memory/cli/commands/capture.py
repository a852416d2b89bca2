"""`zero capture`."""

from typing import Any

import click

from zero_memory.cli import options
from zero_memory.cli.command_classes import OrderedGroup
from zero_memory.cli.views import print_captured


@click.group("capture", cls=OrderedGroup)
@options.store_option
def command() -> None:
    """Save decisions and fixes from commits or text, by rule."""


@command.command("git")
@click.option("--since", metavar="REF", help="Only the commits after this one.")
@click.option("--last", type=click.IntRange(1), help="Only this many commits.")
@click.option("--dry-run", is_flag=True, help="Show what would be captured, and write nothing.")
@click.option("--quiet", is_flag=True, help="Print only what was saved.")
@options.common_options
def from_git(quiet: bool, as_json: bool, **given: Any) -> None:
    """Capture explained fixes, stated decisions and ADRs from the history."""
    print_captured(options.open_memory().capture_git(**given), as_json, quiet=quiet)


@command.command("text")
@click.argument("text", metavar="TEXT|-")
@click.option(
    "--speaker",
    type=click.Choice(["agent", "user"]),
    default="agent",
    show_default=True,
    help="Whose rules apply.",
)
@click.option("--source", default="text", show_default=True, help="Where the text comes from.")
@click.option("--session", help="The session in which it was said.")
@options.common_options
def from_text(text: str, as_json: bool, **given: Any) -> None:
    """Capture the statements in a message, for agents that have no hooks."""
    print_captured(options.open_memory().capture(options.text_or_stdin(text), **given), as_json)
