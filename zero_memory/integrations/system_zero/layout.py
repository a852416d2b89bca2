"""Where System Zero and this module keep their files."""

from pathlib import Path
from typing import NamedTuple

from zero_memory.errors import NotFoundError

MODULE_ID = "zero-memory"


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
