"""The pages. They only read; their scripts write through the JSON API."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from zero_memory.web.pages import panels, routes


def install(app: FastAPI) -> None:
    """Add the pages and their static files."""
    # Some systems call .js plain text, which a browser refuses to run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app.include_router(routes.router)
    app.include_router(panels.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
