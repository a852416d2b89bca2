import click

from zero_memory.cli.lazy import LazyGroup
from zero_memory.cli.options import store_option


@click.group("capture", cls=LazyGroup, package=__name__, names=("git", "text"))
@store_option
def command() -> None:
    """Save decisions and fixes from commits or text, by rule."""
