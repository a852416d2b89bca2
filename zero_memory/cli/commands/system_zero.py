from pathlib import Path

import click

from zero_memory.cli import options
from zero_memory.cli.output import counted, print_json


@click.command("system-zero")
@options.common_options
def command(as_json: bool) -> None:
    """Run one heartbeat of the System Zero module, as each `sz tick` does."""
    from zero_memory.integrations.system_zero.heartbeat import Setpoints, beat
    from zero_memory.integrations.system_zero.layout import Layout

    layout = Layout.find(Path.cwd())
    report = beat(options.open_memory(), layout, Setpoints.from_environment())
    if as_json:
        print_json(report._asdict())
    elif report.busy:
        click.echo("Another heartbeat is at work.")
    else:
        events, saves = counted(report.handled, "event"), counted(report.announced, "other save")
        click.echo(f"Handled {events}, and announced {saves}.")
