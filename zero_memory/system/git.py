"""Runs git. A failure is an error, unless the caller names it as one that it expects.

git is asked on the way to search hits, where importing GitPython would double the time.
"""

import os
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

from zero_memory.errors import GitError, InvalidInputError
from zero_memory.model.limits import MIB
from zero_memory.system.repository import git_root

_PATIENCE_SECONDS = 60
# The user's settings must not change what git prints, or how far it looks.
_SETTINGS = ("core.quotepath=off", "color.ui=never", "color.grep=never", "submodule.recurse=false")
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
    elif "promisor" in said or "lazy fetch" in said:
        remedy = "This is a partial clone. Get the rest with `git fetch --refetch --no-filter`"
    else:
        remedy = "Check the repository with `git status` and `git fsck`"
    return GitError(f"`git {command}` failed in {folder}: {said or 'no message'}. {remedy}.")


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
    # A partial clone would otherwise fetch a missing object from the network.
    variables = environment(folder) | {"GIT_NO_LAZY_FETCH": "1"}
    try:
        return subprocess.Popen(
            command, cwd=folder, stdin=stdin, stdout=stdout, stderr=stderr, env=variables
        )
    except OSError as error:
        raise GitError(
            f"Cannot run git in {folder}: {error.strerror}. Install git, and put it on the PATH."
        ) from error


def let_run_ahead(output: IO[bytes]) -> None:
    """With a larger pipe, git goes on working while its output is being dealt with."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(output, fcntl.F_SETPIPE_SZ, MIB)


class Blobs:
    """Reads any number of files from git through one process, which starts with the first."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, name: str) -> bytes | None:
        """`name` is an object's id, or `COMMIT:PATH`. None if git has no such file."""
        if "\n" in name or "\0" in name:
            return None
        try:
            process = self._process = self._process or start_git(
                self.folder, "cat-file", "--batch", stdin=subprocess.PIPE
            )
            requests, answers = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
            requests.write(name.encode(errors="replace") + b"\n")
            requests.flush()
            header = answers.readline().split()
        except OSError:
            header = []
        if not header:
            self.close()
        if len(header) != 3 or not header[2].isdigit():
            return None
        data = answers.read(int(header[2]) + 1)[:-1]
        return data if header[1] == b"blob" else None

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()


def head_commit(folder: Path) -> str:
    return (ask_git(folder, "rev-parse", "--verify", "--quiet", "HEAD") or "").strip()


def commit_named(folder: Path, reference: str) -> str | None:
    found = ask_git(folder, "rev-parse", "--verify", "--end-of-options", f"{reference}^{{commit}}")
    return found and found.strip()


def require_commit(folder: Path, reference: str) -> str:
    if commit := commit_named(folder, reference):
        return commit
    raise InvalidInputError(f"git knows no commit {reference!r}. Name a branch, tag or commit.")


def changed_since(folder: Path, commit: str, *paths: str) -> list[str]:
    """The tracked files whose work tree state differs from `commit`."""
    return _names(
        ask_git(folder, "diff", "--name-only", "--no-renames", "-z", commit, "--", *paths)
    )


def untracked_files(folder: Path) -> list[str]:
    return _names(ask_git(folder, "ls-files", "--others", "--exclude-standard", "-z"))


def project_files(folder: Path) -> list[str]:
    """Those that git tracks or would track."""
    return _names(ask_git(folder, "ls-files", "--cached", "--others", "--exclude-standard", "-z"))


def files_with_all(folder: Path, words: Iterable[str], commit: str = "") -> list[str]:
    """Those that hold each of the words, in a commit or else in the work tree."""
    patterns = (f"-e{word}" for word in words)
    found = ask_git(folder, "grep", "--all-match", "-lzwIF", *patterns, commit or "--untracked")
    return [name.removeprefix(f"{commit}:") for name in _names(found)]


def differing_files(folder: Path, *sides: str) -> list[str] | None:
    """`sides` are as for `git diff`. A renamed file is listed under both of its names."""
    listed = ask_git(
        folder, "diff", "--name-only", "--no-renames", "--no-relative", "-z", *sides, "--"
    )
    return None if listed is None else _names(listed)


def _names(output: str | None) -> list[str]:
    return [name for name in (output or "").split("\0") if name]
