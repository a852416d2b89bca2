import click

from zero_memory.cli import options
from zero_memory.cli.output import counted, print_json


@click.command("reindex")
@options.common_options
def command(as_json: bool) -> None:
    """Build the index anew. It follows the files by itself, so this is rarely needed."""
    count = options.open_memory().reindex()
    if as_json:
        print_json({"records": count})
    else:
        click.echo(f"Indexed {counted(count, 'record')}.")
