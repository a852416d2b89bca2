"""Guesses from a commit's words and files whether it mends a fault. No I/O.

It guesses generously, because a wrong guess writes no file. `capture/` is the strict one.
"""

import re
from enum import Enum, auto
from typing import NamedTuple

_FIX = (
    r"(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|regress\w*|crash\w*|panic\w*|segfault\w*|leak\w*"
    r"|deadlock\w*|(?:over|under)flow\w*|race|cve-\d+|npe|off[- ]by[- ]one|use[- ]after[- ]free"
)
_SAYS_FIX = re.compile(rf"(?<![\w/-])(?:{_FIX})\b|\broot[ -]cause\b", re.IGNORECASE)
_HINTS_AT_FIX = re.compile(
    r"\b(?:prevent|avoid|correct|repair|resolve[sd]|guard|ensure|handle|tolerate|reject|restore"
    r"|preserve|respect|hono[u]?r|escape|work ?around|don'?t|do not|never|no longer|stop|make sure"
    r"|wrong|incorrect|invalid|broken|missing|fail|hang|infinite|properly|corrupt|fault|issue"
    r"|problem|mistake|edge case|uninitiali[sz]ed|double[- ]free)(?:e?[sd]|ing|ly|ures?)?\b"
    r"|(?:^|[\s/:(])(?:bug|hot)?fix[/_-]",
    re.IGNORECASE,
)
_CLOSES = re.compile(
    r"\b(?:close[sd]?|resolve[sd]?|fix(?:e[sd])?):? +(?:issue +)?\S*(?:#|gh-|issues/)\d+",
    re.IGNORECASE,
)
_AREA = r"(?:\[[^\]]{1,40}\]:? ?|[\w./,()!*-]{1,40}: |[A-Z]+-\d+\.? ){0,2}"
_NEW_WORK = re.compile(
    r"(?:feat(?:ure)?|refactor|perf)\b|" + _AREA + r"(?:add|implement|introduce|support|new|initial"
    r"|refactor|rename|move|extract|split|merge|simplify|rewrite|rework|deprecate|clean ?up|port"
    r"|convert|migrate|upgrade|drop|expose|release|prepare|moderni[sz]e)(?:e?[sd]|ing)?\b",
    re.IGNORECASE,
)
_CHORE = re.compile(
    r"^(?:docs?|style|chore|ci|tests?|examples?|build)\b[\w()/ -]{0,20}!?:"
    r"|\b(?:typos?|spelling|grammar|wording|lint\w*|clippy|flake8|pep ?8|ruff|eslint|mypy|pyright"
    r"|(?:rust|go)fmt|prettier|formatting|code ?style|warnings?|docs|docstrings?|documentation"
    r"|javadocs?|readme|changelog|typing|type (?:hints?|annotations?)|bump|wip)\b",
    re.IGNORECASE,
)
_ISSUE = re.compile(
    r"(?:(?<![\w&])#|\b[Gg][Hh]-|/(?:issues|pull)/|:issue:`)(\d{1,7})\b"
    r"|\b(CVE-\d{4}-\d+|(?!UTF|SHA|ISO|RFC|PEP|GH-|CVE)[A-Z]{2,10}-\d{2,7})\b"
)
_MOST_ISSUES = 10
_SMALL, _MEDIUM, _LARGE = 60, 300, 1500


class CommitKind(Enum):
    OTHER = auto()
    MENTIONED = auto()
    """It can be searched for, but nobody is told that they undo it."""
    GUARDED = auto()


class CommitFacts(NamedTuple):
    subject: str
    body: str
    changelog: str
    size: int
    """How many lines of code and settings it changes."""
    has_test: bool
    has_code: bool
    """False if it changes only settings or declarations."""


def kind_of(commit: CommitFacts) -> CommitKind:
    """The larger a commit is, the more plainly it must say that it is a fix."""
    subject, body, changelog, size, has_test, has_code = commit
    says_fix, hints = _SAYS_FIX.search(subject), _HINTS_AT_FIX.search(subject)
    tells_of_fix = (
        says_fix or _SAYS_FIX.search(f"{body}\n{changelog}") or _CLOSES.search(f"{subject}\n{body}")
    )
    if _CHORE.search(subject) and not (says_fix and has_test and has_code):
        return CommitKind.MENTIONED if tells_of_fix and has_code else CommitKind.OTHER
    is_new_work = _NEW_WORK.match(subject)
    has_clue = changelog or _HINTS_AT_FIX.search(body) or _ISSUE.search(f"{subject} {body}")
    if says_fix:
        largest = _LARGE
    elif is_new_work:
        largest = _MEDIUM if has_test and tells_of_fix else _SMALL if has_test and hints else 0
    elif tells_of_fix or hints:
        largest = _MEDIUM if has_test or tells_of_fix else _SMALL
    else:
        largest = _SMALL if has_test and has_clue else 0
    if size <= largest and (has_code or has_test):
        return CommitKind.GUARDED
    is_likely = largest or tells_of_fix or (not is_new_work and (has_test or has_clue))
    return CommitKind.MENTIONED if is_likely else CommitKind.OTHER


def issues_in(text: str) -> list[str]:
    found = (f"#{number}" if number else key for number, key in _ISSUE.findall(text))
    return list(dict.fromkeys(found))[:_MOST_ISSUES]


def mentions_fix(line: str, *, hints: int = 1) -> bool:
    """It speaks of a fix, names a fault, or has this many `hints`, such as "prevent"."""
    return bool(_SAYS_FIX.search(line)) or len(_HINTS_AT_FIX.findall(line)) >= hints


def is_new_work(line: str) -> bool:
    """As "Add crash reports" is, and "fix: add a lock" is not."""
    new_work = _NEW_WORK.match(line)
    return bool(new_work and not _SAYS_FIX.search(new_work[0]))


def is_chore(line: str) -> bool:
    """As "Fix the formatting" is. "Fix a crash when formatting" names a fault too."""
    return bool(_CHORE.search(line)) and len(_SAYS_FIX.findall(line)) < 2


def reads_as_fix(line: str, *, hints: int = 1) -> bool:
    """Judges a subject or a changelog's entry by its words alone."""
    return mentions_fix(line, hints=hints) and not is_new_work(line) and not is_chore(line)
