"""Adds and removes our server in Codex's TOML, and keeps the comments around it."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from zero_memory.integrations.setup.entries import SERVER_NAME
from zero_memory.integrations.setup.file_edit import CannotEditError

SERVERS = "mcp_servers"
# Ends at our last value: tomlkit would also take the comments that introduce the next table.
_OUR_TABLE = re.compile(
    rf"(?:^\r?\n)?^[ \t]*\[{SERVERS}\.{SERVER_NAME}(?:\.[^\]\n]*)?\].*\n?"
    r"(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s#\[].*\n?)*",
    re.MULTILINE,
)


def parse(text: str | None) -> dict[str, Any]:
    try:
        return tomllib.loads(text or "")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CannotEditError(f"it is not valid TOML ({error})") from None


def render(settings: dict[str, Any], old: str | None = None) -> str:
    """The first edit of the old text that reads back as `settings`."""
    entry = settings.get(SERVERS, {}).get(SERVER_NAME)
    with suppress(TOMLKitError):
        for text in _with(old or "", entry) if entry else _without(old or ""):
            with suppress(CannotEditError):
                if {SERVERS: {}, **parse(text)} == {SERVERS: {}, **settings}:
                    return text
    raise CannotEditError(f"its {SERVERS} are laid out in a way that cannot be edited safely")


def _with(old: str, entry: dict[str, Any]) -> Iterator[str]:
    table = ("\n" if old else "") + tomlkit.dumps({SERVERS: {SERVER_NAME: entry}})
    yield old + table.replace("\n", "\r\n" if "\r\n" in old else "\n")
    # No header can extend an inline table.
    document: Any = tomlkit.parse(old)
    inline = tomlkit.inline_table()
    inline.update(entry)
    document[SERVERS][SERVER_NAME] = inline
    yield tomlkit.dumps(document)


def _without(old: str) -> Iterator[str]:
    yield _OUR_TABLE.sub("", old)
    document: Any = tomlkit.parse(old)
    del document[SERVERS][SERVER_NAME]
    yield tomlkit.dumps(document)
