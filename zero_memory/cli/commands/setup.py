"""`zero setup` and `zero shell-init`."""

import os
from pathlib import Path

import click
from click.shell_completion import get_completion_class

from zero_memory.cli import options
from zero_memory.cli.output import plain, print_result, warn
from zero_memory.integrations.setup.run import TARGETS, SetupReport, set_up

_SHELLS = ("bash", "zsh", "fish")
# sz has no plug-ins. With the `function` keyword, an alias named sz cannot break the definition.
_SZ_FUNCTION = """\
function sz {
    if [ "${1-}" = mem ]; then command zero "$@"; else command sz "$@"; fi
}"""
_FISH_SZ_FUNCTION = """\
function sz --description 'System Zero, with sz mem'
    if test "$argv[1]" = mem; command zero $argv; else; command sz $argv; end
end"""


@click.command("setup")
@click.argument("target", type=click.Choice(TARGETS))
@click.option("--user", is_flag=True, help="For all your repositories, in the host's own settings.")
@click.option("--remove", is_flag=True, help="Undo the set-up.")
@click.option("--dry-run", is_flag=True, help="Show the diff, and write nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def setup(target: str, user: bool, remove: bool, dry_run: bool, as_json: bool) -> None:
    """Connect an agent, git or System Zero to this project's memory."""
    if options.store_on_command_line():
        raise click.UsageError("Set-up is for the project that you are in, and takes no --store.")
    report = set_up(target, Path.cwd(), remove=remove, dry_run=dry_run, user=user)
    hint = f"Next: {report.next_step}" if report.next_step else ""
    print_result(report, as_json, _text(report), hint)
    for warning in report.warnings:
        warn(warning)


def _text(report: SetupReport) -> str:
    lines = list(report.messages)
    for change in report.changes:
        if report.dry_run:
            lines += [f"Would {change.action} {change.name}:", change.diff()]
        else:
            lines.append(f"{change.action.capitalize()}d {change.name}.")
    nothing = "Nothing to remove." if report.remove else f"{report.target} is already set up."
    return plain("\n".join(lines) or nothing)


@click.command("shell-init")
@click.argument("shell", type=click.Choice(_SHELLS), required=False)
def shell_init(shell: str | None) -> None:
    """Print completion and `sz mem`, for `eval "$(zero shell-init)"`. The default is $SHELL."""
    shell = shell or os.path.basename(os.environ.get("SHELL", "bash"))
    completion = get_completion_class(shell)
    if completion is None:
        raise click.UsageError(f"No completion for {shell!r}. Name one of: {', '.join(_SHELLS)}.")
    root = click.get_current_context().find_root().command
    if shell == "zsh":
        click.echo("(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }")
    click.echo(completion(root, {}, "zero", "_ZERO_COMPLETE").source())
    click.echo(_FISH_SZ_FUNCTION if shell == "fish" else _SZ_FUNCTION)
