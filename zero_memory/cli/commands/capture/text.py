from typing import Any

import click

from zero_memory.cli import options
from zero_memory.cli.capture_views import print_report


@click.command("text")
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
def command(text: str, as_json: bool, **given: Any) -> None:
    """Capture the statements in a message, for agents that have no hooks."""
    print_report(options.open_memory().capture(options.text_or_stdin(text) or "", **given), as_json)
