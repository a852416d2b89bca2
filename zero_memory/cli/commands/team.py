"""`zero team`."""

import click

from zero_memory.cli import options
from zero_memory.cli.command_classes import OrderedGroup
from zero_memory.cli.output import counted, plain, print_result

_CHANGES = ("added", "updated", "deleted")
repository_option = click.option(
    "--repository", metavar="NAME", help="Default: this one, named after its remote or its project."
)


@click.group("team", cls=OrderedGroup)
@options.store_option
def command() -> None:
    """Share this store through the PostgreSQL index that $ZERO_TEAM_URL names."""


@command.command("publish")
@repository_option
@click.option("--force", is_flag=True, help="Also replace what this clone has not seen.")
@options.common_options
def publish(repository: str | None, force: bool, as_json: bool) -> None:
    """Send this store's changes and deletions, in one transaction."""
    done = options.open_memory().team.publish(repository, force=force).to_json()
    counts = [f"{done[key]:,} {key}" for key in (*_CHANGES, "unchanged")]
    text = plain(f"Published {done['repository']}: {', '.join(counts)}.")
    hint = (
        f"Left alone: {counted(done['behind'], 'record')} published from commits or edits that "
        "this clone lacks. Pull, with the whole history (fetch-depth: 0 in CI). "
        "If this clone is the right one, use --force."
    )
    print_result(done, as_json, text, hint if done["behind"] else "")


@command.command("status")
@repository_option
@options.common_options
def status(repository: str | None, as_json: bool) -> None:
    """List the published repositories, and what a publish from here would change."""
    status = options.open_memory().team.status(repository)
    lines = [
        f"{each['name']}  {counted(each['records'], 'record')}, published {each['published']}"
        for each in status["repositories"]
    ]
    pending = status["pending"]
    counts = [f"{pending[key]:,} {key}" for key in (*_CHANGES, "behind") if pending[key]]
    lines.append(f"Here, {pending['repository']}: {', '.join(counts) or 'up to date'}.")
    print_result(status, as_json, plain("\n".join(lines)))


@command.command("remove")
@repository_option
@options.common_options
def remove(repository: str | None, as_json: bool) -> None:
    """Take a repository out of the team index. Its files stay, and can be published again."""
    done = options.open_memory().team.remove(repository)
    text = plain(f"Removed {done['repository']}, with {counted(done['removed'], 'record')}.")
    print_result(done, as_json, text)
