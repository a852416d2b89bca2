import sys

import click

from zero_memory.cli import options
from zero_memory.cli.output import say
from zero_memory.model.limits import ATTACHMENT_BYTES


# Hosts take exit code 2, click's usage error, as an order to block the user's prompt.
@click.command("hook", context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@options.store_option
def command() -> None:
    """Answer an agent's hook event, read from stdin. Always exits 0."""
    try:
        from zero_memory.integrations.hooks.handler import handle

        if answer := handle(sys.stdin.buffer.read(ATTACHMENT_BYTES), options.named_store()):
            click.echo(answer)
    except (Exception, KeyboardInterrupt) as error:
        say(f"zero hook did nothing: {error!r}")
