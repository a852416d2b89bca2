"""Reads where a commit message says that it undoes a fix on purpose."""

import re
from pathlib import Path
from typing import NamedTuple

from zero_memory import git
from zero_memory.git import repository
from zero_memory.model.fixes import INTENT_TRAILER
from zero_memory.text.markdown import one_line

_TRAILER = re.compile(rf"(?im)^[ \t*]*{INTENT_TRAILER}:[ \t]*\[?([\w.-]+)\]?[ \t:,-]*(.*)$")
_REVERTS = re.compile(r"(?i)\bThis reverts\s+commit\s+([0-9a-f]{7,64})\b")
_REVERT_SUBJECT = re.compile(r'(?m)^(?:\* )?Revert "(.+)"')
_OF_A_MERGE = re.compile(r"reversing\s+changes made to")
_SHORTEST_ID = 7
_LONGEST_REASON = 200


class Intent(NamedTuple):
    target: str
    """An id or a hash, or the start of one."""
    reason: str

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
    return any(form.search(message) for form in (_REVERTS, _TRAILER, _REVERT_SUBJECT))


def intents_in(root: Path, message: str, place: str) -> list[Intent]:
    from zero_memory.redaction.redactor import Redactor

    found = [
        Intent(
            target, one_line(f"{place}: {Redactor()(why) or 'no reason given'}", _LONGEST_REASON)
        )
        for target, why in _TRAILER.findall(message)
    ]
    reason = f"{place} reverts it"
    titled = (c for title in _REVERT_SUBJECT.findall(message) for c in _titled(root, title))
    for commit in [*_REVERTS.findall(message), *titled]:
        found += [Intent(name, reason) for name in _brought_in(root, commit)]
    return found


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
