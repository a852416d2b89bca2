import click

from zero_memory.cli import options
from zero_memory.cli.output import print_json
from zero_memory.cli.work_views import session_text


@click.command("session")
@click.argument("action", type=click.Choice(["start", "end"]))
@click.argument("id", required=False)
@click.option("--summary", metavar="TEXT|-", help="With end: where things stand.")
@options.common_options
def command(action: str, id: str | None, summary: str | None, as_json: bool) -> None:
    """Start or end a session. One also starts by itself when needed."""
    if summary and action == "start":
        raise click.UsageError("--summary goes with `end`.")
    work = options.open_memory().work
    session = (
        work.start_session(id)
        if action == "start"
        else work.end_session(id, options.text_or_stdin(summary))
    )
    if as_json:
        print_json(session.to_json())
    else:
        click.echo(session_text(session))
