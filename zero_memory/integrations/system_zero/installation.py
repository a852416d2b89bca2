"""System Zero in one repository: where it and this module keep their files, and its `sz`."""

import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from zero_memory.errors import NotFoundError, ZeroMemoryError
from zero_memory.text.markdown import one_line

MODULE_ID = "zero-memory"

_TIMEOUT_SECONDS = 120


class Layout(NamedTuple):
    root: Path

    @classmethod
    def find(cls, start: Path) -> "Layout":
        start = start.resolve()
        for folder in (start, *start.parents):
            layout = cls(folder)
            # The home folder has a bare .sz too, for the user's settings.
            if layout.bus.exists() or (layout.runtime.is_dir() and (folder / ".sz.yaml").exists()):
                return layout
        raise NotFoundError(f"System Zero does not run {start}. Run `sz init` there first.")

    @property
    def runtime(self) -> Path:
        return self.root / ".sz"

    @property
    def bus(self) -> Path:
        return self.runtime / "bus.jsonl"

    @property
    def module(self) -> Path:
        """A reinstall wipes this folder, so it holds no data."""
        return self.runtime / MODULE_ID

    @property
    def shared(self) -> Path:
        return self.runtime / "shared" / MODULE_ID

    @property
    def context_pack(self) -> Path:
        return self.shared / "context.md"

    @property
    def python_path(self) -> Path:
        return self.shared / "python-path"


class SystemZeroError(ZeroMemoryError):
    code = "system_zero_failed"


def run_sz(
    root: Path, *arguments: str, program: Sequence[str] = ("sz",), stdin: str = "", remedy: str
) -> str:
    name = f"`sz {arguments[0]}`"
    try:
        done = subprocess.run(
            [*program, *arguments],
            cwd=root,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT_SECONDS,
        )
    except OSError as error:
        raise SystemZeroError(
            f"Cannot run {name} ({error.strerror}). Install sz-cli, and put its sz on the PATH."
        ) from None
    except subprocess.TimeoutExpired:
        raise SystemZeroError(f"{name} took over {_TIMEOUT_SECONDS} s. {remedy}") from None
    if done.returncode:
        last_line = (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2]
        raise SystemZeroError(f"{name} failed ({one_line(last_line, 300)}). {remedy}")
    return done.stdout
