"""Starts `zero system-zero`. This runs in sz's own Python, where zero_memory is not installed.

It always exits 0, and in time: otherwise sz would fail the tick and skip the other modules.
"""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

# Less than `max_runtime_seconds` in module.yaml.
TIMEOUT_SECONDS = 240


def zero_program(shared: Path) -> list[str]:
    """The installation that ran the set-up comes first, because cron's PATH is short."""
    with suppress(OSError):
        python = os.fsdecode((shared / "python-path").read_bytes())
        if os.access(python, os.X_OK):
            return [python, "-P", "-m", "zero_memory"]
    return ["zero"]


def failure_of_heartbeat(root: Path, shared: Path) -> str | None:
    try:
        done = subprocess.run(
            [*zero_program(shared), "system-zero"],
            cwd=root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except OSError as error:
        return f"Cannot start zero ({error.strerror}). Run `zero setup system-zero` again.\n"
    except subprocess.TimeoutExpired:
        return f"The heartbeat was stopped after {TIMEOUT_SECONDS} s. The next one carries on.\n"
    if done.returncode == 0:
        return None
    return f"zero ended with code {done.returncode}.\n{done.stderr.decode(errors='replace')}"


def main() -> None:
    root = Path(os.environ["SZ_REPO_ROOT"])
    shared = root / ".sz" / "shared" / "zero-memory"
    failure = failure_of_heartbeat(root, shared)
    log = shared / "error.log"
    log.unlink(missing_ok=True)
    if failure:
        shared.mkdir(parents=True, exist_ok=True)
        log.write_text(failure, "utf-8")


if __name__ == "__main__":
    with suppress(Exception):
        main()
