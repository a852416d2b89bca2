from typing import Any

import click

from zero_memory.cli import options
from zero_memory.cli.views import print_saved


@click.command("update")
@click.argument("id", required=False)
@options.record_options
@click.option("--drop-tag", "drop_tags", multiple=True, help="Remove a tag. Repeatable.")
@click.option("--root-cause", help="Correct the root cause, and leave the other text.")
@click.option("--fix", help="Correct the fix, and leave the other text.")
@options.commit_option
@options.common_options
def command(content: str | None, as_json: bool, **given: Any) -> None:
    """Change a record, named by its id or its topic.

    A topic that has no record yet gets one. The earlier text stays in the history.
    """
    print_saved(
        options.open_memory().update(content=options.text_or_stdin(content), **given), as_json
    )
