"""Read-only questions to git.

They are asked on the way to search hits, where importing GitPython would double the time.
"""

import os
import subprocess
from pathlib import Path

_PATIENCE_SECONDS = 60


def ask_git(folder: Path, *arguments: str) -> str | None:
    """What git prints, or None if it is missing or fails."""
    command = ["git", "-c", "core.quotepath=off", "--no-optional-locks", "--literal-pathspecs"]
    try:
        done = subprocess.run(
            [*command, *arguments],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
            # A partial clone would otherwise fetch a missing object from the network.
            env={**os.environ, "GIT_NO_LAZY_FETCH": "1"},
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return done.stdout.decode(errors="replace") if done.returncode == 0 else None


def head_commit(folder: Path) -> str:
    return (ask_git(folder, "rev-parse", "--verify", "--quiet", "HEAD") or "").strip()
