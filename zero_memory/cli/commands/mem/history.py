import click

from zero_memory.cli import options
from zero_memory.cli.output import plain, print_results, styled


@click.command("history")
@click.argument("id")
@options.common_options
def command(id: str, as_json: bool) -> None:
    """Print every text that a record has had, newest first."""
    revisions = options.open_memory().history(id)
    if as_json:
        print_results(revisions)
        return
    for age, record in enumerate(revisions):
        when = (record.text("updated") or record.date)[:19].replace("T", " ")
        heading = styled(f"Revision {len(revisions) - age}  {when}", fg="yellow")
        click.echo(f"{heading}  {styled(record.title, bold=True)}\n{plain(record.content)}\n")
