"""An edit to one file, planned before anything is written."""

import difflib
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zero_memory.errors import ConflictError, UnreadableError
from zero_memory.limits import MIB
from zero_memory.redaction.redactor import Redactor
from zero_memory.system.files import read_bytes, write_atomically

_CONTEXT_LINES = 3
_LONGEST_LINE = 10_000


class CannotEditError(Exception):
    """Why a file must be edited by hand. `instead` is what to put in, if not the usual."""

    def __init__(self, cause: str, instead: dict[str, Any] | None = None) -> None:
        super().__init__(cause)
        self.instead = instead


@dataclass(frozen=True)
class FileEdit:
    """`before` and `after` are None where there is no file. The user's files have no `root`."""

    root: Path | None
    path: Path
    before: str | None
    after: str | None
    make_executable: bool = False

    @property
    def name(self) -> str:
        return name_of(self.path, self.root)

    @property
    def action(self) -> str:
        if self.before == self.after and not self.make_executable:
            return "none"
        if self.before is None:
            return "create"
        return "delete" if self.after is None else "update"

    def diff(self) -> str:
        old, new = ((text or "").splitlines() for text in (self.before, self.after))
        # difflib would take many seconds over the unchanged ends of a large file.
        start = max(_shared_start(old, new) - _CONTEXT_LINES, 0)
        old, new = old[start:], new[start:]
        end = max(_shared_start(old[::-1], new[::-1]) - 2 * _CONTEXT_LINES, 0)
        lines = difflib.unified_diff(
            old[: len(old) - end],
            new[: len(new) - end],
            "/dev/null" if self.before is None else self.name,
            "/dev/null" if self.after is None else self.name,
            lineterm="",
        )
        # The lines around ours hold other servers' tokens.
        return str(Redactor()("\n".join(_shown(line, start) for line in lines)))

    def apply(self) -> None:
        if self.after is None:
            self._check_unchanged()
            self.path.unlink()
            self._remove_empty_folders()
            return
        write_atomically(self.path, self.after.encode(), self._check_unchanged)
        if self.root is None and self.before is None:
            self.path.chmod(0o600)  # the host will keep the mode, and add its credentials
        if self.make_executable:
            mode = self.path.stat().st_mode
            self.path.chmod(mode | (mode & 0o444) >> 2)

    def _check_unchanged(self) -> None:
        """A running host writes to its settings too."""
        now = self.path.read_bytes() if self.path.exists() else None
        if now != (None if self.before is None else self.before.encode()):
            raise ConflictError(f"{self.name} changed while it was being edited. Run this again.")

    def _remove_empty_folders(self) -> None:
        """Only in a project: Codex does not start if the folder in CODEX_HOME is gone."""
        with suppress(OSError):
            for folder in self.path.parents:
                if not self.root or self.root not in folder.parents:
                    return
                if folder.is_relative_to(self.root / ".git"):
                    return
                folder.rmdir()


def _shared_start(old: list[str], new: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _shown(line: str, skipped: int) -> str:
    if line.startswith("@@"):
        return re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + skipped), line)
    return line if len(line) < _LONGEST_LINE else f"{line[0]}({len(line) - 1:,} characters)"


def name_of(path: Path, root: Path | None) -> str:
    return (path.relative_to(root) if root and path.is_relative_to(root) else path).as_posix()


def read_text(path: Path, limit: int = MIB) -> str | None:
    """The text with its line ends and byte order mark, or None if there is no file."""
    try:
        return read_bytes(path, limit).decode()
    except FileNotFoundError:
        return None
    except UnreadableError as error:
        raise CannotEditError(error.cause) from None
    except UnicodeDecodeError:
        raise CannotEditError("it is not UTF-8") from None
