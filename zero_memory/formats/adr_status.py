"""A decision's own status, from what its author wrote where the status belongs."""

import re
from collections.abc import Iterator

SUPERSEDED = "superseded"
# A decision that no longer holds gets one of the three words that search and context know.
_ENDED = {
    SUPERSEDED: "superseded superceded superseeded replaced ersetzt abgelöst remplacé remplacée "
    "reemplazado reemplazada sustituido substituído substituída заменено",
    "deprecated": "deprecated obsolete obsoleted outdated retired archived reverted revoked "
    "veraltet obsolète déprécié obsoleto obsoleta depreciado устарело 廃止 已废弃",
    "rejected": "rejected declined withdrawn abandoned cancelled canceled dropped abgelehnt "
    "verworfen rejeté rejetée rechazado rechazada rejeitado rejeitada отклонено 却下 已拒绝",
}
_STATUSES = {word: status for status, words in _ENDED.items() for word in words.split()}
# In the order of a decision's life.
_STAGES = (
    ("draft", "proposed", "pending"),
    ("accepted", "approved", "adopted", "decided", "agreed", "implemented", "active"),
    tuple(_STATUSES),
)
_STAGE = {word: stage for stage, words in enumerate(_STAGES) for word in words}
_LINK = re.compile(r"!?\[([^][]*)\](?:\([^()]*\)|\[[^][]*\])")
_NOISE = re.compile(r"~~.*?~~|^[-*+ ]*\[ \].*|\[[xX]\]|</?\w+[^<>]*>|:[a-z_]+:|[*_`]", re.MULTILINE)
_LEAD = re.compile(
    r"(?:[\W\d]|(?:current )?status\b|now\b|later\b|"
    r"this (?:adr|decision|record|document|proposal) (?:is|was|has been)\b)*"
)
_WORD = re.compile(r"[^\W\d]+")
# What may follow a word that is a status, and not the start of other prose.
_AS_STATUS = re.compile(r"\W*$|\W*\d|\s*(?:by|on|in|as of|since|durch|par|por)\b")
_NOBODY = re.compile(r"\W*(?:n/?a|none|nothing|no|not\b.*|null|tbd|(?:adr)?\W*[xn]{3,}.*)?\W*")
_RELATION = re.compile(r"super[sc]e|(?:amend|extend|replace|relate|see|date|builds)")
_PARTLY = re.compile(r"\W*(?:in part|part(?:ial)?ly)\b")
_LONGEST_PHRASE = 4


def read_status(said: str, successor: str = "", *, known_only: bool = False) -> str:
    """In lower case, and empty if there is none. `successor` is what "Superseded by" holds."""
    if not _NOBODY.fullmatch(successor.lower()) and not re.search(r"(?i)\bpart", successor):
        return SUPERSEDED
    text = _NOISE.sub("", said[:4000]).strip()
    choices = re.split(r"[|/]| or ", text.lower().partition("\n")[0])
    if sum(choice.strip("[]{}<> .") in _STAGE for choice in choices) > 2 - ("|" in text):
        return ""  # a template's list, from which nothing was chosen
    found, phrase = [], ""
    for number, (clause, is_own) in enumerate(_clauses(text)):
        word = _WORD.match(clause)
        rest = clause[word.end() :] if word else ""
        if not (word and is_own):
            continue
        if word[0] not in _STAGE:
            phrase = phrase or ("" if number or _RELATION.match(clause) else clause)
        elif word[0] in _STATUSES and _PARTLY.match(rest):
            phrase = phrase or f"partly {_STATUSES[word[0]]}"
        elif _is_status(rest, is_first=number == 0):
            found.append(word[0])
    # adr-tools leaves "Accepted" above the link to the record that replaces it.
    if found:
        latest = max(found, key=lambda word: _STAGE[word])
        return _STATUSES.get(latest, latest)
    phrase = re.sub(r"\W*(?:\b(?:on|since|as of) )?\d.*|\W+$", "", phrase)
    return "" if known_only or len(phrase.split()) > _LONGEST_PHRASE else phrase[:40]


def _is_status(rest: str, *, is_first: bool) -> bool:
    if (by := re.match(r"\W*by\b(.+)", rest)) and _NOBODY.fullmatch(by[1]):
        return False
    return is_first or bool(_AS_STATUS.match(rest))


def _clauses(text: str) -> Iterator[tuple[str, bool]]:
    """Each clause, and whether it can be about this record: not once another has been named."""
    # A line in lower case goes on from the one above.
    for line in re.split(r"\n(?![a-z])", text):
        start = len(line) - len(line.lstrip("-+> "))
        opening = _LINK.match(line, start)
        line = f"{opening[1]} {line[opening.end() :]}" if opening else line
        for sentence in re.split(r"[.;!]\s", _LINK.sub("link", line).lower()):
            is_own = True
            for clause in re.split(r"[,(|→]|\s[-–—+]+>?\s", sentence):
                if clause := _LEAD.sub("", " ".join(clause.split()), count=1):
                    yield clause, is_own
                    is_own &= not re.search(r"\blink\b|\badr\b|\badr\W?\d|\b0\d{2}", clause)
