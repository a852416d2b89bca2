"""Merges two edits of one text, as git merges two branches."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from zero_memory import git


class Merged(NamedTuple):
    """Both texts have every change that clashes with none. They are equal if there is no clash."""

    mine: str
    theirs: str


def merged(base: str, mine: str, theirs: str) -> Merged:
    if theirs in (base, mine):
        return Merged(mine, mine)
    if mine == base:
        return Merged(theirs, theirs)
    if "\0" in base + mine + theirs:
        return Merged(mine, theirs)  # git merges no binary file, so all of it clashes
    with tempfile.TemporaryDirectory(prefix="zero-merge-") as name:
        folder, texts = Path(name), {"mine": mine, "base": base, "theirs": theirs}
        for file, text in texts.items():
            (folder / file).write_bytes(f"{text}\n".encode(errors="replace"))
        first, second = (
            git.run(folder, "merge-file", "--stdout", winner, *texts)
            for winner in ("--ours", "--theirs")
        )
    return Merged(first.removesuffix("\n"), second.removesuffix("\n"))
