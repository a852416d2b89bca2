"""The files that a host reads. Each plans its own edit, or says what to do by hand."""

import json
import os
import re
from abc import ABC, abstractmethod
from copy import deepcopy
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from zero_memory.errors import ConflictError
from zero_memory.integrations.setup import json_text, toml_text
from zero_memory.integrations.setup.entries import Hooks, Server, Settings
from zero_memory.integrations.setup.file_edit import CannotEditError, FileEdit, name_of, read_text
from zero_memory.limits import MIB

# Claude Code keeps each project's history beside the user's servers.
_USER_FILE_BYTES = 256 * MIB
_EMPTY = re.compile(r'\ufeff?\s*(\{\s*("version"\s*:\s*1,?\s*)?\}\s*)?')  # Cursor's has a version


@dataclass(frozen=True)
class HostFile(ABC):
    """`root` is the project's, or None for a file of the user's own."""

    path: Path
    root: Path | None

    @property
    def name(self) -> str:
        return name_of(self.path, self.root)

    @property
    @abstractmethod
    def has_hooks(self) -> bool: ...

    def plan(self, *, remove: bool) -> FileEdit:
        try:
            before = self.read()
            after = self._edited(before, remove=remove)
            if after != before:
                self._check_place()
        except CannotEditError as error:
            advice = self._by_hand(error, remove=remove)
            raise ConflictError(f"Cannot edit {self.name}: {error}. {advice}") from None
        return FileEdit(self.root, self._real_path, before, after)

    def is_set_up(self) -> bool:
        try:
            return self._holds_ours(self.read() or "")
        except CannotEditError:
            return False

    def has_own_command(self) -> bool:
        """Whether an entry reaches zero by a path or a launcher, and not through PATH."""
        return False

    def read(self) -> str | None:
        return read_text(self._real_path, MIB if self.root else _USER_FILE_BYTES)

    @property
    def _real_path(self) -> Path:
        """The user's links lead to their dotfiles. A clone's could lead anywhere."""
        is_followed = self.root is None and self.path.is_symlink()
        return Path(os.path.realpath(self.path)) if is_followed else self.path

    def _check_place(self) -> None:
        path = self._real_path
        if self.root and not path.parent.resolve().is_relative_to(self.root):
            raise CannotEditError("its folder is a link that leads out of the project")
        folder = next(parent for parent in path.parents if os.path.lexists(parent))
        if not folder.is_dir():
            raise CannotEditError(f"{folder} is not a folder")
        if not all(os.access(place, os.W_OK) for place in (folder, path) if place.exists()):
            raise CannotEditError("it is read-only")

    @abstractmethod
    def _edited(self, before: str | None, *, remove: bool) -> str | None: ...

    @abstractmethod
    def _holds_ours(self, text: str) -> bool: ...

    @abstractmethod
    def _by_hand(self, error: CannotEditError, *, remove: bool) -> str: ...


@dataclass(frozen=True)
class SettingsFile(HostFile):
    entries: tuple[Server | Hooks, ...]
    takes_comments: bool = False

    @property
    def has_hooks(self) -> bool:
        return any(isinstance(entry, Hooks) for entry in self.entries)

    def has_own_command(self) -> bool:
        settings = self.settings()
        return any(entry.has_own_command(settings) for entry in self.entries)

    def settings(self) -> Settings:
        """None of them, if the file cannot be read."""
        try:
            return self._parse(self.read())
        except CannotEditError:
            return {}

    def _parse(self, text: str | None) -> Settings:
        if self.path.suffix == ".toml":
            return toml_text.parse(text)
        return json_text.parse(text, takes_comments=self.takes_comments)

    def _render(self, settings: Settings, old: str | None) -> str:
        if self.path.suffix == ".toml":
            return toml_text.render(settings, old)
        return json_text.render(settings, old)

    def _edited(self, before: str | None, *, remove: bool) -> str | None:
        old = self._parse(before)
        ours = {"version", "hooks", *(e.key for e in self.entries if isinstance(e, Server))}
        new = {key: deepcopy(value) if key in ours else value for key, value in old.items()}
        for entry in self.entries:
            (entry.remove_from if remove else entry.add_to)(new)
        if new == old:
            return before
        after = self._render(new, before)
        # Deleting what a link leads to would leave the link dangling.
        is_empty = _EMPTY.fullmatch(after) and not self.path.is_symlink()
        return None if is_empty else after

    def _holds_ours(self, text: str) -> bool:
        settings = self._parse(text)
        return any(entry.is_in(settings) for entry in self.entries)

    def _by_hand(self, error: CannotEditError, *, remove: bool) -> str:
        ours: Settings = {}
        for entry in self.entries:
            entry.add_to(ours)
        verb = "Take this out of it" if remove else "Merge this into it"
        return f"{verb} by hand:\n\n{self._render(error.instead or ours, None).rstrip()}"


class OpenCodePlugin(HostFile):
    """OpenCode's hooks are a script. It is ours for as long as it has our comment."""

    _MARK = "// `zero setup opencode` writes this file"
    _COMMAND = ("zero", "hook", "--host", "opencode")

    @property
    def has_hooks(self) -> bool:
        return True

    def _edited(self, before: str | None, *, remove: bool) -> str | None:
        if before is not None and self._MARK not in before:
            if remove or self._holds_ours(before):
                return before
            raise CannotEditError("it is not zero's own")
        if remove:
            return None
        source = files("zero_memory.integrations.hooks") / "opencode_plugin.js"
        script = source.read_text("utf-8")
        if self.root is None:
            script = script.replace(
                json.dumps(self._COMMAND), json.dumps([*self._COMMAND, "--user"])
            )
        return script.replace("\n", "\r\n") if "\r\n" in (before or "") else script

    def _holds_ours(self, text: str) -> bool:
        return self._MARK in text or json.dumps(self._COMMAND[1:])[1:-1] in text

    def _by_hand(self, error: CannotEditError, *, remove: bool) -> str:
        return "Delete it by hand." if remove else "Move it away by hand, and run this again."
