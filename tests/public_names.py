"""Everything that a program may depend on, one line each.

To add new names to the snapshot: python tests/public_names.py >> tests/released/names.txt
"""

import inspect
import runpy
import tempfile
from pathlib import Path

import anyio
import click

import zero_memory
from zero_memory import Memory, errors
from zero_memory.capture.inbox import Inbox
from zero_memory.mcp.server import build_server
from zero_memory.team.team import Team
from zero_memory.web.app import build_api
from zero_memory.work.items import WorkItems

SNAPSHOT = Path(__file__).parent / "released" / "names.txt"


def commands():
    reference = runpy.run_path(str(Path(__file__).parent.parent / "docs" / "generate_reference.py"))
    for context in reference["commands"]():
        yield f"cli {context.command_path}"
        for option in (p for p in context.command.params if isinstance(p, click.Option)):
            yield from (
                f"cli {context.command_path} {flag}" for flag in option.opts + option.secondary_opts
            )


def routes(memory):
    schema = build_api(memory).openapi()
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            yield (route := f"http {method.upper()} {path}")
            yield from (
                f"{route} {parameter['name']}" for parameter in operation.get("parameters", ())
            )
    for name, shape in schema["components"]["schemas"].items():
        yield from (f"http {name}.{key}" for key in shape.get("properties", ()))


def tools(memory):
    for tool in anyio.run(build_server(memory).list_tools):
        yield f"mcp {tool.name}"
        yield from (f"mcp {tool.name} {argument}" for argument in tool.input_schema["properties"])


def python_names():
    for kind in (
        *(getattr(zero_memory, name) for name in zero_memory.__all__),
        WorkItems,
        Inbox,
        Team,
    ):
        names = {
            *vars(kind),
            *vars(kind).get("__annotations__", ()),
            *inspect.get_annotations(kind),
        }
        for name in (name for name in names if name[0] != "_"):
            yield (member := f"python {kind.__name__}.{name}")
            if inspect.isroutine(getattr(kind, name, None)) and callable(getattr(kind, name)):
                for place, parameter in enumerate(
                    inspect.signature(getattr(kind, name)).parameters.values()
                ):
                    is_positional = parameter.kind is parameter.POSITIONAL_OR_KEYWORD
                    if parameter.name != "self":
                        yield f"{member} {parameter.name}{f' at {place}' * is_positional}"
    for name, error in inspect.getmembers(errors, inspect.isclass):
        yield f"error {name} {error.code}"


def json_keys(memory):
    saved = memory.save("Title", "Text", "bugfix")
    shapes = {
        "saved": saved,
        "hit": memory.search("title")[0],
        "context": memory.context(),
        "work": memory.work.new("Title"),
        "similar": memory.similar("Title")[0],
        "session": memory.work.start_session(),
        "check": memory.verify(saved.id)[0],
        "review": memory.review(),
        "capture": memory.capture(""),
        "import": memory.import_from(memory.root),
    }
    shown = {name: shape.to_json() for name, shape in shapes.items()}
    for name, keys in (shown | {"stats": memory.stats(), "export": memory.export()}).items():
        yield from (f"json {name}.{key}" for key in keys)


def all_names(memory):
    return {*commands(), *routes(memory), *tools(memory), *python_names(), *json_keys(memory)}


def released_names():
    return set(SNAPSHOT.read_text("utf-8").splitlines())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in sorted(all_names(Memory.open(folder)) - released_names()):
            print(name)
