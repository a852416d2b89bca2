import click

from zero_memory.cli.lazy import LazyGroup
from zero_memory.cli.options import store_option

repository_option = click.option(
    "--repository", metavar="NAME", help="Default: this one, named after its remote or its project."
)


@click.group("team", cls=LazyGroup, package=__name__, names=("publish", "status", "remove"))
@store_option
def command() -> None:
    """Share this store through the PostgreSQL index that $ZERO_TEAM_URL names."""
