"""The project's own files, as records speak of them."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from zero_memory.git import changed_since, project_files
from zero_memory.limits import ATTACHMENT_BYTES
from zero_memory.model.record import Record, checksum, is_commit_id

if TYPE_CHECKING:
    from zero_memory.failures.own import OwnFiles

ABSENT = "absent"
CHANGED, GONE = "changed", "gone"


def inside(root: Path, relative: str) -> Path | None:
    """The path, unless it leads out of the project. A record may be other people's text."""
    try:
        path = (root / relative).resolve()
    except (OSError, ValueError, RuntimeError):
        return None
    return path if path.is_relative_to(root) else None


def own_files(root: Path) -> "OwnFiles":
    """Those that git tracks or would track. It is asked only when a frame needs it."""
    from zero_memory.failures.own import OwnFiles

    return OwnFiles(lambda: project_files(root))


def file_digests(root: Path, names: Iterable[str]) -> dict[str, str]:
    """A fix is often recorded before it is committed, so a commit id cannot tell its state."""
    digests = {}
    for name in names:
        try:
            if (path := inside(root, name)) and not path.exists():
                digests[name] = ABSENT
            elif path and path.is_file() and path.stat().st_size <= ATTACHMENT_BYTES:
                digests[name] = checksum(path.read_bytes())[:12]
        except OSError:
            continue
    return digests


def changed_files(root: Path, record: Record) -> dict[str, str]:
    """The record's files that have changed or gone since it was written."""
    then = record.fields.get("file_digests")
    if isinstance(then, dict):
        now = file_digests(
            root, (name for name in record.files if then.get(name, ABSENT) != ABSENT)
        )
        return {
            n: GONE if state == ABSENT else CHANGED for n, state in now.items() if state != then[n]
        }
    names = [name for name in record.files if inside(root, name)]
    if not (names and is_commit_id(commit := record.text("commit"))):
        return {}
    return {
        n: CHANGED if (root / n).exists() else GONE for n in changed_since(root, commit, *names)
    }
