from typing import Any

import click

from zero_memory.cli import options
from zero_memory.cli.output import plain, print_json, say


@click.command("context")
@click.option("--project", help="Only this project.")
@options.limit_option(None)
@click.option(
    "--budget", metavar="TOKENS", default=2000, show_default=True, help="The most to print."
)
@click.option("--task", metavar="TEXT|-", help="Pick what is relevant to this task.")
@options.team_option
@options.common_options
def command(task: str | None, as_json: bool, **given: Any) -> None:
    """Print what a new teammate or agent should know."""
    memory = options.open_memory()
    context = memory.context(task=options.text_or_stdin(task), **given)
    if as_json:
        print_json(context.to_json())
        return
    click.echo(plain(context.markdown), nl=False)
    if not (context.records or context.omitted or given["team"]) and (
        others := memory.stats()["by_project"]
    ):
        say(f"These projects have records: {', '.join(others)}.")
