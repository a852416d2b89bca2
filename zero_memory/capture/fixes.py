"""Judges by its wording whether a commit is a fix that is worth remembering. No I/O."""

import re
from collections.abc import Sequence
from enum import Enum, auto

_AREA = r"(?:\[[^\]]{1,40}\]:? ?|[\w./,()!*-]{1,40}(?: [\w./-]{1,20})?: |[A-Z]+-\d+\.? ){0,2}"
_FIX = re.compile(
    _AREA + r"(?:(?:bug|hot)?fix(?:e[sd]|ing)?|revert|prevent|avoid|correct|repair)\b",
    re.IGNORECASE,
)
_CHORE = re.compile(
    r"\b(?:typos?|spelling|grammar|wording|lint\w*|clippy|flake8|rustfmt"
    r"|warnings?|docs?|docstrings?|documentation|readme|changelog"
    r"|man ?page|bump|wip)\b|^fixup!|^(?:ci|gha|tests?|examples)\b"
    r"|\b(?:ruff|mypy|pyright)\b|^fix(?:ed)? tests?\b|tidy|\b(?:bugs|issues|stuff|things)$",
    re.IGNORECASE,
)
# These may be the product's own links or comments, if the body has a cause to tell.
_LIKELY_CHORE = re.compile(r"\b(?:whitespace|indent\w*|style|comments?|links?)\b", re.IGNORECASE)
_AROUND_THE_PRODUCT = re.compile(r"(?:^|/)(?:tests?|testing|__tests__|docs?|\.github|\.circleci)/")
_CAUSE = re.compile(
    r"\b(?:because|(?<!n't )(?<!not )caus(?:e[sd]|ing)|due to|result(?:s|ed|ing)? in"
    r"|le[a]?d(?:s|ing)? to"
    r"|the (?:\w+ )?(?:problem|issue|bug|reason|culprit) (?:here )?(?:is|was)|turn(?:s|ed) out"
    r"|otherwise|previously|as a result|(?:which|this|that) (?:meant|made|broke|breaks|left)"
    r"|prior to this|before this (?:patch|change|commit|fix)"
    r"|(?:was|were)(?: not| never|n't) \w+ed|(?:was|were) missing|did(?: not|n't)|forgot to"
    r"|incorrectly|wrongly|accidentally|mistakenly|erroneously"
    r"|(?:was|were|had|\w{3,30}ed)\b[^.]{0,150}, so(?! that))\b",
    re.IGNORECASE,
)
_VAGUE_CAUSE = re.compile(
    r"(?:due to|caus\w+|because of) (?:\S+ )?"
    r"(?:issues|problems|conflicts|breakage|changes|reports)|did(?: not|n't) (?:work|help)",
    re.IGNORECASE,
)
_HARMLESS = re.compile(
    r"\b(?:(?:just|only|like) an? clean-?up|this cleans up|dead code|cosmetic|harmless|unimportant"
    r"|no (?:functional|behaviou?r\w*) changes?|makes? (?:any|no) difference|never happen\w*)\b",
    re.IGNORECASE,
)
_TYPED_FIX = re.compile(r"fix(?:\(.{1,40}?\))?!?:")
_FAULT = re.compile(
    r"\b(?:bug|crash|fail|panic|wrong|incorrect|br[oe]a?k|regress|hang|leak|race|deadlock|invalid"
    r"|miss|los[et]|stale|twice|double|duplicat|corrupt|overflow|throw|exception|time[d ]*out|caus"
    r"|result(?:s|ed|ing) in|le[a]?d(?:s|ing)? to|accidental|never|slow|infinite|undefined"
    r"|(?:was|were)\b|because (?:\S+ ){1,5}\w{3,30}ed\b)|ed\b[^.]{0,150}, so\b",
    re.IGNORECASE,
)
_OPENING = 700
_FEWEST_WORDS, _ENOUGH_WORDS = 8, 20


class Worth(Enum):
    NOTHING = auto()
    UNEXPLAINED = auto()
    MINOR = auto()
    KEEPING = auto()


def worth_of_fix(subject: str, body: str, files: Sequence[str]) -> Worth:
    if not _FIX.match(subject) or _CHORE.search(subject):
        return Worth.NOTHING
    if _explains(body):
        return Worth.KEEPING if _matters(f"{subject} {body}", files) else Worth.MINOR
    is_bare_word = len(re.sub(_AREA, "", subject, count=1).split()) < 3
    return Worth.NOTHING if is_bare_word or _LIKELY_CHORE.search(subject) else Worth.UNEXPLAINED


def _matters(message: str, files: Sequence[str]) -> bool:
    """Not if it leaves the product as it was, is called harmless, or tells of no fault."""
    text = " ".join(message.split())
    if (files and all(map(_AROUND_THE_PRODUCT.search, files))) or _HARMLESS.search(text):
        return False
    # Conventional Commits call any small change a `fix:`, such as a reworded message.
    return not _TYPED_FIX.match(text) or bool(_FAULT.search(text[:_OPENING]))


def _explains(body: str) -> bool:
    """A squashed branch's list of subjects explains nothing, whatever words it has."""
    prose = " ".join(line.strip() for line in body.split("\n") if not line.startswith("* "))
    if len(prose.split()) < _ENOUGH_WORDS and _VAGUE_CAUSE.search(prose):
        return False
    return len(prose.split()) >= _FEWEST_WORDS and bool(_CAUSE.search(prose))
