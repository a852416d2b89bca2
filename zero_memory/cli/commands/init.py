from typing import Any

import click

from zero_memory.cli import options
from zero_memory.cli.output import plain, print_json


@click.command("init")
@click.option("--project", help="The project's name. Default: the repository's.")
@click.option("--language", help="How search stems words. Default: english.")
@click.option("--auto-commit/--no-auto-commit", default=None, help="Commit each write to git.")
@options.common_options
def command(as_json: bool, **given: Any) -> None:
    """Make a store with settings of your choice. The first write makes one too."""
    memory = options.open_memory()
    created = memory.init(**given)
    if as_json:
        print_json({"store": str(memory.root), "created": created, **memory.config._asdict()})
    else:
        verb = "Made" if created else "Found"
        click.echo(plain(f"{verb} the store of {memory.config.project} in {memory.root}."))
