"""Finds what is worth remembering in a commit message. No I/O."""

import re

from zero_memory.capture.statements import Statement, from_agent
from zero_memory.model import markdown
from zero_memory.store.commit import SUBJECT_PREFIX

_AREA = r"(?:\[[^\]]{1,40}\]:? ?|[\w./,()!*-]{1,40}(?: [\w./-]{1,20})?: |[A-Z]+-\d+\.? ){0,2}"
_FIX = re.compile(
    _AREA + r"(?:(?:bug|hot)?fix(?:e[sd]|ing)?|revert|prevent|avoid|correct|repair)\b",
    re.IGNORECASE,
)
_CHORE = re.compile(
    r"\b(?:typos?|spelling|grammar|wording|whitespace|indent\w*|lint\w*|style|clippy|flake8|rustfmt"
    r"|warnings?|comments?|docs?|docstrings?|documentation|readme|changelog|links?"
    r"|man ?page|bump|wip)\b|^fixup!|^(?:ci|gha|tests?|examples)\b"
    r"|\b(?:ruff|mypy|pyright)\b|^fix(?:ed)? tests?\b|tidy|\b(?:bugs|issues|stuff|things)$",
    re.IGNORECASE,
)
_CAUSE = re.compile(
    r"\b(?:because|(?<!n't )(?<!not )caus(?:e[sd]|ing)|due to|result(?:s|ed|ing)? in"
    r"|le[a]?d(?:s|ing)? to"
    r"|the (?:\w+ )?(?:problem|issue|bug|reason|culprit) (?:here )?(?:is|was)|turn(?:s|ed) out"
    r"|otherwise|previously|as a result|(?:which|this|that) (?:meant|made|broke|breaks|left))\b",
    re.IGNORECASE,
)
_TRAILER = re.compile(
    r"(?:[A-Z][\w-]*-(?:by|to|Id|on)|Cc): "
    r"|(?:Close[sd]?|Fixe?[sd]?|Resolves?|Refs?|See|Bug):? +\S*[#/]\S+$"
    r"|This reverts commit [0-9a-f]+\.?$|\(cherry picked from|git-svn-id:|-{5,}$|🤖",
    re.IGNORECASE,
)
_VAGUE_CAUSE = re.compile(r"(?:due to|caus\w+|because of) (?:issues|problems|conflicts|breakage)")
_FEWEST_WORDS, _ENOUGH_WORDS = 8, 20
_LONGEST = 20_000


def from_commit(message: str) -> list[Statement]:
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
        told = "\n\n".join(
            p for p in body.split("\n\n") if not re.match(r"(?i)root[ -]cause:|fix:", p)
        )
        return [Statement(title, f"{told}\n\n{cause.content}".strip(), "bugfix"), *others]
    if not _FIX.match(subject):
        return others
    if _explains(body) and not _CHORE.search(subject):
        return [Statement(title, body, "bugfix"), *others]
    is_bare_word = len(re.sub(_AREA, "", subject, count=1).split()) < 3
    return others or (
        []
        if is_bare_word or _CHORE.search(subject)
        else [Statement(title, body, "bugfix", sure=False)]
    )


def _explains(body: str) -> bool:
    """A squashed branch's list of subjects explains nothing, whatever words it has."""
    prose = " ".join(line for line in body.split("\n") if not line.startswith("* "))
    if len(prose.split()) < _ENOUGH_WORDS and _VAGUE_CAUSE.search(prose):
        return False
    return len(prose.split()) >= _FEWEST_WORDS and bool(_CAUSE.search(prose))
