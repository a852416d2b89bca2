"""Finds what is worth remembering in an agent's message or a user's prompt. No I/O."""

import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile
from typing import NamedTuple

from zero_memory.model.vocabulary import PERSONAL, PROJECT
from zero_memory.text import markdown

_TYPES = {
    "decision": "decision",
    "root cause": "bugfix",
    "convention": "pattern",
    "preference": "preference",
}
_BULLET = r"(?:[-*+] +|\d{1,3}[.)] +)"
_LABEL = re.compile(
    rf" {{0,6}}(?:{_BULLET}|#{{1,6}} )?[*_]{{0,2}}"
    r"(decision|root[ -]cause|convention|preference|fix)[*_]{0,2}(?::[*_]{0,2}(?: +(.*))?)?",
    re.IGNORECASE,
)
_BREAK = re.compile(
    rf"\s*(?:{_BULLET}|#|>|[*_]{{0,2}}[A-Z][\w -]{{1,20}}[*_]{{0,2}}:[*_]{{0,2}}(?: |$))"
)
_LEARNINGS = re.compile(
    r"(?:#{1,6} )?[*_]{0,2}(?:(?:key )?learnings?|aprendizajes(?: clave)?)[*_:]{0,3}", re.IGNORECASE
)
_ITEM = re.compile(rf" ?{_BULLET}(.+)")
_UNDECIDED = re.compile(
    r"(?:still |currently )?(?:unknown|unclear|pending|tbd|none|n/a|up to you|not (?:yet|sure)"
    r"|(?:needed|required) from you|yours to make"
    r"|(?:same as|as|see) (?:above|before|below))\b|<"
    r"|.*\btests? (?:now )?pass(?:es|ing)?(?: now)?\.?$",
    re.IGNORECASE,
)
# Not "do you remember that", "I can't remember that" or "remember that bug we had".
_REMEMBER = re.compile(
    r"(?:^|[,;] |\b(?:and|also|please|can you|could you) )remember(?: that:?|:| this:) +"
    r"(?!(?:bug|issue|error|problem|time|thing|one) (?:we|i|you|where|when|from|with|in)\b)(.+)",
    re.IGNORECASE,
)
_REMEMBER_LIST = re.compile(r".*\bremember(?: that| this| these)?:", re.IGNORECASE)
_OPENING_REQUEST = re.compile(
    r"(?:(?:and|also|please|can you|could you),? )*remember\b", re.IGNORECASE
)
_REASON = re.compile(
    r"[*_ -]{0,6}(?:reason|why|rationale|because|rejected|instead of)\b", re.IGNORECASE
)
_HABIT = re.compile(
    r"\b(?:from now on|going forward|in (?:the )?future,|i (?:always |would |'d )?prefer"
    r"|we (?:always|never))",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) +")
_TITLE_WIDTH = 100
_LONGEST = 4000
_FEWEST_WORDS = 2
_FEWEST_WORDS_IN_A_LEARNING = 4


class Statement(NamedTuple):
    title: str
    content: str
    type: str
    scope: str = PROJECT
    sure: bool = True
    """If not, it waits in the inbox."""

    @classmethod
    def of(cls, text: str, type: str, scope: str = PROJECT, *, sure: bool = True) -> "Statement":
        sentence = (
            _SENTENCE_END.split(text.partition("\n")[0], maxsplit=1)[0]
            .replace("**", "")
            .rstrip(".:")
        )
        title = markdown.one_line(sentence, _TITLE_WIDTH)
        # Only a plain word is capitalised: an identifier must keep its spelling.
        title = title[0].upper() + title[1:] if re.match(r"[a-z]+ ", title) else title
        return cls(title or text, text, type, scope, sure)


def from_agent(message: str) -> list[Statement]:
    lines = _own_lines(message)
    return [*_labelled(lines), *_learnings(lines)]


