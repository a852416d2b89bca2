"""Plans the edit of one settings file, or says what to do by hand."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from zero_memory.errors import ConflictError
from zero_memory.integrations.setup import json_text, toml_text
from zero_memory.integrations.setup.entries import SERVER_NAME, Hooks, Server, Settings
from zero_memory.integrations.setup.file_edit import CannotEditError, FileEdit, read_text


@dataclass(frozen=True)
class SettingsFile:
    name: str
    entries: tuple[Server | Hooks, ...]

    def plan(self, root: Path, *, remove: bool) -> FileEdit:
        path = root / self.name
        try:
            before = read_text(path)
            after = self._edited(before, remove=remove)
            if after != before and not path.parent.resolve().is_relative_to(root):
                raise CannotEditError("its folder is a link that leads out of the project")
        except CannotEditError as cause:
            raise self._by_hand(self.name, str(cause), self._ours(), remove=remove) from None
        return FileEdit(root, path, before, after)

    def _edited(self, before: str | None, *, remove: bool) -> str | None:
        old = (toml_text if self._is_toml else json_text).parse(before)
        new = deepcopy(old)
        for entry in self.entries:
            (entry.remove_from if remove else entry.add_to)(new)
        if new == old:
            return before
        after = self._render(new, before)
        return None if after.strip() in ("", "{}", "\ufeff{}") else after

    @property
    def _is_toml(self) -> bool:
        return self.name.endswith(".toml")

    @property
    def _render(self) -> Callable[[Settings, str | None], str]:
        return toml_text.render if self._is_toml else json_text.render

    def _ours(self) -> Settings:
        settings: Settings = {}
        for entry in self.entries:
            entry.add_to(settings)
        return settings

    def _by_hand(self, name: str, cause: str, ours: Settings, *, remove: bool) -> ConflictError:
        verb = "Take this out of it" if remove else "Merge this into it"
        snippet = self._render(ours, None).rstrip()
        return ConflictError(f"Cannot edit {name}: {cause}. {verb} by hand:\n\n{snippet}")


class OpenCodeFile(SettingsFile):
    """OpenCode has a second file name and a second layout, and we write neither."""

    def plan(self, root: Path, *, remove: bool) -> FileEdit:
        commented = root / f"{self.name}c"
        if commented.is_file() and (
            not remove or f'"{SERVER_NAME}"' in commented.read_text("utf-8", errors="replace")
        ):
            raise self._by_hand(commented.name, "it may hold comments", self._ours(), remove=remove)
        change = super().plan(root, remove=remove)
        section = json_text.parse(change.before).get("mcp")
        nested = section.get("servers") if isinstance(section, dict) else None
        # In the 1.x layout, a server that happens to be called "servers" has a type.
        if isinstance(nested, dict) and not isinstance(nested.get("type"), str):
            if (SERVER_NAME in nested) == remove:
                ours = {"mcp": {"servers": self._ours()["mcp"]}}
                raise self._by_hand(self.name, "it has OpenCode v2's layout", ours, remove=remove)
            if not remove:
                return FileEdit(root, change.path, change.before, change.before)
        return change
