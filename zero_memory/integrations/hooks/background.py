"""What a hook has no time for goes on in a process of its own."""

import subprocess
import sys
import tempfile
from pathlib import Path


def run_later(store: Path, *arguments: str, stdin: str = "") -> None:
    """Start a `zero` command. With no pipe of ours open, the host does not wait for it."""
    command = [sys.executable, "-P", "-m", "zero_memory", "--store", str(store), *arguments]
    nowhere = subprocess.DEVNULL
    with tempfile.TemporaryFile() as given:
        given.write(stdin.encode())
        given.seek(0)
        subprocess.Popen(
            command, stdin=given, stdout=nowhere, stderr=nowhere, start_new_session=True
        )
