import click

from zero_memory.cli import options
from zero_memory.cli.commands.team import repository_option
from zero_memory.cli.output import counted, plain, print_json, say


@click.command("publish")
@repository_option
@options.common_options
def command(repository: str | None, as_json: bool) -> None:
    """Send this store's changes and deletions, in one transaction."""
    done = options.open_memory().team.publish(repository).to_json()
    if as_json:
        print_json(done)
        return
    counts = ", ".join(
        f"{done[key]:,} {key}" for key in ("added", "updated", "deleted", "unchanged")
    )
    click.echo(plain(f"Published {done['repository']}: {counts}."))
    if done["behind"]:
        say(f"Left alone: {counted(done['behind'], 'record')} that this clone has yet to pull.")
