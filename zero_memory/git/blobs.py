"""Reads the contents of files from git's objects."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

from zero_memory.git.commands import failure, git_root, lacks_object, start
from zero_memory.limits import MIB

_LARGEST_BLOB = 64 * MIB
_FILE_MODES = (b"100644", b"100755")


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
            if git_root(self.folder) is None:
                return None
            pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
            self._process = start(self.folder, "cat-file", "--batch", **pipes)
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
            if not lacks_object(complaint):
                raise failure(self.folder, ["cat-file"], complaint)
        if len(header) != 3 or not header[2].isdigit():
            return None
        size = int(header[2])
        data = answers.read(min(size, most) + 1)[:size]
        if size > most:
            self.close()  # quicker than reading the rest
        return data if header[1] == kind else None
