"""Runs git. A failure is an error, unless the caller names it as one that it expects.

git is asked on the way to search hits, where importing GitPython would double the time.
"""

import os
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

from zero_memory.errors import GitError, InvalidInputError
from zero_memory.model.limits import MIB
from zero_memory.system.repository import git_root

_PATIENCE_SECONDS = 60
_LARGEST_BLOB = 64 * MIB
_FILE_MODES = (b"100644", b"100755")
# The user's settings must not change what git prints, or how far it looks.
_SETTINGS = (
    "core.quotepath=off",
    "color.ui=never",
    "color.diff=never",
    "color.grep=never",
    "submodule.recurse=false",
)
# A hook or an alias is given these. We name the repository by its folder instead.
_LOCATION = ("GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_PREFIX")
# These say what is being committed or pushed, and hold only for the repository that we started in.
_CONTENTS = ("GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES")


def run(folder: Path, *arguments: str, stdin: bytes = b"") -> str:
    """What git prints. Raises `GitError` if git is missing or fails."""
    return _checked(folder, arguments, stdin, (0,)).stdout.decode(errors="replace")


def try_run(folder: Path, *arguments: str, no: int = 1) -> str | None:
    """As `run`, but None if git exits with `no`, by which that command answers in the negative."""
    done = _checked(folder, arguments, b"", (0, no))
    return None if done.returncode else done.stdout.decode(errors="replace")


def run_bytes(folder: Path, *arguments: str, stdin: bytes = b"", ok: Iterable[int] = (0,)) -> bytes:
    return _checked(folder, arguments, stdin, ok).stdout


def names(folder: Path, *arguments: str, ok: Iterable[int] = (0,)) -> list[str]:
    """The entries that a command prints with `-z`. A file's name need not be UTF-8."""
    output = run_bytes(folder, *arguments, ok=ok)
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def environment(folder: Path) -> dict[str, str]:
    """For a process that runs in `folder`, so that git there means that folder's repository."""
    variables = {name: value for name, value in os.environ.items() if name not in _LOCATION}
    inherited = [name for name in _CONTENTS if name in variables]
    if inherited and git_root(folder.resolve()) != git_root(Path.cwd()):
        return {name: value for name, value in variables.items() if name not in inherited}
    if "GIT_INDEX_FILE" in variables:
        variables["GIT_INDEX_FILE"] = os.path.abspath(variables["GIT_INDEX_FILE"])
    return variables


