"""Reads where a commit message says that it undoes a fix on purpose."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from zero_memory import git
from zero_memory.fixes.commit_classifier import issues_in
from zero_memory.git import repository
from zero_memory.model.fixes import INTENT_TRAILER, Finding
from zero_memory.text.markdown import one_line

_TRAILER = re.compile(rf"(?im)^[ \t*]*{INTENT_TRAILER}:[ \t]*\[?([\w.-]+)\]?[ \t:,-]*(.*)$")
_REVERTS = re.compile(r"(?i)\bThis reverts\s+commit\s+([0-9a-f]{7,64})\b")
_REVERT_SUBJECT = re.compile(r'(?m)^(?:\* )?Revert "(.+)"')
_TAKES_BACK = re.compile(r"(?i)\b(?:reverts?|reverting|regression (?:from|introduced))\b.*")
_FIRST_STEP = re.compile(r"\n\* ")
_OF_A_MERGE = re.compile(r"reversing\s+changes made to")
_SHORTEST_ID = 7
_LONGEST_REASON = 200


class Intent(NamedTuple):
    target: str
    """An id or a hash, the start of one, or the number of an issue or a pull request."""
    reason: str
    merge: str = ""
    """Set if it comes from the revert of a whole merge."""

    def is_about(self, *ids: str) -> bool:
        is_long_enough = len(self.target) >= _SHORTEST_ID
        return any(n == self.target or (is_long_enough and n.startswith(self.target)) for n in ids)


def undone_by(root: Path, message: str) -> list[str]:
    """The ids and hashes that a message names."""
    reverted = _REVERTS.findall(message)
    if _OF_A_MERGE.search(message):
        reverted = [commit for merge in reverted for commit in _brought_in(root, merge)]
    return [*reverted, *(target for target, _ in _TRAILER.findall(message))]


def is_revert(message: str) -> bool:
    """A squash may list a revert among its steps, and is none for that."""
    own_words = _FIRST_STEP.split(message)[0]
    return any(form.search(own_words) for form in (_REVERTS, _TRAILER, _REVERT_SUBJECT))


def intents_in(root: Path, message: str, place: str) -> list[Intent]:
    from zero_memory.redaction.redactor import Redactor

    found = [
        Intent(
            target, one_line(f"{place}: {Redactor()(why) or 'no reason given'}", _LONGEST_REASON)
        )
        for target, why in _TRAILER.findall(message)
    ]
    reason = f"{place} reverts it"
    for sentence in _TAKES_BACK.findall(message):
        found += [Intent(issue, f"{place} takes back {issue}") for issue in issues_in(sentence)]
    titled = (c for title in _REVERT_SUBJECT.findall(message) for c in _titled(root, title))
    for commit in [*_REVERTS.findall(message), *titled]:
        names = _brought_in(root, commit)
        found += [Intent(name, reason, commit if len(names) > 1 else "") for name in names]
    return found


def one_each(intents: list[Intent], lost: list[Finding]) -> list[Intent]:
    """The revert of a merge speaks for its one fix. Of several, each needs a word of its own."""
    merges = {(i.merge, fix.id) for i in intents for fix in lost if i.is_about(fix.id, fix.commit)}
    fixes = Counter(merge for merge, _ in merges if merge)
    return [each for each in intents if fixes[each.merge] <= 1]


def intents_between(root: Path, base: str, tip: str) -> list[Intent]:
    shape = ("--format=%h %B", "-z", "--no-show-signature")
    log = git.run(root, "log", *shape, f"{base}..{tip}", "--")
    entries = (entry.partition(" ") for entry in log.split("\0"))
    return [i for name, _, message in entries for i in intents_in(root, message, f"commit {name}")]


def pending_intents(root: Path) -> list[Intent]:
    """Those of a revert or a merge that is not committed yet."""
    messages = repository.pending_messages(root)
    return [found for text in messages for found in intents_in(root, text, "the commit being made")]


def _brought_in(root: Path, commit: str) -> list[str]:
    """To revert a merge is to revert these. Any other commit brings in only itself."""
    if not git.commit_named(root, f"{commit}^2"):
        return [commit]
    return git.run(root, "rev-list", f"{commit}^..{commit}", "--").split()


def _titled(root: Path, title: str) -> list[str]:
    """A pull request that reverts another names it by its title, which a merge has in its body."""
    shape = ("--format=%H %B", "-z", "--no-show-signature", "--max-count=20")
    log = git.run(root, "log", *shape, "--fixed-strings", f"--grep={title}", "HEAD", "--")
    line = re.compile(rf"(?m)^{re.escape(title)}(?: \(#\d+\))?\s*$")
    entries = (entry.partition(" ") for entry in log.split("\0"))
    return [commit for commit, _, message in entries if line.search(message)]
