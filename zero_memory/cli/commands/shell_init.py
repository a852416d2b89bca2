import os

import click
from click.shell_completion import get_completion_class

_SHELLS = ("bash", "zsh", "fish")


@click.command("shell-init")
@click.argument("shell", type=click.Choice(_SHELLS), required=False)
def command(shell: str | None) -> None:
    """Print shell completion, for `eval "$(zero shell-init)"`. The default shell is $SHELL."""
    shell = shell or os.path.basename(os.environ.get("SHELL", "bash"))
    completion = get_completion_class(shell)
    if completion is None:
        raise click.UsageError(f"No completion for {shell!r}. Name one of: {', '.join(_SHELLS)}.")
    root = click.get_current_context().find_root().command
    if shell == "zsh":
        click.echo("(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }")
    click.echo(completion(root, {}, "zero", "_ZERO_COMPLETE").source())
