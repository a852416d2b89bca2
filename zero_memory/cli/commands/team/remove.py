import click

from zero_memory.cli import options
from zero_memory.cli.commands.team import repository_option
from zero_memory.cli.output import counted, plain, print_json


@click.command("remove")
@repository_option
@options.common_options
def command(repository: str | None, as_json: bool) -> None:
    """Take a repository out of the team index. Its files stay, and can be published again."""
    done = options.open_memory().team.remove(repository)
    if as_json:
        print_json(done)
    else:
        click.echo(
            plain(f"Removed {done['repository']}, with {counted(done['removed'], 'record')}.")
        )
