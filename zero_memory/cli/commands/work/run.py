import sys

import click

from zero_memory.cli import options
from zero_memory.cli.output import print_json, say
from zero_memory.cli.work_views import event_text
from zero_memory.cli.wrapping import WrappingCommand, wrapped_command


@click.command("run", cls=WrappingCommand)
@click.argument("id", required=False)
@options.common_options
def command(id: str | None, as_json: bool) -> None:
    """Run a command as proof, and pass its output and exit code on.

    With --json the command's output goes to stderr.
    """
    echo = (sys.stderr.buffer if as_json else sys.stdout.buffer, sys.stderr.buffer)
    event = options.open_memory().work.run(id, wrapped_command(), echo=echo)
    if as_json:
        print_json(event)
    else:
        say(f"Recorded: {event_text(event)}")
    sys.exit(event["exit_code"])
