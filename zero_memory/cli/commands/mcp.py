import os

import click

from zero_memory.cli import options


@click.command("mcp")
@options.store_option
def command() -> None:
    """Serve the memory to an agent, by the Model Context Protocol on stdio."""
    from zero_memory.mcp.server import build_server

    # Claude Code may start a server anywhere, and says here which project it is for.
    if (
        os.path.isdir(project := os.environ.get("CLAUDE_PROJECT_DIR", ""))
        and not options.named_store()
    ):
        os.chdir(project)
    build_server(options.open_memory()).run()
