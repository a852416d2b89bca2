import click

from zero_memory.cli import options
from zero_memory.cli.output import print_results, say
from zero_memory.cli.work_views import work_row


@click.command("list")
@click.option("--all", "resolved", is_flag=True, help="Resolved Work too.")
@options.common_options
def command(resolved: bool, as_json: bool) -> None:
    """List the open Work."""
    items = options.open_memory().work.list(resolved=resolved)
    if as_json:
        print_results(items)
    elif items:
        click.echo("\n".join(map(work_row, items)))
    else:
        say("No Work is open.")
