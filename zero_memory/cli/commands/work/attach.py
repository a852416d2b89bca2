import os

import click

from zero_memory.cli import options
from zero_memory.cli.work_views import print_event


@click.command("attach")
@click.argument("words", nargs=-1, required=True, metavar="[ID] FILE", type=click.Path())
@click.option("--type", help="test-log, junit, diff, trace or screenshot. Default: detected.")
@click.option(
    "--attest", is_flag=True, help="You vouch for it. That verifies a finding, not a code change."
)
@options.common_options
def command(words: tuple[str, ...], type: str | None, attest: bool, as_json: bool) -> None:
    """Add a test log, JUnit report, diff, trace or screenshot."""
    if len(words) > 1 and os.path.isfile(words[0]):
        raise click.UsageError("Attach one file at a time.")
    id, path = options.id_and_value(words)
    print_event(options.open_memory().work.attach(id, path, type=type, attest=attest), as_json)
