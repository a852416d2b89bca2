from typing import Any

import click

from zero_memory.cli import options
from zero_memory.cli.output import say
from zero_memory.cli.views import print_saved


@click.command("delete")
@click.argument("id")
@click.option("--purge", is_flag=True, help="Remove its whole folder. This cannot be undone.")
@options.commit_option
@options.common_options
def command(as_json: bool, **given: Any) -> None:
    """Delete a record. `zero mem restore` brings it back."""
    saved = options.open_memory().delete(**given)
    print_saved(saved, as_json)
    if saved.action == "deleted" and not as_json:
        say(f"To undo: zero mem restore {saved.short_id}")
