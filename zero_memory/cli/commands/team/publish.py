import click

from zero_memory.cli import options
from zero_memory.cli.commands.team import repository_option
from zero_memory.cli.output import counted, plain, print_json, say


@click.command("publish")
@repository_option
@click.option("--force", is_flag=True, help="Also replace what this clone has not seen.")
@options.common_options
def command(repository: str | None, force: bool, as_json: bool) -> None:
    """Send this store's changes and deletions, in one transaction."""
    done = options.open_memory().team.publish(repository, force=force).to_json()
    if as_json:
        print_json(done)
        return
    counts = ", ".join(
        f"{done[key]:,} {key}" for key in ("added", "updated", "deleted", "unchanged")
    )
    click.echo(plain(f"Published {done['repository']}: {counts}."))
    if done["behind"]:
        say(
            f"Left alone: {counted(done['behind'], 'record')} published from commits or edits that "
            "this clone lacks. Pull, with the whole history (fetch-depth: 0 in CI). "
            "If this clone is the right one, use --force."
        )
