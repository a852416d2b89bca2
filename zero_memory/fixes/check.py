"""Finds the fixes that a change undoes or rewrites, and the tests that it takes from them."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from zero_memory import git
from zero_memory.errors import InvalidInputError
from zero_memory.fixes import fingerprints, intent
from zero_memory.fixes.comparison import Comparison, change_in, compare, uncommitted_change
from zero_memory.fixes.fix import Fix
from zero_memory.fixes.intent import Intent
from zero_memory.fixes.known import KnownFixes, with_fixes
from zero_memory.fixes.lost_tests import tests_lost_by
from zero_memory.fixes.trees import GitTree
from zero_memory.git import repository
from zero_memory.matching.change import CodeChange
from zero_memory.model.fixes import CheckReport, Finding, FixStatus, LostTest
from zero_memory.records.catalog import Catalog
from zero_memory.records.uncommitted import uncommitted_lines
from zero_memory.store.locate import STORE_NAME

Effects = list[tuple[Fix, FixStatus]]


class CheckRequest(NamedTuple):
    base: str | None = None
    staged: bool = False
    with_rewritten: bool = False
    allowed: Sequence[str] = ()
    message: str = ""


def check(known: KnownFixes, request: CheckRequest) -> CheckReport:
    if repository.git_root(known.root) is None:
        raise InvalidInputError(
            f"{known.root} is not in a git repository, so there is no change to check. "
            "Run it in one, or `git init` here."
        )
    if not (known.history.head or request.base):
        return CheckReport("a repository with no commits")
    report = _check(known, request, compare(known, request.base, request.staged), [])
    if request.staged:
        found = uncommitted_lines(known.catalog.shared, known.root, staged_only=True)
        report.notices += map(str, found)
    return report


def _check(
    known: KnownFixes, request: CheckRequest, comparison: Comparison, inherited: list[Intent]
) -> CheckReport:
    report = CheckReport(comparison.words, known.catch_up())
    change = change_in(known, comparison)
    reaches, commits = reach(known, comparison.base)
    report.changed_files, report.known_fixes = len(change.paths), commits + known.cases.count()
    effects = effects_of(known, change, reaches)
    if not comparison.is_committed:
        effects += _lost_in_merge(known, comparison)
    if not comparison.sides:
        effects += lost_before_commit(known)
    lost_tests = list(tests_lost_by(known, change, reaches))

    def intents() -> list[Intent]:
        return inherited + _intents(known.root, comparison, request.allowed, request.message)

    others = fill_report(known, report, effects, lost_tests, intents)
    report += others if request.with_rewritten else []
    for path, reason in sorted((change.before.unread | change.after.unread).items()):
        if known.cache.in_file(path):
            report.gaps.append(f"{path} was not checked, because it {reason}")
    for moved in git.moved_submodules(known.root, comparison.base, *comparison.sides):
        _check_submodule(known, report, request, intents, *moved)
    return report


def _check_submodule(
    known: KnownFixes,
    report: CheckReport,
    request: CheckRequest,
    read_intents: Callable[[], list[Intent]],
    path: str,
    old: str,
    new: str,
) -> None:
    """Add to the report what the change does to the submodule's own fixes."""
    folder = known.root / path
    if repository.git_root(folder) != folder or not all(
        git.commit_named(folder, commit) for commit in (old, new or "HEAD")
    ):
        report.gaps.append(
            f"The submodule {path} was not checked, because its commits are not here. "
            "Run `git submodule update --init`, and `git fetch` in it."
        )
        return

    def check_inside(inner: KnownFixes) -> CheckReport:
        # Not against a merge base: a pointer that goes back loses the fixes since then.
        after = GitTree(inner.blobs, new) if new else inner.work_tree
        comparison = Comparison("", old, new or inner.history.head, after, (new,) if new else ())
        return _check(inner, request, comparison, read_intents())

    catalog = Catalog(folder / STORE_NAME, known.catalog.feedback, semantic=False)
    with closing(catalog.index):
        report.include(with_fixes(catalog, check_inside), path)


def fill_report(
    known: KnownFixes,
    report: CheckReport,
    effects: Effects,
    lost_tests: list[LostTest],
    read_intents: Callable[[], list[Intent]],
) -> list[Finding]:
    """Fill in the report. Returns the fixes that the change touches without undoing them."""
    findings = _findings(known, effects)
    if lost_tests or any(finding.state == "undone" for finding in findings):
        intents = read_intents()
        findings = [_with_intent(finding, intents) for finding in findings]
        lost_tests = [test for test in lost_tests if not _with_intent(test.fix, intents).intent]
    undone = [finding for finding in findings if finding.state == "undone"]
    report += [finding for finding in undone if not finding.intent]
    report.intended = [finding for finding in undone if finding.intent]
    report.rewritten = [finding for finding in findings if finding.state == "changed"]
    report.touched, report.lost_tests = findings, lost_tests
    return [finding for finding in findings if finding.state != "undone"]


