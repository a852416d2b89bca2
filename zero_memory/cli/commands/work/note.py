import click

from zero_memory.cli import options
from zero_memory.cli.work_views import print_event


@click.command("note")
@click.argument("words", nargs=-1, required=True, metavar="[ID] TEXT|-")
@click.option("--ruled-out", is_flag=True, help="It was tried, and is not the cause.")
@options.common_options
def command(words: tuple[str, ...], ruled_out: bool, as_json: bool) -> None:
    """Record a finding, or what was ruled out."""
    id, text = options.id_and_value(words)
    note = options.open_memory().work.note(
        id, options.text_or_stdin(text) or "", ruled_out=ruled_out
    )
    print_event(note, as_json)
