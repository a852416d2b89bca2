import os

import click
from click.shell_completion import get_completion_class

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


@click.command("shell-init")
@click.argument("shell", type=click.Choice(_SHELLS), required=False)
def command(shell: str | None) -> None:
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
