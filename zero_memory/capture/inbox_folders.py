"""Finds the inbox of a checkout, and those of the same repository's other clones.

Each inbox is a folder in the user's data folder, with a note that describes its checkout. A path
does not identify a repository: folders are renamed, and their names are used again.
"""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zero_memory import git
from zero_memory.errors import GitError
from zero_memory.git import identity, repository
from zero_memory.model.record import digest, is_commit_id
from zero_memory.store import locate
from zero_memory.store.store import Store
from zero_memory.system import files, folders

_NOTE = "checkout.json"
_MOST_COMMITS = 200
_COMMITS_AT_ONCE = 500


class Checkout(NamedTuple):
    path: str
    """Of its store."""
    place: str
    """Of the store within the repository, which may hold several."""
    birth: str
    """Stands for this very folder, under any name. Empty if nothing in it can."""
    origin: str
    commits: tuple[str, ...] = ()
    """At which guesses were made or decided. Not the first commit, which a template hands on."""

    @classmethod
    def at(cls, store: Path) -> "Checkout":
        root = locate.project_root(store)
        birth = ""
        # The number of an inode alone is soon given out again.
        for file in (*identity.files_written_once(root), store / locate.CONFIG_NAME):
            with suppress(OSError):
                if not birth and file.is_file():
                    birth = f"{file.stat().st_ino}-{file.stat().st_mtime_ns}"
        return cls(str(store), store.relative_to(root).as_posix(), birth, _origin(root))

    @property
    def root(self) -> Path:
        return Path(self.path.removesuffix(self.place))


class InboxFolders:
    """As they are at one moment."""

    def __init__(self, store: Path) -> None:
        self._here = here = Checkout.at(store)
        self._parent = folders.data_folder() / "inbox"
        found = {folder: _read_note(folder) for folder in _folders_in(self._parent)}
        related = self._related({f: c for f, c in found.items() if c and c.place == here.place})
        mine = [
            folder
            for folder, other in related.items()
            if self._is_here(other) or not other.root.exists()
        ]
        mine.sort(key=lambda folder: not self._is_here(related[folder]))
        own = mine[0] if mine else self._parent / folders.key_of(store)
        if not mine and found.get(own):
            own = own.with_name(f"{own.name}-{digest(f'{here.birth} {here.origin}'.encode())}")
        self._noted = _read_note(own)
        self.own = Store(own)
        self.waiting = [self.own, *map(Store, mine[1:])]
        """Those whose guesses wait here: also of a clone that is no more."""
        self.deciding = [self.own, *(Store(folder) for folder in related if folder != own)]
        """Those whose marks count here."""

    @property
    def note_is_stale(self) -> bool:
        is_current = self._noted and self._noted._replace(commits=()) == self._here
        return not is_current and self.own.root.exists()

    def write_note(self, commit: str = "") -> None:
        """The caller holds the inbox's lock."""
        new = filter(is_commit_id, (commit, git.head_commit(self._here.root)))
        commits = dict.fromkeys([*new, *(self._noted.commits if self._noted else ())])
        note = self._here._replace(commits=tuple(commits)[:_MOST_COMMITS])
        if note != self._noted:
            self.own.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            files.write_atomically(self.own.root / _NOTE, json.dumps(note._asdict()).encode())
            self._noted = note

    def _is_here(self, other: Checkout) -> bool:
        return other.path == self._here.path or bool(
            other.birth and other.birth == self._here.birth
        )

    def _related(self, others: dict[Path, Checkout]) -> dict[Path, Checkout]:
        here = self._here

        def is_plain(other: Checkout) -> bool:
            is_born_here = bool(other.birth) and other.birth == here.birth
            # With no commit and no remote, the path is all that there is to go by.
            is_in_place = other.path == here.path and not (other.commits or other.origin)
            same_remote = bool(here.origin) and here.origin == other.origin
            return is_born_here or is_in_place or same_remote

        plain = {folder for folder, other in others.items() if is_plain(other)}
        asked = [
            c for folder, other in others.items() if folder not in plain for c in other.commits
        ]
        present = _commits_in(here.root, asked)
        if os.path.isabs(here.origin):
            # A shallow clone lacks the commits that the folder it came from has.
            with suppress(GitError):  # that folder may be gone, or another user's
                present |= _commits_in(Path(here.origin), asked)
        return {
            folder: other
            for folder, other in others.items()
            if folder in plain or not present.isdisjoint(other.commits)
        }


def _origin(root: Path) -> str:
    """One name for a remote, whether it is reached by SSH or HTTPS, and without credentials."""
    url = repository.origin_url(root)
    if remote := re.match(
        r"(?!file:)(?:[\w+.-]+://(?:[^/]*@)?([^/:]+)(?::\d+)?|(?:[^/@]+@)?([\w.-]{2,}):)(.*)", url
    ):
        path = remote[3].partition("?")[0].strip("/").removesuffix(".git")
        return f"{remote[1] or remote[2]}/{path}".lower()
    return url and os.path.realpath(root / url.removeprefix("file://"))


def _commits_in(root: Path, commits: list[str]) -> set[str]:
    wanted = list(filter(is_commit_id, commits)) if repository.git_root(root) else []
    found: set[str] = set()
    for start in range(0, len(wanted), _COMMITS_AT_ONCE):
        some = wanted[start : start + _COMMITS_AT_ONCE]
        listed = git.run(root, "rev-list", "--no-walk", "--ignore-missing", *some, "--")
        found.update(listed.split())
    return found


def _folders_in(parent: Path) -> list[Path]:
    try:
        return sorted(folder for folder in parent.iterdir() if folder.is_dir())
    except OSError:
        return []


def _read_note(folder: Path) -> Checkout | None:
    try:
        note = json.loads((folder / _NOTE).read_bytes())
        path, place, birth, origin = (str(note[key]) for key in Checkout._fields[:4])
        return Checkout(path, place, birth, origin, tuple(note["commits"]))
    except (OSError, ValueError, KeyError, TypeError):
        return None
