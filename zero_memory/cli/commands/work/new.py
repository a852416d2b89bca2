import click

from zero_memory.cli import options
from zero_memory.cli.output import print_json, styled
from zero_memory.cli.work_views import print_similar


@click.command("new")
@click.option("--title", required=True, help="The symptom, in one line.")
@click.option("--description", default="", metavar="TEXT|-", help="More detail, or a traceback.")
@options.commit_option
@options.common_options
def command(title: str, description: str, commit: bool | None, as_json: bool) -> None:
    """Open Work, and see the similar cases."""
    work = options.open_memory().work.new(
        title, options.text_or_stdin(description) or "", commit=commit
    )
    if as_json:
        print_json(work.to_json())
    else:
        click.echo(f"Opened {styled(work.id, fg='yellow')}  {styled(work.title)}\n")
        print_similar(work.similar)
