"""Finds what is worth remembering in an agent's message or a user's prompt. No I/O."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from zero_memory.model import markdown
from zero_memory.model.vocabulary import PERSONAL, PROJECT

_TYPES = {
    "decision": "decision",
    "root cause": "bugfix",
    "convention": "pattern",
    "preference": "preference",
}
_BULLET = r"(?:[-*+] +|\d{1,3}[.)] +)"
_LABEL = re.compile(
    rf" {{0,6}}(?:{_BULLET}|#{{1,6}} )?[*_]{{0,2}}"
    r"(decision|root[ -]cause|convention|preference|fix)[*_]{0,2}:[*_]{0,2}(?: +(.*))?",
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
    r"(?:still |not yet |currently )?(?:unknown|unclear|pending|tbd|none|n/a|up to you)\b|<",
    re.IGNORECASE,
)
_REMEMBER = re.compile(
    r"(?:(?:and|also|ok|oh),? )?(?:please,? )?remember(?: that|:| this:) +(.+)", re.IGNORECASE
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
        sentence = _SENTENCE_END.split(text, maxsplit=1)[0].replace("**", "").rstrip(".")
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
    for sentence in (s.strip() for line in lines for s in _SENTENCE_END.split(line)):
        if (asked := _REMEMBER.fullmatch(sentence)) and _says_something(asked[1]):
            is_taste = re.search(r"\b(?:prefer|like|want|always|never)\b", asked[1])
            found.append(
                Statement.of(asked[1], "preference" if is_taste else "discovery", PERSONAL)
            )
        elif _HABIT.search(sentence) and _says_something(sentence):
            found.append(Statement.of(sentence, "preference", PERSONAL, sure=False))
    return found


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
        if (found := _LABEL.fullmatch(line))
    ]
    for (label, text), (next_label, fix) in zip(said, [*said[1:], ("", "")], strict=False):
        if label in _TYPES and _says_something(text):
            statement = Statement.of(text, _TYPES[label])
            if label == "root cause":
                fixed = f"\n\n## Fix\n\n{fix}" if next_label == "fix" and fix else ""
                statement = statement._replace(content=f"## Root cause\n\n{text}{fixed}")
            yield statement


def _learnings(lines: list[str]) -> Iterator[Statement]:
    in_list = False
    for index, line in enumerate(lines):
        if _LEARNINGS.fullmatch(line.strip()):
            in_list = True
        elif in_list and (item := _ITEM.match(line)):
            text = _paragraph(item[1], lines, index + 1)
            if len(text.split()) >= _FEWEST_WORDS_IN_A_LEARNING and not _LABEL.fullmatch(line):
                yield Statement.of(text, "discovery")
        elif line and not line.startswith(" "):
            in_list = False


def _paragraph(first: str, lines: list[str], start: int) -> str:
    """A statement runs on over wrapped lines. A label on a line of its own takes the next text."""
    parts = [first] if first else []
    for line in lines[start : start + 50]:
        if (parts and not line) or (_BREAK.match(line) and (parts or not _ITEM.match(line))):
            break
        if line:
            parts.append(re.sub(rf"^{_BULLET}", "", line.strip()))
    return " ".join(parts).strip()


def _says_something(text: str) -> bool:
    is_statement = not text.endswith("?") and not _UNDECIDED.match(text)
    return is_statement and len(text.split()) >= _FEWEST_WORDS and len(text) <= _LONGEST
