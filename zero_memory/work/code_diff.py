"""What changed in the code while a Work item was open."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from zero_memory import git
from zero_memory.git import patches, repository
from zero_memory.limits import LOG_BYTES, MIB
from zero_memory.model.record import is_commit_id
from zero_memory.store import locate
from zero_memory.syntax.languages import is_known_language
from zero_memory.syntax.roles import Role, role_of
from zero_memory.text import dates
from zero_memory.text.encoding import LogBuffer

_JSON_EXPORT = '{\n  "format": 1,\n  "project"'
_ENV_FILE = re.compile(r"(?:^|/)\.env[^/]*$|\.env$")
# These languages hold data as often as code: a dump, a saved page, a server's settings.
_DATA = re.compile(r"(?i)\.(?:xml|html?|sql)$")
_SOURCE_FOLDER = re.compile(r"(?i)(?:^|/)(?:migrat\w+|templates)/")
_PRIVATE_NAME = re.compile(
    r"(?i)(?:^|/)(?:\.[^/]*|secrets?\.\w+|credentials?\.\w+|local_settings\.py|wp-config\.php"
    r"|(?:set)?env\.(?:sh|ps1)|[^/]*\.local\.\w+)$"
)
# Settings that are written as code: `dev_settings.py`, `config.prod.js`, `settings/base.py`.
_SETTINGS_AS_CODE = re.compile(
    r"(?i)(?:settings|secrets|credentials"
    r"|(?:^|[/.]|(?:local|dev|prod|app|db)[_-])(?:config|conf|env|environment|local)"
    r"|(?:^|/)(?:settings|config|environments|initializers)/[^/]+)"
    r"(?:[._-](?:local|dev|prod|stag|test|inc)[a-z]*)?\.(?:py|rb|php|[cm]?[jt]s|exs|lua|sh|h)$"
    r"|\.(?:config|tfvars|plist|pem|key)$"
)
# `diff-index` reads few of the user's settings, and these options overrule attributes.
_DIFF = ("-c", "diff.suppressBlankEmpty=false", "diff-index", "--patch", "--text", "--full-index")
_FILE_HEADER = re.compile(r"^(?=diff --git )", re.MULTILINE)
_BYTES_THAT_SHOW_A_BINARY = 8000
_MOST_NAMED = 10
_PATHS_PER_CALL = 200
# A file's time lags the clock by a tick, which is up to 2 s where times have no fraction.
_FINE_TICK, _COARSE_TICK = 0.02, 2.0

_MADE_HERE = re.compile(
    r"^(\w+) (?:commit|cherry-pick|revert|am|.*?\((?:pick|squash|fixup|continue)\))", re.MULTILINE
)
_REFLOG_ENTRIES = 5000
_MOVED = re.compile(r"^(\w+) HEAD@\{(\d+)\}$", re.MULTILINE)
_NO_IDENTITY = 128


class CodeDiff(NamedTuple):
    patch: str
    files: list[str]
    warnings: list[str]


class _Part(NamedTuple):
    """What changed in one repository: the project's own, or a submodule."""

    prefix: str
    """Leads from the project's root to it."""
    start: str
    own: list[str]
    committed: list[str]
    """By anyone. These and `own` are tracked files, named from the repository's root."""
    held_back: list[str]
    """Those of `own` that are taken as staged, without their later edits."""
    new: dict[str, str]
    """Each untracked file, named from the project's root, with its patch unless it is left out."""


def diff_since(
    root: Path, store: Path, base: object, began: str, named: Collection[str] = ()
) -> CodeDiff:
    """Own commits since `base`, and edits since `began`. Older loose edits are unrelated.

    What git has not been given may be private. So unless it is `named`, an untracked file is
    taken only if it is plainly source, and a file of settings only as it is staged.
    """
    if not repository.git_root(root):
        return CodeDiff("", [], [])
    if not (is_commit_id(base) and git.commit_named(root, str(base))):
        base = git.head_commit(root) if base else ""
    start = str(base) or git.run(root, "hash-object", "-t", "tree", "--stdin").strip()
    since = dates.parse(began).timestamp() if dates.is_iso(began) else 0.0
    parts = list(_Search(root, store, since, named).parts("", start))
    if not any(part.own or any(part.new.values()) for part in parts):
        # Then the fix is what others have committed.
        parts[0] = parts[0]._replace(own=parts[0].committed)
    new = {name: patch for part in parts for name, patch in part.new.items()}
    patch = "".join([*(_patch(root, part) for part in parts), *new.values()])
    tracked = (part.prefix + name for part in parts for name in part.own)
    files = sorted(map(_readable, [*tracked, *filter(new.get, new)]))
    untracked = [name for name in new if not new[name]]
    settings = [part.prefix + name for part in parts for name in part.held_back]
    warnings = [
        *_left_out("Untracked files that are not plainly source", untracked),
        *_left_out("Unstaged edits to files of settings", settings),
    ]
    return CodeDiff(_bounded(patch), files, warnings)


