"""Takes a fix out of today's code, wherever that has moved."""

import tempfile
from pathlib import Path

from zero_memory import git
from zero_memory.fixes.fix import Fix
from zero_memory.fixes.known import KnownFixes
from zero_memory.fixes.trees import GitTree, as_text
from zero_memory.git.patches import FilePatch
from zero_memory.matching.change import CodeChange
from zero_memory.matching.trees import Tree
from zero_memory.syntax.roles import can_hold_a_fix


def without_fix(known: KnownFixes, fix: Fix, files: list[FilePatch]) -> dict[str, bytes]:
    """The files of `HEAD` that differ without it. There are none if it cannot be taken out.

    A file that the fix added stays, so that what imports it still loads.
    """
    head = GitTree(known.blobs, known.history.head)
    matches = zip(fix.essentials, known.match(fix, head).evidence, strict=True)
    homes = {edit.path: match.path for edit, match in matches if match.state == "in-place"}
    unfixed = {}
    for file in files:
        path = homes.get(file.path, file.path)
        names = (f"{known.history.head}:{path}", file.new_blob, file.old_blob)
        versions = [known.blobs.read(name) for name in names if name and can_hold_a_fix(path)]
        texts = [version for version in versions if version is not None]
        if len(texts) == len(names) and (merged := _merged(texts)) not in (b"", texts[0]):
            unfixed[path] = merged
    after = Tree({path: as_text(data) for path, data in unfixed.items()}, head)
    effect = known.effect(CodeChange(head, after, unfixed), fix)
    return unfixed if effect and effect.state == "undone" else {}


def _merged(texts: list[bytes]) -> bytes:
    """Today's text, with the change from the second to the third. In a conflict, today's wins."""
    if any(b"\0" in text for text in texts):
        return b""
    with tempfile.TemporaryDirectory() as name:
        paths = [Path(name, str(number)) for number in range(len(texts))]
        # Rust's unit tests stand at the end of the file that they test, and must stay.
        parts = [text.partition(b"\n#[cfg(test)]\nmod tests {") for text in texts]
        for path, (code, *_) in zip(paths, parts, strict=True):
            path.write_bytes(code)
        git.run(Path(name), "merge-file", "--quiet", "--ours", *map(str, paths))
        return b"".join([paths[0].read_bytes(), *parts[0][1:]])
