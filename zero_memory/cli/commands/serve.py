import click

from zero_memory.cli import options
from zero_memory.cli.output import say


@click.command("serve")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=7438,
    show_default=True,
    help="0 picks a free one.",
)
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a token."
)
@click.option(
    "--token",
    envvar="ZERO_SERVE_TOKEN",
    help="Default: $ZERO_SERVE_TOKEN, or a random one if needed.",
)
@click.option("--open", "open_browser", is_flag=True, help="Open it in the browser.")
@options.store_option
def command(port: int, host: str, token: str | None, open_browser: bool) -> None:
    """Serve the Recall panel and the HTTP API."""
    from zero_memory.web.server import serve, token_for

    memory, token = options.open_memory(), token_for(host, token)

    def ready(address: str) -> None:
        from urllib.parse import quote

        address += f"?token={quote(token, safe='')}" if token else ""
        say(f"Serving {memory.config.project} at {address} (Ctrl-C stops it)")
        if open_browser:
            import threading
            import webbrowser

            # A text browser would block until it is closed, and wait for us in vain.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(memory, host, port, token, ready)
