import sys

import click

from zero_memory.cli import options
from zero_memory.cli.output import counted, plain, print_results, say, styled


@click.command("doctor")
@click.option("--fix", is_flag=True, help="First fold duplicate topics into the newest record.")
@options.common_options
def command(fix: bool, as_json: bool) -> None:
    """Check every file, and exit 1 if one has a fault."""
    problems = options.open_memory(must_exist=True).doctor(fix=fix)
    if as_json:
        print_results(problems)
    else:
        for problem in problems:
            place = f"{problem.path}:{problem.line}" if problem.line else problem.path
            click.echo(
                f"{styled(place, bold=True)}: {plain(problem.message)}\n  {plain(problem.remedy)}"
            )
        say(f"{counted(len(problems), 'problem')} found." if problems else "No problems found.")
    sys.exit(1 if problems else 0)
