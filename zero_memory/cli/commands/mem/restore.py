import click

from zero_memory.cli import options
from zero_memory.cli.views import print_saved


@click.command("restore")
@click.argument("id")
@options.commit_option
@options.common_options
def command(id: str, commit: bool | None, as_json: bool) -> None:
    """Bring a deleted record back."""
    print_saved(options.open_memory().restore(id, commit=commit), as_json)
