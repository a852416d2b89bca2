"""Finds what is worth remembering in a commit message. No I/O."""

import re
from collections.abc import Sequence

from zero_memory.capture.statements import Statement, from_agent
from zero_memory.fixes import commit_classifier
from zero_memory.model.vocabulary import SUBJECT_PREFIX
from zero_memory.text import markdown

_TRAILER = re.compile(
    r"(?:[A-Z][\w-]*-(?:by|to|Id|on)|Cc): "
    r"|(?:Close[sd]?|Fixe?[sd]?|Resolves?|Refs?|See|Bug):? +\S*[#/]\S+$"
    r"|This reverts commit [0-9a-f]+\.?$|\(cherry picked from|git-svn-id:|-{5,}$|🤖"
    r"|PR-URL: |#{2,3} (?:.*\bthis PR\b.*\?|Additional information)$",  # from a pull request
    re.IGNORECASE,
)
_LONGEST = 20_000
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
# A `fix:` that only rewords something is explained in the present tense.
_WHAT_HAPPENED = re.compile(
    r"\b(?:caus|result(?:s|ed|ing) in|le[a]?d(?:s|ing)? to|(?:was|were)\b"
    r"|because (?:\S+ ){1,5}\w{3,30}ed\b)|ed\b[^.]{0,150}, so\b",
    re.IGNORECASE,
)
_OPENING = 700
_FEWEST_WORDS, _ENOUGH_WORDS = 8, 20


def from_commit(message: str, files: Sequence[str] = ()) -> list[Statement]:
    subject, _, rest = message.strip().partition("\n")
    if subject.startswith((SUBJECT_PREFIX, f'Revert "{SUBJECT_PREFIX}')) or len(message) > _LONGEST:
        return []
    body = "\n".join(line for line in rest.split("\n") if not _TRAILER.match(line)).strip()
    # A merge repeats its branch's subject with the pull request's number.
    title = markdown.one_line(re.sub(r" \(#\d+\)$", "", subject), 200)
    stated = from_agent(f"{subject}\n\n{body}")
    others = [statement for statement in stated if statement.type != "bugfix"]
    if cause := next((statement for statement in stated if statement.type == "bugfix"), None):
        # The subject names the symptom, and the rest of the body is part of the story.
        story = "\n\n".join(
            p for p in body.split("\n\n") if not re.match(r"(?i)root[ -]cause:|fix:", p)
        )
        return [Statement(title, f"{story}\n\n{cause.content}".strip(), "bugfix"), *others]
    # A fix that gives no cause would add nothing to what a search finds in git's history.
    if not (_is_fix(subject) and _explains(body)):
        return others
    return [Statement(title, body, "bugfix", sure=_matters(f"{subject} {body}", files)), *others]


def _is_fix(subject: str) -> bool:
    """A revert mends what the reverted commit broke. A `fixup!` is soon squashed away."""
    if subject.lower().startswith("revert"):
        return not commit_classifier.is_chore(subject)
    return commit_classifier.reads_as_fix(subject) and not subject.startswith("fixup!")


def _matters(message: str, files: Sequence[str]) -> bool:
    """Not if it leaves the product as it was, is called harmless, or names no fault."""
    text = " ".join(message.split())
    if (files and all(map(_AROUND_THE_PRODUCT.search, files))) or _HARMLESS.search(text):
        return False
    # Conventional Commits call any small change a `fix:`, such as a reworded message.
    prefix = _TYPED_FIX.match(text)
    if not prefix:
        return True
    opening = text[prefix.end() : _OPENING]
    return commit_classifier.mentions_fix(opening) or bool(_WHAT_HAPPENED.search(opening))


def _explains(body: str) -> bool:
    """A squashed branch's list of subjects explains nothing, whatever words it has."""
    prose = " ".join(line.strip() for line in body.split("\n") if not line.startswith("* "))
    if len(prose.split()) < _ENOUGH_WORDS and _VAGUE_CAUSE.search(prose):
        return False
    return len(prose.split()) >= _FEWEST_WORDS and bool(_CAUSE.search(prose))
