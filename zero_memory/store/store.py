"""One store: a folder with `config.toml` and `cases/<id>/`."""

import os
import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from zero_memory.config import StoreConfig
from zero_memory.errors import StoreError, UnreadableError
from zero_memory.limits import RECORD_BYTES
from zero_memory.model.vocabulary import PERSONAL, PROJECT
from zero_memory.store import locate
from zero_memory.system import files, folders
from zero_memory.text.encoding import EncodingError

if TYPE_CHECKING:
    from zero_memory.formats.record_file import RecordFile

RECORD_NAME = "final-classification.md"
CONVERT_REMEDY = (
    "Convert it with `zero doctor --encoding NAME`, naming its encoding, such as cp1252."
)
_UNSAFE_PART = re.compile(r"\.{0,2}|\.git|.*[\\/\x00].*|[A-Za-z]:.*", re.IGNORECASE | re.DOTALL)


class Store:
    def __init__(self, root: Path, scope: str = PROJECT) -> None:
        self.root = root
        self.scope = scope
        self.cases = root / "cases"
        self.config_path = root / locate.CONFIG_NAME

    @classmethod
    def personal(cls) -> "Store":
        return cls(folders.personal_store().resolve(), PERSONAL)

    @cached_property
    def cache(self) -> Path:
        return folders.cache_for(self.root)

    def read_config(self) -> StoreConfig:
        if not locate.is_store(self.root):
            return StoreConfig(project=locate.project_name(self.root))
        config = StoreConfig.load(self.config_path)
        return config if config.project else config._replace(project=locate.project_name(self.root))

    def create(self, config: StoreConfig) -> list[Path]:
        """Write the config unless it is there, and return what was written."""
        if not locate.is_store(self.root) and locate.is_source_checkout(self.root):
            raise StoreError(
                f"{self.root} holds source code, not memory. "
                "Name another folder with --store or ZERO_MEMORY_DIR."
            )
        if self.config_path.exists():
            return []
        if self.scope == PERSONAL:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        files.write_atomically(self.config_path, config.render().encode())
        return [self.config_path]

    def path(self, record_id: str, relative: str = RECORD_NAME) -> Path:
        """A path inside a record's folder. Ids and relative paths may be other people's text."""
        parts = [record_id, *relative.removeprefix("./").split("/")]
        if record_id.startswith(".") or any(map(_UNSAFE_PART.fullmatch, parts)):
            raise UnreadableError(
                f"{record_id}/{relative} is not a path inside a record's folder",
                "Use a relative path with forward slashes and without `..`.",
            )
        path = str(self.unlinked_cases())
        for part in parts:
            path = f"{path}{os.sep}{part}"
            if os.path.islink(path):
                raise _linked(Path(path))
        return self.cases.joinpath(*parts)

    def folder(self, record_id: str) -> Path:
        return self.path(record_id).parent

    def ids(self) -> list[str]:
        """Every folder under `cases/`, with or without a record. Not hidden ones, nor links."""
        try:
            with os.scandir(self.unlinked_cases()) as entries:
                return [
                    e.name for e in entries if e.is_dir(follow_symlinks=False) and e.name[0] != "."
                ]
        except (FileNotFoundError, NotADirectoryError):
            return []

    def read_bytes(self, record_id: str, relative: str = RECORD_NAME) -> bytes:
        return files.read_bytes(self.path(record_id, relative), RECORD_BYTES)

    def read(self, record_id: str, relative: str = RECORD_NAME) -> "RecordFile":
        """Raises FileNotFoundError or UnreadableError."""
        from zero_memory.formats.record_file import parse_record

        path = self.path(record_id, relative)
        try:
            return parse_record(
                files.read_bytes(path, RECORD_BYTES), record_id, self.scope, str(path)
            )
        except UnreadableError as error:
            raise in_store(error, path) from None

    def contents(self, record_id: str) -> list[str]:
        """The plain files in a record's folder, as relative paths."""
        folder = self.folder(record_id)
        walk = os.walk(folder, onerror=_refuse_closed)
        paths = (Path(parent, name) for parent, _, names in walk for name in names)
        return sorted(
            path.relative_to(folder).as_posix()
            for path in paths
            if not path.is_symlink() and not path.name.endswith(files.TEMPORARY_SUFFIX)
        )

    def unlinked_cases(self) -> Path:
        """`cases`, unless it is a link."""
        if os.path.islink(self.cases):
            raise _linked(self.cases)
        return self.cases


def in_store(error: UnreadableError, path: Path) -> UnreadableError:
    """The error of a file in a record's folder, which `doctor` can convert if it is not UTF-8."""
    if isinstance(error, EncodingError):
        return EncodingError(error.cause, CONVERT_REMEDY, line=error.line, path=str(path))
    return error.at(error.path or path)


def _refuse_closed(error: OSError) -> None:
    if isinstance(error, PermissionError):
        raise UnreadableError(str(error.strerror), "Make the folder readable.", path=error.filename)


def _linked(path: Path) -> UnreadableError:
    return UnreadableError(
        "it is a symbolic link, which could lead out of the store",
        "Replace it with what it points to.",
        path=str(path),
    )
