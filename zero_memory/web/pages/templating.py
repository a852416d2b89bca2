"""Fills the templates. Every value is escaped, except what `prose` has made safe."""

import shlex

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader

from zero_memory.memory import Memory
from zero_memory.model import briefs, markdown, vocabulary
from zero_memory.web.pages import addresses
from zero_memory.web.pages.prose import prose, record_prose


def page(name: str, memory: Memory, status: int = 200, **values: object) -> HTMLResponse:
    template = _TEMPLATES.get_template(f"{name}.html")
    html = template.render(values, page=name, memory=memory, status=status)
    return HTMLResponse(html.encode(errors="replace"), status)


def _duration(seconds: int) -> str:
    if seconds < 60:
        return f"{seconds} s"
    return f"{seconds / 3600:.1f} h" if seconds >= 3600 else f"{seconds // 60} min"


def _command_line(command: object) -> str:
    return shlex.join(map(str, command)) if isinstance(command, list) else str(command)


_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.globals.update(
    types=vocabulary.TYPES,
    record_url=addresses.record_url,
    work_url=addresses.work_url,
    file_url=addresses.file_url,
)
_TEMPLATES.filters.update(
    prose=prose,
    record_prose=record_prose,
    one_line=markdown.one_line,
    counted=briefs.counted,
    duration=_duration,
    command_line=_command_line,
)
