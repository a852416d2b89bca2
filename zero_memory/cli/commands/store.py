"""Commands about the store as a whole: `doctor`, `init`, `stats` and `reindex`."""

import sys
from typing import Any

import click

from zero_memory.cli import options
from zero_memory.cli.output import counted, plain, print_json, print_result, say, styled
from zero_memory.integrations.setup.health import Health, check_hosts
from zero_memory.model.record import short_id


@click.command("doctor")
@click.option("--fix", is_flag=True, help="First fold duplicate topics into the newest record.")
@click.option(
    "--encoding",
    metavar="NAME",
    help="First convert the files that are not UTF-8 from this encoding.",
)
@options.common_options
def doctor(fix: bool, encoding: str | None, as_json: bool) -> None:
    """Check every file, and exit 1 if one has a fault. Also report on the agent hosts."""
    memory = options.open_memory(must_exist=True)
    problems = memory.doctor(fix=fix, encoding=encoding)
    hosts = check_hosts(memory.project_root, memory.root)
    if as_json:
        results = [problem.to_json() for problem in problems]
        print_json({"results": results, "hosts": [host.to_json() for host in hosts]})
    else:
        for host in hosts:
            _show(host)
        for problem in problems:
            place = f"{problem.path}:{problem.line}" if problem.line else problem.path
            click.echo(
                f"{styled(place, bold=True)}: {plain(problem.message)}\n  {plain(problem.remedy)}"
            )
        found = f"{counted(len(problems), 'problem') if problems else 'No problems'} found"
        say(f"{found} in the store." if hosts else f"{found}.")
    # Hosts do not count: CI has a repository's settings, and none of its hosts.
    sys.exit(1 if problems else 0)


def _show(host: Health) -> None:
    lines = ["`zero` is not on PATH, so the server cannot start."]
    if host.zero:
        starts = "starts" if host.server_starts else "does not start"
        lines = [f"`zero` is {host.zero}, and its server {starts}."]
    if host.hook_last_fired:
        lines.append(f"A hook last fired here at {host.hook_last_fired}.")
    elif host.has_hooks:
        lines.append("No hook has fired here yet.")
    click.echo(f"{styled(host.host, bold=True)} ({', '.join(host.scopes)})")
    for line in (*lines, *host.notes):
        click.echo(f"  {plain(line)}")


@click.command("init")
@click.option("--project", help="The project's name. Default: the repository's.")
@click.option("--language", help="How search stems words. Default: english.")
@click.option("--auto-commit/--no-auto-commit", default=None, help="Commit each write to git.")
@options.common_options
def init(as_json: bool, **given: Any) -> None:
    """Make a store with settings of your choice. The first write makes one too."""
    memory = options.open_memory()
    created = memory.init(**given)
    result = {"store": str(memory.root), "created": created, **memory.config._asdict()}
    text = f"{'Made' if created else 'Found'} the store of {result['project']} in {memory.root}."
    print_result(result, as_json, plain(text))


@click.command("stats")
@options.common_options
def stats(as_json: bool) -> None:
    """Count the records by type, outcome, project and scope, and list what keeps coming back."""
    stats = options.open_memory().stats()
    if as_json:
        print_json(stats)
        return
    del stats["outcomes_by_month"]
    recurring, files = stats.pop("recurring"), stats.pop("recurring_files")
    for key, value in stats.items():
        shown = (
            ", ".join(f"{k} {n:,}" for k, n in value.items()) if isinstance(value, dict) else value
        )
        if shown != "":
            click.echo(plain(f"{key.replace('_', ' ').capitalize():12}{shown}"))
    bugs = [
        f"{counted(b['came_back'], 'time')}  {short_id(b['id'])}  {b['title']}" for b in recurring
    ]
    code = [f"{counted(number, 'time')}  {name}" for name, number in files.items()]
    for heading, lines in (("Bugs that came back", bugs), ("Where they came back", code)):
        if lines:
            click.echo("\n  ".join([styled(f"\n{heading}", bold=True), *map(plain, lines)]))


@click.command("reindex")
@options.common_options
def reindex(as_json: bool) -> None:
    """Build the index anew. It follows the files by itself, so this is rarely needed."""
    count = options.open_memory().reindex()
    print_result({"records": count}, as_json, f"Indexed {counted(count, 'record')}.")
