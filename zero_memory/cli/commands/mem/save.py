from typing import Any

import click

from zero_memory.cli import options
from zero_memory.cli.views import print_saved


@click.command("save")
@options.record_options
@click.option("--session", metavar="ID", help="The session that it comes from.")
@options.commit_option
@options.common_options
def command(content: str | None, as_json: bool, **given: Any) -> None:
    """Save a decision, fix, convention, preference or discovery."""
    print_saved(
        options.open_memory().save(content=options.text_or_stdin(content), **given), as_json
    )
