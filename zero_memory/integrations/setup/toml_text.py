"""Adds, updates and removes our server in Codex's TOML, and keeps the comments around it.

tomlkit counts the comments above a table's header as the end of the table before it.
"""

import tomllib
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Any

import tomlkit
from tomlkit.items import InlineTable, Table

from zero_memory.integrations.setup.entries import SERVER_NAME
from zero_memory.integrations.setup.file_edit import CannotEditError

SERVERS = "mcp_servers"
_LONGEST_LIST_ON_A_LINE = 3


def parse(text: str | None) -> dict[str, Any]:
    try:
        return tomllib.loads(text or "")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CannotEditError(f"it is not valid TOML ({error})") from None


def render(settings: dict[str, Any], old: str | None = None) -> str:
    old = old or ""
    entry = settings.get(SERVERS, {}).get(SERVER_NAME)
    new = _with_entry(old, entry) if entry else _without_entry(old)
    if old.count("\r\n") == old.count("\n") > 0:
        new = new.replace("\r\n", "\n").replace("\n", "\r\n")
    if {SERVERS: {}, **parse(new)} != {SERVERS: {}, **settings}:
        raise CannotEditError(f"its {SERVERS} are laid out in a way that cannot be edited safely")
    return new


def _with_entry(old: str, entry: dict[str, Any]) -> str:
    document: Any = tomlkit.parse(old)
    servers = document.get(SERVERS, {})
    if isinstance(servers, InlineTable):  # which no header can extend
        servers.setdefault(SERVER_NAME, tomlkit.inline_table())
    if SERVER_NAME not in servers:
        table = f"[{SERVERS}.{SERVER_NAME}]\n"
        return _with_entry(f"{old}\n{table}" if old else table, entry)
    ours = servers[SERVER_NAME]
    comments = _pop_last_comments(ours)
    for key, value in entry.items():
        if key not in ours:
            ours[key] = value
            if isinstance(ours, Table) and isinstance(value, list):
                ours[key].multiline(len(value) > _LONGEST_LIST_ON_A_LINE)
        elif isinstance(value, list):  # only a list changes, and only by growing
            ours[key].extend(value[len(ours[key]) :])
    for comment in comments:
        ours.add(comment)
    return tomlkit.dumps(document)


def _pop_last_comments(table: Any) -> list[Any]:
    body = table.value.body if isinstance(table, Table) else []
    comments: list[Any] = []
    while body and body[-1][0] is None:
        comments.insert(0, body.pop()[1])
    return comments


def _without_entry(old: str) -> str:
    document: Any = tomlkit.parse(old)
    del document[SERVERS][SERVER_NAME]
    before, after = old.splitlines(True), tomlkit.dumps(document).splitlines(True)
    lines: list[str] = []
    for kind, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
        if kind != "delete":
            lines += after[first:last]
            continue
        if lines and not lines[-1].strip():
            lines.pop()  # the empty line above our header
        last_comments = takewhile(_is_comment_or_empty, reversed(before[start:end]))
        lines += reversed(list(last_comments))
    return "".join(lines)


def _is_comment_or_empty(line: str) -> bool:
    return line.strip()[:1] in ("", "#")