class _Search(NamedTuple):
    root: Path
    store: Path
    since: float
    named: Collection[str]

    def parts(self, prefix: str, start: str) -> Iterator[_Part]:
        """The repository at `prefix`, then the submodules inside it."""
        folder = self.root / prefix
        changed = [name for name in _changed(folder, start) if self._is_code(prefix + name)]
        loose = set(_changed(folder, "HEAD") if changed and git.head_commit(folder) else changed)
        own = files_of_own_commits(folder, start) if changed else set()
        own |= {name for name in loose if _touched(folder / name, self.since)}
        inner: list[_Part] = []
        for name in submodules(folder):
            head = git.head_commit(folder / name)
            began_at = head and (submodule_start(folder, name, start, self.since) or head)
            found = list(self.parts(f"{prefix}{name}/", began_at)) if head else []
            inner += found
            if any(part.own or any(part.new.values()) for part in found):
                own.discard(name)  # its files say more than the commit that it points to
            elif name in loose:
                own = own - {name} if began_at == head else own | {name}
        committed = [name for name in changed if name not in loose]
        taken = [name for name in changed if name in own]
        settings = [n for n in taken if _is_settings(n) and prefix + n not in self.named]
        unstaged = set(_changed(folder) if settings else ())
        held_back = [name for name in settings if name in unstaged]
        yield _Part(prefix, start, taken, committed, held_back, self._new(prefix))
        yield from inner

    def _new(self, prefix: str) -> dict[str, str]:
        new = {}
        for own_name in git.untracked_files(self.root / prefix):
            is_named = (name := prefix + own_name) in self.named
            if self._is_code(name) and (is_named or _touched(self.root / name, self.since)):
                new[name] = _new_file(self.root, name) if is_named or _is_source(own_name) else ""
        return new

    def _is_code(self, name: str) -> bool:
        return not (self.root / name).is_relative_to(self.store)


def _changed(folder: Path, *commit: str) -> list[str]:
    """Since a commit, or else since staging. A submodule counts only if it is at another commit."""
    options = ("--name-only", "--no-renames", "--no-relative", "--ignore-submodules=dirty", "-z")
    return sorted(set(git.names(folder, "diff", *options, *commit, "--")))


def _patch(root: Path, part: _Part) -> str:
    folder = root / part.prefix
    shown = [n for n in part.own if not (_ENV_FILE.search(n) or _is_binary(folder / n))]
    options = [
        f"--src-prefix=a/{part.prefix}",
        f"--dst-prefix=b/{part.prefix}",
        "--ignore-submodules=dirty",
        # Git writes the names of a renamed file without the prefix.
        "--no-renames" if part.prefix else "--find-renames",
    ]
    whole = [name for name in shown if name not in part.held_back]
    as_staged = [name for name in shown if name in part.held_back]
    patch = ""
    for names, side in ((whole, []), (as_staged, ["--cached"])):
        for first in range(0, len(names), _PATHS_PER_CALL):
            batch = names[first : first + _PATHS_PER_CALL]
            patch += git.run(folder, *_DIFF, *options, *side, part.start, "--", *batch)
    # A binary file that was deleted shows only here.
    return "".join(file for file in _FILE_HEADER.split(patch) if "\0" not in file)


def _is_binary(path: Path) -> bool:
    if path.is_symlink() or not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return b"\0" in file.read(_BYTES_THAT_SHOW_A_BINARY)


def _is_settings(name: str) -> bool:
    """By the file's own name, since tests have settings too, and settings have tests."""
    role = role_of(name.rpartition("/")[2])
    if role is Role.TEST and not name.endswith("settings.py"):
        return False
    is_named_so = _PRIVATE_NAME.search(name) or _SETTINGS_AS_CODE.search(name)
    return role is Role.SETTINGS or bool(is_named_so)


