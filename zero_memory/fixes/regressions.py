"""What has lately happened to fixes: which were undone, and whose function was edited by whom."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from zero_memory import git
from zero_memory.fixes import intent
from zero_memory.fixes.cache import CacheHit
from zero_memory.fixes.check import lost_before_commit
from zero_memory.fixes.comparison import uncommitted_change
from zero_memory.fixes.fix import Fix
from zero_memory.fixes.impact import Impact
from zero_memory.fixes.known import KnownFixes
from zero_memory.fixes.trees import GitTree, change_since
from zero_memory.matching.edits import checksum
from zero_memory.matching.trees import Tree
from zero_memory.model.fixes import LOST, FixStatus
from zero_memory.model.record import digest

# A fix that was undone within these three limits is blamed for any failure of the project. After
# that, people have lived with the code as it is, and a new failure has another cause. Raising one
# blames an old change for a new bug. Lowering one misses a bug that shows itself in another test.
_RECENT_DAYS = 30
_RECENT_COMMITS = 20
# Counts only the commits that the trunk lacks. Few have run them, so they are suspect for longer.
_BRANCH_COMMITS = 50
# So many of a file's commits are searched for the last edit of a function. Raising it costs two
# parses a commit. Lowering it leaves the commit out of the notice, which is shown all the same.
_COMMITS_OF_A_FILE = 30
_TRUNKS = ("main", "master", "origin/main", "origin/master", "origin/HEAD")


class Regression(NamedTuple):
    fix: Fix
    status: FixStatus
    commit: str = ""
    """The one that undid it. There is none for an edit in the work tree."""


def recent_regressions(known: KnownFixes) -> list[Regression]:
    """The fixes that were undone lately and not on purpose, and still are. The latest is first.

    A fix from git's history counts only if the work tree or this branch's own commits undid it.
    """
    if not known.history.head:
        return []
    if not (known.uses_history or known.cases.versions):
        return []
    recent, own = _recent_commits(known)
    found = list(_in_work_tree(known))
    for commit in dict.fromkeys([*own, *(recent if known.cases.versions else ())]):
        fixes = (fix for fix in _undone_by(known, commit) if fix.is_case or commit in own)
        found += [Regression(fix, known.status_of(fix.record), commit) for fix in fixes]
    found += [Regression(fix, status) for fix, status in lost_before_commit(known)]
    latest: dict[str, Regression] = {}
    for regression in found:
        if regression.status.state in LOST:
            fix = known.canonical(regression.fix)
            latest.setdefault(fix.record.id, regression._replace(fix=fix))
    return [regression for regression in latest.values() if not _is_intended(known, regression)]


def is_edited_since(known: KnownFixes, fix: Fix) -> bool:
    """One of the functions that it changed is no longer as it left it."""
    matches = zip(fix.essentials, known.match(fix, known.work_tree).evidence, strict=True)
    return any(e.result and now.scope and checksum(now.scope) != e.result for e, now in matches)


def last_editor(known: KnownFixes, at: FixStatus) -> str | None:
    """The commit that last changed the code of a function, or "" for the work tree."""

    def code_in(tree: Tree) -> str | None:
        source = tree.source(at.file)
        scope = source and source.scopes.get(at.function)
        return scope.symbols if scope else None

    if not known.history.head:
        return None
    now = code_in(known.work_tree)
    if now != code_in(GitTree(known.blobs, known.history.head)):
        return ""
    limit = f"--max-count={_COMMITS_OF_A_FILE}"
    log = git.run(known.root, "rev-list", "--no-merges", limit, "HEAD", "--", at.file)
    for commit in log.split():
        if (before := code_in(GitTree(known.blobs, f"{commit}^"))) is None:
            break  # it came from another file, and this commit only moved it
        if before != code_in(GitTree(known.blobs, commit)):
            return commit
    return None


def _recent_commits(known: KnownFixes) -> tuple[list[str], list[str]]:
    """The last few, and those that the trunk does not have yet. Without one, they are the same."""
    root = known.root
    oldest = int(time.time()) - _RECENT_DAYS * 24 * 3600

    def listed(most: int, *others: str) -> list[str]:
        limits = ("--first-parent", "--min-parents=1", f"--max-age={oldest}", f"--max-count={most}")
        return git.run(root, "rev-list", *limits, "HEAD", "--not", *others, "--").split()

    refs = [f"refs/{'remotes' if '/' in name else 'heads'}/{name}" for name in _TRUNKS]
    shown = git.run(root, "for-each-ref", "--format=%(HEAD)%(objectname)", *refs)
    trunks = [name for name in shown.split() if name[0] != "*"]
    recent = listed(_RECENT_COMMITS)
    return recent, listed(_BRANCH_COMMITS, *trunks) if trunks else recent


def _in_work_tree(known: KnownFixes) -> Iterator[Regression]:
    for fix, status in Impact(known, uncommitted_change(known), known.history.head).effects():
        yield Regression(fix, status)


def _undone_by(known: KnownFixes, commit: str) -> Iterator[Fix]:
    """The answer is kept for as long as the same fixes are known."""
    name = f"undone by {commit}"
    known_now = [digest(" ".join(known.cases.versions).encode()), known.uses_history]
    noted = known.cache.note(name)
    if not (noted and noted[0] == known_now):
        parent = git.require_commit(known.root, f"{commit}^")
        change = change_since(known.blobs, parent, GitTree(known.blobs, commit), commit)
        effects = Impact(known, change, parent).effects()
        noted = [known_now, [[f.name, f.is_case] for f, s in effects if s.state in LOST]]
        if not known.catalog.history_is_behind:
            known.cache.keep_note(name, noted)
    return known.among(CacheHit(*hit) for hit in noted[1])


def _is_intended(known: KnownFixes, regression: Regression) -> bool:
    fix, _, commit = regression
    intents = intent.pending_intents(known.root)
    if commit:
        intents += intent.intents_between(known.root, f"{commit}^", "HEAD")
    names = {fix.record.id, known.case_of(fix.record).id}
    return fix.record.superseded or any(i.is_about(n, fix.commit) for i in intents for n in names)
