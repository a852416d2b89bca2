import click

from zero_memory.cli import options
from zero_memory.cli.output import plain, print_json
from zero_memory.cli.work_views import event_text, session_text, work_row


@click.command("show")
@click.argument("id", required=False)
@options.common_options
def command(id: str | None, as_json: bool) -> None:
    """Print a Work item with its sessions, notes and runs."""
    work = options.open_memory().work.get(id)
    if as_json:
        print_json(work.to_json())
        return
    closed_as = (str(work.fields[key]) for key in ("outcome", "root_cause") if key in work.fields)
    parts = [work_row(work), plain(work.description), plain(": ".join(closed_as))]
    parts += ["\n  ".join([session_text(s), *map(event_text, s.events)]) for s in work.sessions]
    click.echo("\n\n".join(filter(None, parts)))
