"""Finds the tests that a change takes from the fixes that they guard."""

from collections import Counter
from collections.abc import Callable, Iterator

from zero_memory.fixes import fingerprints
from zero_memory.fixes.fix import Fix
from zero_memory.fixes.known import KnownFixes
from zero_memory.fixes.trees import GitTree
from zero_memory.matching.change import CodeChange
from zero_memory.model.fixes import LostTest
from zero_memory.syntax.roles import can_hold_tests
from zero_memory.syntax.suites import live_tests, test_name

# A new test that has this share of a deleted one's code is that test under another name. Raising
# it warns of tests that were renamed and touched up. Lowering it takes a sibling for the lost one.
SAME_TEST = 0.7


def tests_lost_by(
    known: KnownFixes, change: CodeChange, reaches: Callable[[str], bool]
) -> Iterator[LostTest]:
    """Only where there is still a fix to guard."""
    reported = set()
    for path, name, body in deleted_tests(change):
        has_namesake = name in dict(live_tests(path, change.after.text(path)))
        filed = known.cache.with_keys([fingerprints.key_of_test(name)], [path], least=1)
        for fix in map(known.canonical, known.among(filed, reaches)):
            files = [test.partition("::")[0] for test in fix.tests if test_name(test) == name]
            if not any(file == path or not change.before.text(file) for file in files):
                continue
            if fix.record.superseded or (has_namesake and not _brought(known, fix, path, body)):
                continue
            standing = known.match(fix, change.after).status
            was_there = known.match(fix, change.before).status.state in ("in-place", "changed")
            if was_there and standing.state != "gone" and (name, fix.record.id) not in reported:
                reported.add((name, fix.record.id))
                yield LostTest(path, name, fix.finding(standing))


def _brought(known: KnownFixes, fix: Fix, path: str, test: str) -> bool:
    """The fix's commit wrote this very test."""
    if not fix.commit:
        return False
    before, after = (GitTree(known.blobs, f"{fix.commit}{up}").text(path) for up in ("^", ""))
    written = set(live_tests(path, after)) - set(live_tests(path, before))
    return any(test == body for _, body in written)


def deleted_tests(change: CodeChange) -> list[tuple[str, str, str]]:
    """The file, name and text of each test that is gone, and not just moved or renamed."""
    paths = list(filter(can_hold_tests, change.paths))
    old, new = (
        [(path, *test) for path in paths for test in live_tests(path, tree.text(path))]
        for tree in (change.before, change.after)
    )
    # Two classes of one file may each have a test of the same name.
    before, after = (Counter(test[:2] for test in side) for side in (old, new))
    fewer, more, kept = before - after, after - before, set(new)
    added = [test for test in new if test[:2] in more]
    added_names = {name for _, name, _ in added}
    return [
        (path, name, body)
        for path, name, body in old
        if (path, name) in fewer
        and (path, name, body) not in kept
        and path not in change.after.unread
        and name not in added_names
        and not any(_is_same_test(body, other) for _, _, other in added)
    ]


def _is_same_test(body: str, other: str) -> bool:
    """Their first lines, which hold the names, do not count."""
    return fingerprints.likeness(body.partition("\n")[2] or body, other) >= SAME_TEST
