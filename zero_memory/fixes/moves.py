"""Notices where a commit moves code to another file, so that a file's history can follow it."""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from zero_memory.git.log import CommitSummary
from zero_memory.git.patches import FilePatch
from zero_memory.matching.windows import shared_start
from zero_memory.syntax.roles import is_read_for_fix

# A shorter line, without its spaces, is in every file. Lowering it, or the number of lines, reads
# the history of files that are merely alike. Raising either loses track of a short function.
_SHORTEST_LINE = 10
_FEWEST_LINES = 2


class Move(NamedTuple):
    target: str
    source: str
    lines: list[int]
    """The hashes of those that were moved. There are none if the whole file was."""

    def may_have_brought(self, lines: set[int]) -> bool:
        """Any two functions share a few lines, so a third of the move or of the code must."""
        least = max(_FEWEST_LINES, min(len(lines), len(self.lines)) / 3)
        return not self.lines or len(lines.intersection(self.lines)) >= least


def line_hashes(code: str) -> set[int]:
    lines = code.replace(" ", "").replace("\t", "").encode(errors="replace").splitlines()
    return {zlib.crc32(line) for line in lines if len(line) >= _SHORTEST_LINE}


def moves_in(summary: CommitSummary, files: list[FilePatch]) -> list[Move]:
    """`files` are its diff, if that was read."""
    renamed = set(_renames(summary))
    renamed.update((f.new_path, f.old_path) for f in files if "" != f.old_path != f.new_path != "")
    return [*(Move(*names, []) for names in sorted(renamed)), *_moved_lines(files)]


def _renames(summary: CommitSummary) -> Iterator[tuple[str, str]]:
    """A new file comes from a deleted one with the same contents, or else with the same stem."""
    files = [file for file in summary.files if is_read_for_fix(file.path)]
    deleted = defaultdict(list)
    for path, old_blob, new_blob in files:
        if not new_blob:
            deleted[old_blob].append(path)
            deleted[_stem(path)].append(path)
    for path, old_blob, new_blob in files:
        if not old_blob and (sources := deleted.get(new_blob) or deleted.get(_stem(path))):
            yield path, _most_alike(path, sources)


def _stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def _most_alike(path: str, others: list[str]) -> str:
    """In the folders nearest to the file, which a move is least likely to change."""
    backwards = path.rpartition(".")[0][::-1]
    return max(others, key=lambda other: shared_start(backwards, other.rpartition(".")[0][::-1]))


def _moved_lines(files: list[FilePatch]) -> Iterator[Move]:
    files = [file for file in files if is_read_for_fix(file.path)]
    if len(files) < 2:
        return
    added = {file.path: line_hashes(file.marked("+")) for file in files}
    for source in files:
        removed = line_hashes(source.marked("-")) - added[source.path]
        for target, lines in added.items():
            if len(moved := removed & lines) >= _FEWEST_LINES:
                yield Move(target, source.old_path, sorted(moved))
