"""Our entries in a host's parsed settings: how to recognise, add and remove them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from zero_memory.integrations.setup.file_edit import CannotEditError

SERVER_NAME = "zero"
HOOK_COMMAND = "zero hook"
Settings = dict[str, Any]


@dataclass(frozen=True)
class Server:
    key: str
    entry: Settings

    def add_to(self, settings: Settings) -> None:
        servers = _child(settings, self.key, dict)
        if not _runs_zero(servers.setdefault(SERVER_NAME, self.entry), "mcp"):
            raise CannotEditError(f'its server "{SERVER_NAME}" does not run `zero mcp`')

    def remove_from(self, settings: Settings) -> None:
        servers = settings.get(self.key)
        if isinstance(servers, dict) and _runs_zero(servers.get(SERVER_NAME), "mcp"):
            del servers[SERVER_NAME]
            if not servers:
                del settings[self.key]


@dataclass(frozen=True)
class Hooks:
    """`events` maps each event to the item that goes into its list."""

    events: Mapping[str, Settings]
    version: int | None = None

    def add_to(self, settings: Settings) -> None:
        if self.version:
            settings.setdefault("version", self.version)
        hooks = _child(settings, "hooks", dict)
        for event, item in self.events.items():
            items = _child(hooks, event, list)
            if _without_our_hooks(items) == items:
                items.append(item)

    def remove_from(self, settings: Settings) -> None:
        hooks = settings.get("hooks")
        if not hooks or not isinstance(hooks, dict):
            return
        for event, items in list(hooks.items()):
            if items and isinstance(items, list):
                hooks[event] = _without_our_hooks(items)
                if not hooks[event]:
                    del hooks[event]
        if not hooks:
            del settings["hooks"]
            if settings == {"version": self.version}:
                settings.clear()


def _child(parent: Settings, key: str, kind: type) -> Any:
    child = parent.setdefault(key, kind())
    if not isinstance(child, kind):
        raise CannotEditError(f'its "{key}" is not {"a list" if kind is list else "an object"}')
    return child


def _without_our_hooks(items: list[Any]) -> list[Any]:
    """An item is a handler, or a group of handlers that we may share with other tools."""
    kept = []
    for item in items:
        handlers = item.get("hooks") if isinstance(item, dict) else None
        if handlers and isinstance(handlers, list):
            if others := _without_our_hooks(handlers):
                kept.append({**item, "hooks": others})
        elif not _runs_zero(item, "hook"):
            kept.append(item)
    return kept


def _runs_zero(entry: Any, subcommand: str) -> bool:
    """Also through a full path or a launcher, but not as one step of the user's own script."""
    if not isinstance(entry, dict):
        return False
    parts = (entry.get("command", []), entry.get("args", []))
    line = " ".join(" ".join(map(str, p)) if isinstance(p, list) else str(p) for p in parts)
    ours = rf"""(^|[\s/\\"'])zero(\.exe|_memory)?["']?\s+(--store[= ].+\s)?{subcommand}(\s|$)"""
    return bool(re.search(ours, line)) and not re.search(r"[;&|\n]", line)
