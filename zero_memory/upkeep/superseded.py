"""Finds the ADRs that are still accepted although a later one says that it supersedes them. No I/O.

Whoever writes the new ADR often forgets the status of the old one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from zero_memory.model.record import Record
from zero_memory.model.review import Suggestion
from zero_memory.text.markdown import one_line

_TITLE_LENGTH = 200
_ADR_SOURCE = re.compile(r"(?i)adr:(.*/)?(?:adr[-_]?)?(\d{1,8})[-_][^/]*")
_SUPERSEDES = re.compile(
    r"(?i)(?:^|\b(?:this|it)(?: adr| decision| record)? )[*_ -]{0,6}super[sc]edes[*_: ]{1,6}"
    r"(?:\[[^\]]{0,200}\]\((?:\./)?(?:adr[-_]?)?|\[?(?:adr[-_ ]?#?)?)(\d{1,8})\b"
)
_IN_PART = re.compile(
    r"(?i)\b(?:part\w*|only|sections?|aspects?|portions?|regard\w*|where|for)\b|'s\b"
)
_LINK = re.compile(r"\[.{0,300}?\)")


def superseded_adrs(records: Sequence[Record]) -> list[Suggestion]:
    """Each is offered once, with the first ADR that superseded it."""
    numbered = defaultdict(list)
    for record in records:
        # With its folder, since each service may have its own 0001.
        if source := _ADR_SOURCE.fullmatch(record.text("source")):
            numbered[source[1] or "", int(source[2])].append(record)
    found = {}
    for folder, number in sorted(numbered, reverse=True):
        new = numbered[folder, number][0]
        for old_number in _wholly_superseded_by(new):
            olds = numbered.get((folder, old_number), [])
            if old_number < number and len(olds) == 1:
                evidence = f"ADR {number} says that it supersedes ADR {old_number}."
                found[olds[0].identity] = _replacement(new, olds[0], evidence)
    return list(found.values())


def _wholly_superseded_by(adr: Record) -> Iterator[int]:
    for line in adr.content.split("\n"):
        said = _SUPERSEDES.search(line)
        if said and not _IN_PART.search(_LINK.sub("", line)):
            yield int(said[1])


def _replacement(new: Record, old: Record, evidence: str) -> Suggestion:
    why = f"Replaced by: {one_line(new.title, _TITLE_LENGTH)}"
    retire = ("retire", old.short_id, "--why", why, "--by", new.short_id)
    return Suggestion((new, old), evidence, retire)
