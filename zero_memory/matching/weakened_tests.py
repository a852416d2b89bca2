"""Finds the tests that a change deletes, switches off or strips of an assertion."""

import re
from collections import Counter
from typing import NamedTuple

from zero_memory.matching.trees import Tree
from zero_memory.syntax.languages import language_of
from zero_memory.syntax.roles import can_hold_tests
from zero_memory.syntax.suites import switched_off, test_bodies
from zero_memory.syntax.tokens import is_name, without_comments

# A new test that has this share of a deleted one's code is that test under another name. Raising
# it warns of tests that were renamed and touched up. Lowering it takes a sibling for the lost one.
SAME_TEST = 0.7
_ASSERTION = re.compile(r"(?i)assert|expect|should|require\.|raises|t\.(?:error|fatal)|==|!=|equal")
_ANY_VALUE = {"ok", "undefined", "toBeDefined", "toBeTruthy"}


class WeakenedTest(NamedTuple):
    path: str
    name: str
    body: str
    """As it was."""
    how: str
    """`deleted`, `replaced` if the change adds other tests, `switched off` or `weakened`."""


def weakened_tests(before: Tree, after: Tree, paths: list[str]) -> list[WeakenedTest]:
    """One that is only moved or renamed is not."""
    old: list[WeakenedTest] = []
    new: list[WeakenedTest] = []
    found = []
    for path in filter(can_hold_tests, paths):
        was, now = (without_comments(t.text(path), language_of(path)) for t in (before, after))
        if path not in after.unread:
            own = [WeakenedTest(path, name, body, "") for name, body in test_bodies(was)]
            newly_off = switched_off(now) - switched_off(was)
            found += [test._replace(how="switched off") for test in own if test.name in newly_off]
            old += [test for test in own if test.name not in newly_off]
            new += [WeakenedTest(path, name, body, "") for name, body in test_bodies(now)]
    # Two classes of one file may each have a test of the same name.
    was_there, is_there = (Counter(test[:2] for test in side) for side in (old, new))
    added = [test for test in new if is_there[test[:2]] > was_there[test[:2]]]
    added_names, added_code = {test.name for test in added}, [_code(test.body) for test in added]
    kept, bodies = set(new), {test[:2]: test.body for test in new}
    for test in old:
        if test in kept:
            continue
        if is_there[test[:2]] >= was_there[test[:2]]:
            if not added and _loses_assertion(test.body, bodies[test[:2]]):
                found.append(test._replace(how="weakened"))
        elif test.name not in added_names and not _is_among(_code(test.body), added_code):
            found.append(test._replace(how="replaced" if added else "deleted"))
    return found


def _loses_assertion(old: str, new: str) -> bool:
    """It asks less, and names no value or call that it did not."""
    was, now = (Counter(re.findall(r"\w+", body)) for body in (old, new))
    gains = [word for word in now if word not in was and not _ASSERTION.search(word)]
    has_news = any(is_name(word) or word.isdigit() for word in gains if word not in _ANY_VALUE)
    return not has_news and len(_ASSERTION.findall(new)) < len(_ASSERTION.findall(old))


def _code(body: str) -> set[tuple[str, ...]]:
    """Runs of its words, without its first line, which holds its name."""
    words = re.findall(r"\w+|[=!<>+*/-]+", body.partition("\n")[2] or body)
    return set(zip(words, words[1:], words[2:], strict=False))


def _is_among(code: set[tuple[str, ...]], others: list[set[tuple[str, ...]]]) -> bool:
    return any(len(code & other) >= SAME_TEST * len(code) for other in others)