def _is_source(name: str) -> bool:
    """A test's data is not, since a fixture is often a copy of the real thing."""
    if not is_known_language(name) or _is_settings(name):
        return False
    if _DATA.search(name) and not _SOURCE_FOLDER.search(name):
        return False
    return role_of(name) in (Role.CODE, Role.TEST, Role.AUXILIARY)


def _readable(name: str) -> str:
    """A file's name need not be UTF-8, but a case is."""
    return os.fsencode(name).decode(errors="replace")


def _left_out(what: str, left_out: list[str]) -> list[str]:
    if not left_out:
        return []
    more = len(left_out) - _MOST_NAMED
    names = ", ".join(left_out[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
    return [
        f"{what} were left out of the diff: {_readable(names)}. "
        "Resolving takes such a text file if you `git add` it first, or name it with --file."
    ]


def _touched(path: Path, since: float) -> bool:
    try:
        status = os.lstat(path)
    except OSError:
        return True
    changed = max(status.st_mtime, status.st_ctime)
    return changed >= since - (_FINE_TICK if changed % 1 else _COARSE_TICK)


def _new_file(root: Path, name: str) -> str:
    """Nothing for what may be private or is no part of a fix: `.env`, exports and binaries."""
    path = root / name
    if _ENV_FILE.search(name) or any(_is_export(root / up) for up in Path(name).parents[:-1]):
        return ""
    try:
        if path.is_symlink() or not path.is_file() or path.stat().st_size > MIB:
            return ""
        text = path.read_bytes().decode()
    except (OSError, UnicodeDecodeError):
        return ""
    if "\0" in text or text.startswith(_JSON_EXPORT):
        return ""
    return patches.new_file(root, name)


def _is_export(folder: Path) -> bool:
    return (folder / locate.CONFIG_NAME).is_file() and any(
        (folder / n).is_dir() for n in ("cases", "personal")
    )


def _bounded(patch: str) -> str:
    if len(data := patch.encode()) <= LOG_BYTES:
        return patch
    log = LogBuffer()
    log.add(data)
    return log.text()


def files_of_own_commits(root: Path, start: str) -> set[str]:
    """Of the commits since `start` that were made in this work tree, or by its user elsewhere."""
    if not git.head_commit(root):
        return set()
    reflog = git.run(root, "reflog", f"-{_REFLOG_ENTRIES}", "--format=%H %gs")
    made_here = set(_MADE_HERE.findall(reflog))
    user = (git.try_run(root, "var", "GIT_AUTHOR_IDENT", no=_NO_IDENTITY) or "").casefold()
    shape = ("--format=%x01%H %ae", "--name-only", "--no-renames", "--no-show-signature", "-z")
    files = set()
    log = git.run_bytes(root, "-c", "log.showRoot=true", "log", *shape, f"{start}..HEAD", "--")
    for entry in os.fsdecode(log).split("\x01")[1:]:
        heading, *names = entry.split("\0")
        commit, _, author = heading.partition(" ")
        if commit in made_here or f"<{author.casefold()}>" in user:
            files |= {name.strip("\n") for name in names}
    return files


def submodules(root: Path) -> list[str]:
    """Those that are checked out. In the empty folder of another, git would answer for `root`."""
    entries = git.names(root, "ls-files", "--stage", "-z")
    names = (entry.partition("\t")[2] for entry in entries if entry.startswith("160000 "))
    return [
        name
        for name in dict.fromkeys(names)
        if repository.git_root(root / name) == root / name and not (root / name).is_symlink()
    ]


def submodule_start(root: Path, name: str, start: str, since: float) -> str | None:
    """Where a submodule stood at the time `since`, which may not be where `start` points it."""
    folder = root / name
    pointer = (git.try_run(root, "rev-parse", "--verify", "-q", f"{start}:{name}") or "").strip()
    shape = ("--date=unix", "--format=%H %gd", "--no-show-signature")
    moves = _MOVED.findall(git.run(folder, "reflog", f"-{_REFLOG_ENTRIES}", *shape))
    for commit, seconds in moves:
        # The reflog has whole seconds. Within the second in question, the pointer decides.
        if int(seconds) < int(since) or (int(seconds) == int(since) and commit == pointer):
            return str(commit)
    # It has been cloned since, or keeps no reflog.
    return (pointer and git.commit_named(folder, pointer)) or (moves[-1][0] if moves else None)
