"""Finds the tests in a piece of code, which may be only the added lines of a diff."""

import re
from functools import lru_cache

from zero_memory.syntax.languages import language_of
from zero_memory.syntax.tokens import without_comments

# The first line only makes it quick.
_TEST_NAME = re.compile(
    r"(?=it[ (.]|test|spec|t\.R|def |f[un]|void |@[PT]|#\[|\[[FT]|TEST)(?:"
    r"""\b(?:it|test|specify|t\.Run)(?:\.\w+)?[( ]\s*(?P<quote>['"`])(?P<titled>.+?)(?P=quote)"""
    r"|\b(?:def|func|function|void|fn) (?P<named>[Tt]est\w*)"
    r"|(?:@(?:Parameterized)?Test\b|#\[(?:\w+::)?test\b|\[(?:Fact|Test|Theory)\])"
    r"[^{};]{0,300}?\b(?:void|fn|fun|Task) (?P<marked>\w+)"
    r"|(?:\bTEST(?:_[FP])?\(\w+, *|test!\(\s*)(?P<macro>\w+))"
)


def test_name(test: str) -> str:
    """As its source has it: without its file, class, suites, parameters and subtests."""
    last = re.split(r" [›>] ", test)[-1]
    if " " in last.partition("[")[0]:
        return last.partition("::")[2] or last
    return re.split(r"::|\.", re.split(r"\[|/(?!.*::)", last)[0])[-1]


def live_tests(path: str, text: str) -> list[tuple[str, str]]:
    """The name and text of each test that is not commented out."""
    return test_bodies(without_comments(text, language_of(path)))


def tests_in(text: str) -> list[tuple[int, str]]:
    """Where each test in a piece of code starts, and its name."""
    return [(found.start(), found[found.lastgroup or 0]) for found in _TEST_NAME.finditer(text)]


def test_bodies(text: str) -> list[tuple[str, str]]:
    """Each test's name, and its text up to the next line that is indented no more than its own."""
    found = []
    for start, name in tests_in(text):
        line = text[text.rfind("\n", 0, start) + 1 : start]
        indent = len(line) - len(line.lstrip())
        head_end = text.find(name, start) + len(name)
        end = _block_end(indent).search(text, head_end)
        found.append((name, text[start : end.start() if end else None].rstrip()))
    return found


@lru_cache
def _block_end(indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t]{{0,{indent}}}[^\s(){{}}\]]")
