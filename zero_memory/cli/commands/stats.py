import click

from zero_memory.cli import options
from zero_memory.cli.output import plain, print_json


@click.command("stats")
@options.common_options
def command(as_json: bool) -> None:
    """Count the records by type, outcome, project and scope."""
    stats = options.open_memory().stats()
    if as_json:
        print_json(stats)
        return
    del stats["outcomes_by_month"]
    for key, value in stats.items():
        shown = (
            ", ".join(f"{k} {n:,}" for k, n in value.items()) if isinstance(value, dict) else value
        )
        if shown != "":
            click.echo(plain(f"{key.replace('_', ' ').capitalize():12}{shown}"))
