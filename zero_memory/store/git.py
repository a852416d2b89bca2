"""Read-only questions to git.

They are asked on the way to search hits, where importing GitPython would double the time.
"""

import os
import subprocess
from pathlib import Path

from zero_memory.errors import InvalidInputError

_PATIENCE_SECONDS = 60


def ask_git(
    folder: Path, *arguments: str, patience: float | None = _PATIENCE_SECONDS
) -> str | None:
    """What git prints, or None if it is missing or fails."""
    command = ["git", "-c", "core.quotepath=off", "--no-optional-locks", "--literal-pathspecs"]
    try:
        done = subprocess.run(
            [*command, *arguments],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=patience,
            # A partial clone would otherwise fetch a missing object from the network.
            env={**os.environ, "GIT_NO_LAZY_FETCH": "1"},
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return done.stdout.decode(errors="replace") if done.returncode == 0 else None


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


def files_with_word(folder: Path, word: str) -> list[str]:
    return _names(ask_git(folder, "grep", "--untracked", "-lzwIF", "-e", word))


def _names(output: str | None) -> list[str]:
    return [name for name in (output or "").split("\0") if name]