def undone_by_edit(known: KnownFixes, change: CodeChange) -> list[Finding]:
    reaches = known.history.is_visible
    effects = effects_of(known, change, reaches) + lost_before_commit(known)
    undone = [(f, s) for f, s in effects if s.state == "undone" and s.file in change.paths]
    if undone and known.history.head:
        # An earlier edit may have put the same code into another file.
        whole = uncommitted_change(known)
        whole_effects = {
            f.name: whole.effect_on(f.essentials, known.origin_of(f)) for f, _ in undone
        }
        moved = {name for name, e in whole_effects.items() if e and e.status.state != "undone"}
        undone = [(fix, status) for fix, status in undone if fix.name not in moved]
    return _findings(known, undone)


def reach(known: KnownFixes, base: str) -> tuple[Callable[[str], bool], int]:
    """Whether `base` has a commit, and how many of the fixes that it has are guarded."""
    if not known.uses_history:
        return lambda _: False, 0
    hidden, extra = known.history.reach_of(base)
    return (
        lambda commit: (
            commit in extra or (commit not in hidden and known.history.is_visible(commit))
        ),
        known.history.count_guarded(hidden, extra),
    )


def effects_of(known: KnownFixes, change: CodeChange, reaches: Callable[[str], bool]) -> Effects:
    texts = ((p, change.before.text(p), change.after.text(p)) for p in change.code_files)
    hits = known.cache.with_keys(fingerprints.keys_of_change(texts), change.code_files)
    return [
        (fix, effect.status)
        for fix in known.among(hits, reaches)
        if (effect := change.effect_on(fix.essentials, known.origin_of(fix)))
    ]


def _lost_in_merge(known: KnownFixes, comparison: Comparison) -> Effects:
    """A merge can also drop a fix that it was to bring in, which no diff against `HEAD` shows."""
    if conflicts := git.differing_files(known.root, "--diff-filter=U"):
        raise InvalidInputError(
            f"A merge is in progress, and {', '.join(sorted(set(conflicts))[:3])} still has "
            "conflicts. Resolve them, `git add` the files, and check again."
        )
    if not (theirs := git.commit_named(known.root, "MERGE_HEAD")):
        return []
    extra = known.history.reach_of(theirs)[1] if known.uses_history else set()
    effects = effects_of(
        known, change_in(known, comparison._replace(base=theirs)), extra.__contains__
    )
    return [(fix, status) for fix, status in effects if status.state == "undone"]


def lost_before_commit(known: KnownFixes) -> Effects:
    """A case was resolved here, and its fix was taken out again before any commit had it."""
    head = GitTree(known.blobs, known.history.head)
    return [
        (fix, status)
        for case in known.cases.resolved_here()
        if (status := known.status_of(case)).state == "undone"
        and (fix := known.of_record(case))
        and known.match(fix, head).status.state == "undone"
        and (case.text("commit") == known.history.head or not known.cases.was_committed(case))
    ]


def _findings(known: KnownFixes, effects: Effects) -> list[Finding]:
    found: dict[str, Finding] = {}
    for fix, status in sorted(effects, key=lambda effect: effect[1].state != "undone"):
        shown = known.canonical(fix)
        if not shown.record.superseded:
            finding = known.under_its_case(shown.finding(status), shown.record)
            found.setdefault(finding.id, finding)
    return sorted(found.values(), key=lambda finding: (finding.file, finding.line or 0))


def _intents(
    root: Path, comparison: Comparison, allowed: Sequence[str], message: str
) -> list[Intent]:
    found = [Intent(name, "allowed for this check") for name in allowed]
    found += intent.intents_in(root, message, "the commit being made")
    found += intent.intents_between(root, comparison.base, comparison.tip)
    if not comparison.is_committed:
        found += intent.pending_intents(root)
        if theirs := git.commit_named(root, "MERGE_HEAD"):
            found += intent.intents_between(root, comparison.tip, theirs)
    return found


def _with_intent(finding: Finding, intents: list[Intent]) -> Finding:
    said = (i.reason for i in intents if i.is_about(finding.id, finding.commit))
    return replace(finding, intent=next(said, "")) if finding.state == "undone" else finding
