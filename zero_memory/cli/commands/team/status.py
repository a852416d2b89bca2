import click

from zero_memory.cli import options
from zero_memory.cli.commands.team import repository_option
from zero_memory.cli.output import counted, plain, print_json


@click.command("status")
@repository_option
@options.common_options
def command(repository: str | None, as_json: bool) -> None:
    """List the published repositories, and what a publish from here would change."""
    status = options.open_memory().team.status(repository)
    if as_json:
        print_json(status)
        return
    for listed in status["repositories"]:
        size = counted(listed["records"], "record")
        click.echo(plain(f"{listed['name']}  {size}, published {listed['published']}"))
    pending = status["pending"]
    counts = [
        f"{pending[key]:,} {key}"
        for key in ("added", "updated", "deleted", "behind")
        if pending[key]
    ]
    click.echo(plain(f"Here, {pending['repository']}: {', '.join(counts) or 'up to date'}."))
