from typing import Any

import click

from zero_memory.cli import options
from zero_memory.cli.capture_views import print_report


@click.command("git")
@click.option("--since", metavar="REF", help="Only the commits after this one.")
@click.option("--last", type=click.IntRange(1), help="Only this many commits.")
@click.option("--dry-run", is_flag=True, help="Show what would be captured, and write nothing.")
@click.option("--quiet", is_flag=True, help="Print only what was saved.")
@options.common_options
def command(quiet: bool, as_json: bool, **given: Any) -> None:
    """Capture explained fixes, stated decisions and ADRs from the history."""
    print_report(options.open_memory().capture_git(**given), as_json, quiet=quiet)