def _checked(
    folder: Path, arguments: tuple[str, ...], stdin: bytes, ok: Iterable[int]
) -> "subprocess.CompletedProcess[bytes]":
    with start_git(folder, *arguments, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            output, complaint = process.communicate(stdin)
        finally:
            process.kill()
    if process.returncode not in ok:
        raise failure(folder, arguments, complaint)
    return subprocess.CompletedProcess(arguments, process.returncode, output)


def failure(folder: Path, arguments: Iterable[str], complaint: bytes) -> GitError:
    """git's own words name the cause, and often the remedy."""
    command = next(word for word in arguments if word[0] != "-" and "=" not in word)
    said = " ".join(complaint.decode(errors="replace").split()).rstrip(".")
    if "safe.directory" in said:
        remedy = "git trusts only folders that you own"
    elif _lacks_object(complaint):
        remedy = "This is a partial clone. Get the rest with `git fetch --refetch --no-filter`"
    else:
        remedy = "Check the repository with `git status` and `git fsck`"
    return GitError(f"`git {command}` failed in {folder}: {said or 'no message'}. {remedy}.")


def _lacks_object(complaint: bytes) -> bool:
    return b"promisor" in complaint or b"lazy fetch" in complaint


def ask_git(
    folder: Path, *arguments: str, patience: float | None = _PATIENCE_SECONDS
) -> str | None:
    try:
        return run(folder, *arguments)
    except (GitError, ValueError):
        return None


def start_git(
    folder: Path,
    *arguments: str,
    stdin: int | IO[bytes] = subprocess.DEVNULL,
    stdout: int | IO[bytes] = subprocess.PIPE,
    stderr: int | IO[bytes] = subprocess.DEVNULL,
) -> "subprocess.Popen[bytes]":
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    command = ["git", *settings, "--no-optional-locks", "--literal-pathspecs", *arguments]
    # A partial clone would otherwise fetch a missing object from the network. And `failure`
    # reads git's words.
    variables = environment(folder) | {"GIT_NO_LAZY_FETCH": "1", "LANGUAGE": "en"}
    try:
        return subprocess.Popen(
            command, cwd=folder, stdin=stdin, stdout=stdout, stderr=stderr, env=variables
        )
    except OSError as error:
        raise GitError(
            f"Cannot run git in {folder}: {error.strerror}. Install git, and put it on the PATH."
        ) from error


class Blobs:
    """Reads any number of files from git through one process, which starts with the first."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, name: str, most: int = _LARGEST_BLOB) -> bytes | None:
        """`name` is an object's id, or `COMMIT:PATH`. None if this clone has no such file.

        Of a file with over `most` bytes, only one byte more is read.
        """
        return self._object(name, b"blob", most)

    def is_listed(self, commit: str, path: str) -> bool:
        """The commit has this file, though a partial clone may lack its contents."""
        folder, _, name = path.rpartition("/")
        listing = self._object(f"{commit}:{folder}", b"tree", _LARGEST_BLOB) or b""
        return any(b"%s %s\0" % (mode, os.fsencode(name)) in listing for mode in _FILE_MODES)

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()

    def _object(self, name: str, kind: bytes, most: int) -> bytes | None:
        if "\n" in name or "\0" in name:
            return None
        if self._process is None:
            pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
            self._process = start_git(self.folder, "cat-file", "--batch", **pipes)
        requests, answers, complaints = cast(
            tuple[IO[bytes], ...], (self._process.stdin, self._process.stdout, self._process.stderr)
        )
        with suppress(BrokenPipeError):  # its complaint says why
            requests.write(os.fsencode(name) + b"\n")
            requests.flush()
        header = answers.readline().split()
        if not header:
            complaint = complaints.read()
            self.close()
            if not _lacks_object(complaint):
                raise failure(self.folder, ["cat-file"], complaint)
        if len(header) != 3 or not header[2].isdigit():
            return None
        size = int(header[2])
        data = answers.read(min(size, most) + 1)[:size]
        if size > most:
            self.close()  # quicker than reading the rest
        return data if header[1] == kind else None


def head_commit(folder: Path) -> str:
    """Empty outside a repository, and before its first commit."""
    return commit_named(folder, "HEAD") or ""


def commit_named(folder: Path, reference: str) -> str | None:
    if git_root(folder) is None or "\0" in reference:
        return None
    question = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{reference}^{{commit}}")
    found = try_run(folder, *question)
    return found and found.strip()


def require_commit(folder: Path, reference: str) -> str:
    if commit := commit_named(folder, reference):
        return commit
    raise InvalidInputError(f"git knows no commit {reference!r}. Name a branch, tag or commit.")


def changed_since(folder: Path, commit: str, *paths: str) -> list[str]:
    """The tracked files whose work tree state differs from `commit`, if git knows that."""
    if not commit_named(folder, commit):
        return []
    return names(folder, "diff", "--name-only", "--no-renames", "-z", commit, "--", *paths)


def untracked_files(folder: Path) -> list[str]:
    return _listed_files(folder, "--others")


def project_files(folder: Path) -> list[str]:
    """Those that git tracks or would track."""
    return _listed_files(folder, "--cached", "--others")


def _listed_files(folder: Path, *kinds: str) -> list[str]:
    if git_root(folder) is None:
        return []
    return names(folder, "ls-files", *kinds, "--exclude-standard", "-z")


def files_with_all(folder: Path, words: Iterable[str], commit: str = "") -> list[str]:
    """Those that hold each of the words, in a commit or else in the work tree."""
    if git_root(folder) is None:
        return []
    patterns = (f"-e{word}" for word in words)
    question = ("grep", "--all-match", "-lzwF", *patterns, commit or "--untracked")
    return [name.removeprefix(f"{commit}:") for name in names(folder, *question, ok=(0, 1))]


def differing_files(folder: Path, *sides: str) -> list[str]:
    """`sides` are as for `git diff`. A renamed file is listed under both of its names."""
    return names(folder, "diff", "--name-only", "--no-renames", "--no-relative", "-z", *sides, "--")


def moved_submodules(folder: Path, *sides: str) -> list[tuple[str, str, str]]:
    """Each one's path, and its commit before and after. The work tree's is empty."""
    shape = ("--raw", "--no-abbrev", "--no-renames", "--no-relative", "-z")
    fields = names(folder, "diff", *shape, "--ignore-submodules=untracked", *sides, "--")
    found = []
    for status, path in zip(fields[::2], fields[1::2], strict=True):
        if status.startswith(":160000 160000"):
            old, new = status.split()[2:4]
            found.append((path, old, new if len(sides) > 1 else ""))
    return found
