"""Runs the real `sz`."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from zero_memory.errors import ZeroMemoryError
from zero_memory.model.markdown import one_line

_PATIENCE_SECONDS = 120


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
            timeout=_PATIENCE_SECONDS,
        )
    except OSError as error:
        raise SystemZeroError(
            f"Cannot run {name} ({error.strerror}). Install sz-cli, and put its sz on the PATH."
        ) from None
    except subprocess.TimeoutExpired:
        raise SystemZeroError(f"{name} took over {_PATIENCE_SECONDS} s. {remedy}") from None
    if done.returncode:
        last_line = (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2]
        raise SystemZeroError(f"{name} failed ({one_line(last_line, 300)}). {remedy}")
    return done.stdout
