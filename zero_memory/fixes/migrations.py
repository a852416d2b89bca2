"""Judges a migration that defines a function or a view again, against the fixes in earlier ones.

Such a fix edits nothing. It is the difference between two definitions, each in a file of its own.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from zero_memory.fixes.fix import Fix
from zero_memory.fixes.known import KnownFixes
from zero_memory.fixes.trees import GitTree
from zero_memory.matching.change import CodeChange
from zero_memory.matching.edits import edits_between
from zero_memory.matching.effects import FixCode, effect_on
from zero_memory.matching.trees import Tree
from zero_memory.model.fixes import FixStatus

_STATEMENT = re.compile(
    r"(?im)^[ \t]*(?:create|alter)\s+(?:or\s+(?:replace|alter)\s+)?(?:materialized\s+)?"
    r"(?:(?:function|procedure|view|trigger)\s+(?:[^\s.(]+\.)?\W?(\w+))?"
)
_STEP_BACK = re.compile(r"(?i)(?<![a-z])(?:down|undo|rollback|revert)(?![a-z])|(?:^|/)U\d+_")


def redefined_fixes(
    known: KnownFixes, change: CodeChange, base: str
) -> Iterator[tuple[Fix, FixStatus]]:
    new_files = (p for p in change.code_files if _is_migration(p) and not change.before.text(p))
    newest = {
        name: (path, text)
        for path in sorted(new_files, key=_in_order)
        for name, text in _definitions(change.after.text(path)).items()
    }
    for name, (path, text) in newest.items():
        files, current = _latest_definition(name, change.before)
        redefinition = CodeChange(Tree({path: current}), Tree({path: text}), [path])
        for fix in known.among(known.in_files(base, files, lambda _: "")):
            if commit := known.canonical(fix).commit:
                sides = (GitTree(known.blobs, f"{commit}{up}") for up in ("^", ""))
                old, new = (_latest_definition(name, side)[1] for side in sides)
                edits = edits_between(path, old, new) if old else []
                if status := effect_on(redefinition, FixCode(edits, Tree())):
                    yield fix, status


def _latest_definition(name: str, tree: Tree) -> tuple[list[str], str]:
    """After the files that have one."""
    paths = sorted(filter(_is_migration, tree.files_with([name])), key=_in_order)
    texts = {path: text for path in paths if (text := _definitions(tree.text(path)).get(name))}
    return list(texts), next(reversed(texts.values()), "")


def _definitions(text: str) -> dict[str, str]:
    """By name. Each keeps the numbers of its lines."""
    found = {}
    for statement, following in pairwise([*_STATEMENT.finditer(text), None]):
        if statement and statement[1]:
            above = "\n" * text.count("\n", 0, statement.start())
            found[statement[1]] = above + text[statement.start() : following and following.start()]
    return found


def _in_order(path: str) -> str:
    """As migrations are run: `V2` before `V10`."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path)


def _is_migration(path: str) -> bool:
    """One that takes a step back is meant to bring the old text again."""
    return path.endswith(".sql") and not _STEP_BACK.search(path)