def from_user(prompt: str) -> list[Statement]:
    lines = _own_lines(prompt)
    # A prompt often holds pasted text, so its labels are not taken at their word.
    found = [statement._replace(sure=False) for statement in _labelled(lines)]
    # For the same reason, only the requests with which it opens are.
    opens = is_opening = bool(_OPENING_REQUEST.match(prompt.lstrip()))
    for sentence in (s.strip() for line in lines for s in _SENTENCE_END.split(line) if s):
        is_opening = is_opening and bool(_OPENING_REQUEST.match(sentence))
        asked = _REMEMBER.search(sentence)
        if asked and _says_something(asked[1].rstrip("?")):
            sure = is_opening and not sentence.endswith("?")
            found.append(_remembered(asked[1].rstrip("?"), sure=sure))
        elif _HABIT.search(sentence) and _says_something(sentence):
            found.append(Statement.of(sentence, "preference", PERSONAL, sure=False))
    first_list = [*_items_under(_REMEMBER_LIST, _first_block(lines))] if opens else []
    items = _items_under(_REMEMBER_LIST, lines)
    return found + [_remembered(item, sure=item in first_list) for item in items]


def _first_block(lines: list[str]) -> list[str]:
    """The first line, if it is one sentence, and the list under it."""
    first, *rest = dropwhile(lambda line: not line, lines)
    listed = takewhile(lambda line: not line or line[0] == " " or _ITEM.match(line), rest)
    return [] if _SENTENCE_END.search(first) else [first, *listed]


def _remembered(text: str, *, sure: bool) -> Statement:
    is_taste = re.search(r"\b(?:prefer|like|want|always|never)\b", text)
    return Statement.of(text, "preference" if is_taste else "discovery", PERSONAL, sure=sure)


def _own_lines(text: str) -> list[str]:
    """Code and quotations are not the writer's own statements."""
    lines, last = [], -1
    for index, line in markdown.prose_lines(text):
        lines += [""] * (index > last + 1) + [
            "" if line.lstrip().startswith(">") else line.rstrip()
        ]
        last = index
    return lines


def _labelled(lines: list[str]) -> Iterator[Statement]:
    said = [
        (found[1].lower().replace("-", " "), _paragraph(found[2] or "", lines, index + 1))
        for index, line in enumerate(lines)
        if (found := _LABEL.fullmatch(line)) and (":" in line or line.startswith("#"))
    ]
    for (label, text), (next_label, fix) in zip(said, [*said[1:], ("", "")], strict=False):
        if label in _TYPES and _says_something(text):
            statement = Statement.of(text, _TYPES[label])
            if label == "root cause":
                fixed = f"\n\n## Fix\n\n{fix}" if next_label == "fix" and fix else ""
                statement = statement._replace(content=f"## Root cause\n\n{text}{fixed}")
            yield statement


def _learnings(lines: list[str]) -> Iterator[Statement]:
    for item in _items_under(_LEARNINGS, lines):
        if len(item.split()) >= _FEWEST_WORDS_IN_A_LEARNING:
            yield Statement.of(item, "discovery")


def _items_under(heading: re.Pattern[str], lines: list[str]) -> Iterator[str]:
    in_list = False
    for index, line in enumerate(lines):
        if heading.fullmatch(line.strip()):
            in_list = True
        elif in_list and (item := _ITEM.match(line)):
            text = _paragraph(item[1], lines, index + 1)
            if _says_something(text) and not _LABEL.fullmatch(line):
                yield text
        elif line and not line.startswith(" "):
            in_list = False


def _paragraph(first: str, lines: list[str], start: int) -> str:
    """A statement runs on over wrapped lines, its own list and its reason."""
    text, is_item = first, bool(re.match(rf" *{_BULLET}", lines[start - 1]))
    for line in lines[start : start + 50]:
        if _LABEL.fullmatch(line) or (not line and text and not text.endswith(":")):
            break
        is_own_list = re.match(rf" {{2,}}{_BULLET}", line) or (not is_item and _ITEM.match(line))
        if is_own_list or _REASON.match(line):
            text += f"\n{line.strip()}" if text else re.sub(_BULLET, "", line.strip(), count=1)
        elif _BREAK.match(line) and (text or line.lstrip()[0] in "#>"):
            break
        elif line:
            text += f" {line.strip()}"
    return text.strip()


def _says_something(text: str) -> bool:
    is_statement = not text.endswith("?") and not _UNDECIDED.match(text)
    return is_statement and len(text.split()) >= _FEWEST_WORDS and len(text) <= _LONGEST
