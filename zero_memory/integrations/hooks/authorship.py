"""Whose words are these? Hosts put files, reports and their own notes where a message goes."""

import re
from typing import NamedTuple

from zero_memory.text.markdown import prose_lines

# A tag that opens a line, or one of those that a host also puts in the middle of one.
_OPENING = re.compile(
    r"(?:^[ \t]*<([A-Za-z][\w-]*)|<(pasted_content|system-reminder))(?:\s[^<>]{0,500})?>",
    re.MULTILINE,
)
_CLOSING = re.compile(r"</([\w-]+)(?:\s[^<>]{0,500})?>")
_PASTED = "pasted_content"
_BESIDE_TYPED_TEXT = re.compile(rf"hook_context|system-reminder|ide_\w+|{_PASTED}")
_GEMINI_FILES = "--- Content from referenced files ---"
_BULLET = re.compile(r"\s*(?:[-*+]|\d{1,3}[.)]) ")
_LIST_TO_REMEMBER = re.compile(r"\bremember(?: that| this| these)?:\s*$", re.IGNORECASE)
_TYPED_LINES, _TYPED_CHARACTERS = 3, 800


class Words(NamedTuple):
    text: str = ""
    is_sure: bool = True
    """If not, they may be someone else's, and what they state waits in the inbox."""


def subject_of(prompt: str) -> str:
    """What a prompt is about: all that the person gave, typed or pasted, without the host's."""
    return _unwrapped(prompt.partition(_GEMINI_FILES)[0], keep_pasted=True)[0]


def typed_in(prompt: str) -> Words:
    text, tags = _unwrapped(prompt.partition(_GEMINI_FILES)[0])
    is_alone = all(map(_BESIDE_TYPED_TEXT.fullmatch, tags))
    return Words(text, is_alone and _looks_typed(text))


def stated_in(message: str) -> Words:
    """An agent's plans, thoughts and retellings come in tags, and are not its statements."""
    return Words(_unwrapped(message)[0])


def _looks_typed(text: str) -> bool:
    """Most hosts do not mark a paste, so only a short prompt is beyond doubt."""
    lines, in_list = [], False
    for _, line in prose_lines(text):
        if line.strip() and line.lstrip()[0] != ">" and not (in_list and _BULLET.match(line)):
            lines.append(line)
            in_list = bool(_LIST_TO_REMEMBER.search(line))
    return len(lines) <= _TYPED_LINES and len("\n".join(lines)) <= _TYPED_CHARACTERS


def _unwrapped(text: str, *, keep_pasted: bool = False) -> tuple[str, list[str]]:
    """The text outside tagged blocks, and the names of their tags.

    A block runs to the last closing tag, because what it wraps may hold an earlier one.
    """
    ends = {closing[1]: closing.end() for closing in _CLOSING.finditer(text)}
    parts, tags, start = [], [], 0
    for opening in _OPENING.finditer(text):
        tag = opening[1] or opening[2]
        is_hosts = "-" in tag or "_" in tag
        is_closed = ends.get(tag, 0) > opening.end()
        is_kept = keep_pasted and (tag == _PASTED or not is_hosts)
        if opening.start() >= start and (is_hosts or is_closed) and not is_kept:
            parts.append(text[start : opening.start()])
            tags.append(tag)
            start = ends[tag] if is_closed else len(text)
    return "\n\n".join([*parts, text[start:]]).strip(), tags
