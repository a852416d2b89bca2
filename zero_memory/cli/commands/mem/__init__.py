import click

from zero_memory.cli.lazy import LazyGroup
from zero_memory.cli.options import store_option

_NAMES = ("save", "search", "update", "context", "show", "list", "history", "delete", "restore")


@click.group("mem", cls=LazyGroup, package=__name__, names=_NAMES)
@store_option
def command() -> None:
    """Save, find and change records."""
