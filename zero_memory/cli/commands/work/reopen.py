import click

from zero_memory.cli import options
from zero_memory.cli.work_views import print_status


@click.command("reopen")
@click.argument("id")
@options.commit_option
@options.common_options
def command(id: str, commit: bool | None, as_json: bool) -> None:
    """Take up resolved Work, or any case, again. Its earlier case stays in the history."""
    print_status("Reopened", options.open_memory().work.reopen(id, commit=commit), as_json)
