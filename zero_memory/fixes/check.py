"""Finds the fixes that a change undoes or rewrites, and the tests that it takes from them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from zero_memory.errors import InvalidInputError
from zero_memory.fixes import intent, keys
from zero_memory.fixes.change import CodeChange, live_tests
from zero_memory.fixes.database import file_name
from zero_memory.fixes.fix import Fix, test_name
from zero_memory.fixes.intent import Intent
from zero_memory.fixes.known import KnownFixes, with_fixes
from zero_memory.fixes.roles import can_hold_a_fix, can_hold_tests
from zero_memory.fixes.trees import GitTree, Tree
from zero_memory.model.fixes import CheckReport, Finding, LostTest, Standing
from zero_memory.records.catalog import Catalog
from zero_memory.store.locate import STORE_NAME
from zero_memory.system import git, repository

_NEW_FILES = 200
Effects = list[tuple[Fix, Standing]]


class CheckRequest(NamedTuple):
    base: str | None = None
    staged: bool = False
    with_rewritten: bool = False
    allowed: Sequence[str] = ()
    message: str = ""


class Comparison(NamedTuple):
    words: str
    base: str
    """Only the fixes that this commit had can be undone."""
    tip: str
    """The last commit whose message belongs to the change."""
    after: Tree
    sides: tuple[str, ...] = ()
    """What follows the base in `git diff`. Nothing does for the work tree."""


def check(known: KnownFixes, request: CheckRequest) -> CheckReport:
    if repository.git_root(known.root) is None:
        raise InvalidInputError(
            f"{known.root} is not in a git repository, so there is no change to check. "
            "Run it in one, or `git init` here."
        )
    if not (known.history.head or request.base):
        return CheckReport("a repository with no commits")
    return _check(known, request, _comparison(known, request.base, request.staged), [])


def _check(
    known: KnownFixes, request: CheckRequest, comparison: Comparison, inherited: list[Intent]
) -> CheckReport:
    report = CheckReport(comparison.words, known.catch_up())
    change = _change(known, comparison)
    reaches, commits = reach(known, comparison.base)
    report.changed_files, report.known_fixes = len(change.paths), commits + known.cases.count()
    effects = effects_of(known, change, reaches)
    if comparison.tip not in comparison.sides:
        effects += _lost_in_merge(known, comparison)
    if not comparison.sides:
        effects += lost_before_commit(known)
    lost_tests = list(tests_lost_by(known, change, reaches))

    def intents() -> list[Intent]:
        return inherited + _intents(known.root, comparison, request.allowed, request.message)

    others = tell(known, report, effects, lost_tests, intents)
    report += others if request.with_rewritten else []
    for path, reason in sorted((change.before.unread | change.after.unread).items()):
        if known.database.in_file(path):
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


def tell(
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
    report.lost_tests = lost_tests
    return [finding for finding in findings if finding.state != "undone"]


def undone_by_edit(known: KnownFixes, change: CodeChange) -> list[Finding]:
    reaches = known.history.is_visible
    effects = effects_of(known, change, reaches) + lost_before_commit(known)
    undone = [(f, s) for f, s in effects if s.state == "undone" and s.file in change.paths]
    if undone and known.history.head:
        # An earlier edit may have put the same code into another file.
        whole = uncommitted_change(known)
        undone = [
            (fix, standing)
            for fix, standing in undone
            if (whole.effect_on(fix.essentials, known.twins_of(fix)) or standing).state == "undone"
        ]
    return _findings(known, undone)


def uncommitted_change(known: KnownFixes) -> CodeChange:
    return _change(known, _comparison(known, None, staged=False))


def _comparison(known: KnownFixes, named: str | None, staged: bool) -> Comparison:
    root, head = known.root, known.history.head
    first, dots, last = (named or "HEAD").replace("...", "..").partition("..")
    if dots and staged:
        raise InvalidInputError("A range of commits has nothing staged. Leave out one of the two.")
    base = start = _commit(known, first or "HEAD") if named else head
    tip = _commit(known, last or "HEAD") if dots or not head else head
    if base != tip and not (base := (git.try_run(root, "merge-base", base, tip) or "").strip()):
        raise InvalidInputError(
            f"{first} and {last or 'HEAD'} have no commit in common. "
            f"{_if_shallow(known) or 'Name the branch that this one was started from.'}"
        )
    against = (first or "HEAD") if base == start else f"its merge base with {first}"
    if dots:
        words = f"{last or 'HEAD'} against {against}"
        return Comparison(words, base, tip, GitTree(known.blobs, tip), (tip,))
    if staged:
        words = f"the staged changes against {against}"
        return Comparison(words, base, tip, GitTree(known.blobs, None), ("--cached",))
    return Comparison(f"the work tree against {against}", base, tip, known.work_tree)


def _commit(known: KnownFixes, name: str) -> str:
    try:
        return git.require_commit(known.root, name)
    except InvalidInputError as error:
        raise InvalidInputError(f"{error} {_if_shallow(known)}".strip()) from None


def _if_shallow(known: KnownFixes) -> str:
    remedy = "This clone is shallow, so history is missing. Run `git fetch --unshallow`."
    return remedy if known.history.is_shallow else ""


def _change(known: KnownFixes, comparison: Comparison) -> CodeChange:
    root = known.root
    paths = git.differing_files(root, comparison.base, *comparison.sides)
    if paths and not comparison.sides:
        # A moved file is untracked at first. Of a stray folder, only some files are read.
        names = set(map(file_name, paths))
        new = [p for p in git.untracked_files(root) if can_hold_a_fix(p) or can_hold_tests(p)]
        new.sort(key=lambda path: (file_name(path) not in names, path.count("/")))
        paths += new[: _NEW_FILES + len(paths)]
    return CodeChange(GitTree(known.blobs, comparison.base), comparison.after, dict.fromkeys(paths))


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
    fixes = known.among(known.database.with_keys(change.keys, change.code_files), reaches)
    effects = ((f, change.effect_on(f.essentials, known.twins_of(f))) for f in fixes)
    return [(fix, standing) for fix, standing in effects if standing]


def _lost_in_merge(known: KnownFixes, comparison: Comparison) -> Effects:
    """A merge can also drop a fix that it was to bring in, which no diff against `HEAD` shows."""
    if conflicts := git.differing_files(known.root, "--diff-filter=U"):
        raise InvalidInputError(
            f"A merge is in progress, and {', '.join(sorted(set(conflicts))[:3])} still has "
            "conflicts. Resolve them, `git add` the files, and check again."
        )
    is_merging = (repository.git_folder(known.root) / "MERGE_HEAD").exists()
    if not (is_merging and (theirs := git.commit_named(known.root, "MERGE_HEAD"))):
        return []
    extra = known.history.reach_of(theirs)[1] if known.uses_history else set()
    effects = effects_of(
        known, _change(known, comparison._replace(base=theirs)), extra.__contains__
    )
    return [(fix, standing) for fix, standing in effects if standing.state == "undone"]


def lost_before_commit(known: KnownFixes) -> Effects:
    """A case was resolved here, and its fix was taken out again before any commit had it."""
    head = GitTree(known.blobs, known.history.head)
    return [
        (fix, standing)
        for case in known.cases.resolved_here()
        if (standing := known.standing_of(case)).state == "undone"
        and (fix := known.of_record(case))
        and known.standing(fix, head)[0].state == "undone"
        and (case.text("commit") == known.history.head or not known.cases.was_committed(case))
    ]


def _findings(known: KnownFixes, effects: Effects) -> list[Finding]:
    found: dict[str, Finding] = {}
    for fix, standing in sorted(effects, key=lambda effect: effect[1].state != "undone"):
        told = known.as_told(fix)
        if not told.record.superseded:
            finding = known.under_its_case(told.finding(standing), told.record)
            found.setdefault(finding.id, finding)
    return sorted(found.values(), key=lambda finding: (finding.file, finding.line or 0))


def tests_lost_by(
    known: KnownFixes, change: CodeChange, reaches: Callable[[str], bool]
) -> Iterator[LostTest]:
    """Only where there is still a fix to guard."""
    told = set()
    for path, name, body in change.deleted_tests():
        has_namesake = name in dict(live_tests(change.after, path))
        filed = known.database.with_keys([keys.key_of_test(name)], [path], least=1)
        for fix in map(known.as_told, known.among(filed, reaches)):
            files = [test.partition("::")[0] for test in fix.tests if test_name(test) == name]
            if not any(file == path or not change.before.text(file) for file in files):
                continue
            if fix.record.superseded or (has_namesake and not _brought(known, fix, path, body)):
                continue
            standing = known.standing(fix, change.after)[0]
            was_there = known.standing(fix, change.before)[0].state in ("in-place", "changed")
            if was_there and standing.state != "gone" and (name, fix.record.id) not in told:
                told.add((name, fix.record.id))
                yield LostTest(path, name, fix.finding(standing))


def _brought(known: KnownFixes, fix: Fix, path: str, test: str) -> bool:
    """The fix's commit wrote this very test."""
    before, after = (GitTree(known.blobs, f"{fix.commit}{up}") for up in ("^", ""))
    written = set(live_tests(after, path)) - set(live_tests(before, path)) if fix.commit else ()
    return any(test == body for _, body in written)


def _intents(
    root: Path, comparison: Comparison, allowed: Sequence[str], message: str
) -> list[Intent]:
    found = [Intent(name, "allowed for this check") for name in allowed]
    found += intent.intents_in(root, message, "the commit being made")
    found += intent.intents_between(root, comparison.base, comparison.tip)
    if comparison.tip not in comparison.sides:
        found += intent.pending_intents(root)
        if theirs := git.commit_named(root, "MERGE_HEAD"):
            found += intent.intents_between(root, comparison.tip, theirs)
    return found


def _with_intent(finding: Finding, intents: list[Intent]) -> Finding:
    said = (i.told for i in intents if i.is_about(finding.id, finding.commit))
    return replace(finding, intent=next(said, "")) if finding.state == "undone" else finding
