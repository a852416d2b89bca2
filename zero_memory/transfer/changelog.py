"""The fixes in a changelog, each with its release and date."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from textwrap import dedent, indent
from typing import NamedTuple
from unicodedata import normalize

from zero_memory.fixes import commit_classifier
from zero_memory.model.record import Fields, digest
from zero_memory.model.vocabulary import squeeze
from zero_memory.records.sources import Sourced
from zero_memory.text import dates, markdown
from zero_memory.text.encoding import without_escapes

UNRELEASED = "unreleased"
_TITLE_WIDTH = 120
_LABEL_LEVEL = 99
_NAME = re.compile(
    r"(?:change[-_ ]?log|changes|history|news|release[-_ ]?notes|releases)"
    r"(?:[-_.]v?\d[\w.]*?)?(?:\.(?:md|markdown|rst|txt|rdoc))?",
    re.IGNORECASE,
)

_BULLET = re.compile(r"(\s*)(?:[-*+•]|o(?= [A-Z])|\d{1,3}[.)])\s+(?=\S)")
_RULE = re.compile(r"([-=~^+*#\"'`_])\1{2,}")
_LABEL = re.compile(r"\s{0,3}(?:(?:\*\*|__)([^*_]{2,60})(?:\*\*|__):?|(\w[^.:]{1,50}):)\s*")
_LINK = re.compile(r"\[([^][]*)\](?:\([^()]*\)|\[[^][]*\])")
_VERSION = re.compile(r"(?<![\w.])[vV]?(\d+(?:\.(?:\d+|x))+(?:[-+.]?[a-zA-Z][\w.]*\w|[a-z]\b)?)")
_NOT_YET = re.compile(r"unreleased|upcoming|next(?: release| version)?$|(?:dev|master|main|head)$")
_BEFORE_VERSION = re.compile(
    r"(?:.*\b(?:release|version|changes (?:in|for)|new in)s?(?: \S+)?)?\W*", re.IGNORECASE
)
_MONTH = r"[^\W\d]{3,10}\.?"
_DATE = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4}|"
    rf"{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}|\d\d?(?:st|nd|rd|th|\.)?[ -]{_MONTH},?[ -]\d{{4}}"
)

_FIXES = re.compile(r"\b(?:(?:bug|hot)?fix(?:e[sd])?|bugs?|security|regressions?|corrections)\b")
_HEADED_FIX = re.compile(r"\W{0,4}(?:\w+/)?(?:bug|(?:bug|hot)?fix):(?: +\S+){3}", re.IGNORECASE)
_ALSO_OTHERS = re.compile(r"feature|improve|enhance|change|update|addition|\bnew\b|known|other")
_NEVER_FIXES = re.compile(
    r"\b(?:add(?:ed|itions)|feat(?:ures?)?|docs?|documentation|tests?|testing|ci|chores?|deps|"
    r"dependenc\w+|internal|style|refactor\w*|deprecat\w+|removed|contributors|known|thanks)\b"
)
# Who wrote an entry and where, as changesets, GitHub and conventional-changelog add it.
_CREDIT = r"(?:(?:[\w./-]*#|gh-|bpo-|pr ?)\d+|(?=[a-f]*\d)[0-9a-f]{7,40}|@[\w\[\]-]+|https?://\S+)"
_CREDITS_BEFORE = re.compile(
    rf"(?:[\s:,!()\[\]`-]*(?:(?:thanks|issue) )?{_CREDIT}(?![\w/.]))+[\s:,!()\[\]`-]*", re.I
)
_CREDITS_AFTER = re.compile(
    rf"[\s,;]*(?:\((?:[\s,;`]|closes |fixes |by |thanks |{_CREDIT})+\)|\[{_CREDIT}\]|"
    rf"by @\S+(?: in {_CREDIT})?|, closes(?: {_CREDIT})+)\.?$",
    re.IGNORECASE,
)
_ROLE = re.compile(r":([\w:]+):`[~!]?([^`<]+?)(?: <[^`]*>)?`")
_MARKUP = re.compile(r"(`[^`]*`)|\*\*|\\(?=\W)")  # which in code is no markup
_FIX_LABEL = re.compile(
    r"\W{0,3}?(?:\[(?:bug)?fix(?:ed)?\]:?|(?:bug|(?:bug)?fix(?:ed)?)(?:(?:, bug)? #\d+)*:)\s+", re.I
)


class _Entry(NamedTuple):
    text: str
    sections: tuple[str, ...]


@dataclass
class Release:
    version: str
    date: str = ""
    entries: list[_Entry] = field(default_factory=list)


def is_changelog_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def read_fixes(releases: list[Release], source: str, skipped: Counter[str]) -> list[Sourced]:
    """A fix is known by its words, so its id stays when its release gets a number."""
    fixes = []
    repeats: Counter[str] = Counter()
    seen = set()
    for release in _oldest_first(releases):
        for text, sections in release.entries:
            line = _plain(text)
            words = _without_credits(line)
            if not (words and _is_fix(words, sections)):
                skipped["not a fix"] += 1
            elif line != words and line in seen:  # the same pull request or commit
                skipped["listed under an earlier release too"] += 1
            else:
                seen.add(line)
                key = digest(squeeze(normalize("NFC", words)).encode())
                repeats[key] += 1
                key += f"-{repeats[key]}" if repeats[key] > 1 else ""
                fixes.append(_record(words, text, release, f"{source}#{key}"))
    return fixes[::-1]


def _oldest_first(releases: list[Release]) -> list[Release]:
    numbers = [
        n for r in releases if (n := [int(d[:9]) for d in re.findall(r"\d+", r.version)[:3]])
    ]
    is_rising = numbers and numbers[0] < numbers[-1] and releases[0].version != UNRELEASED
    return releases if is_rising else releases[::-1]


def _record(words: str, text: str, release: Release, source: str) -> Sourced:
    title = words[label.end() :] if (label := _FIX_LABEL.match(words)) else words
    sentence = re.match(r"(.{20,}?)(?<!\be\.g)(?<!\bi\.e)\.\s+(?=[A-Z`(])", title)
    title = markdown.one_line(sentence[1] if sentence else title, _TITLE_WIDTH).rstrip(".:")
    if release.version == UNRELEASED:
        when = "Fixed, but not released yet."
    elif release.version and release.date:
        when = f"Fixed in {release.version}, on {release.date}."
    else:
        when = f"Fixed in {release.version}." if release.version else f"Fixed on {release.date}."
    fields: Fields = {
        "title": title or words,
        "type": "bugfix",
        "tags": ["changelog"],
        "resolved": release.date,
        "source": source,
        "release": release.version,
    }
    if release.date:
        fields["created"] = fields["updated"] = release.date
    return Sourced(fields, f"{when}\n\n{text}", unique_source=True)


def _is_fix(words: str, sections: tuple[str, ...]) -> bool:
    """The nearest heading that names a kind of change decides, and else the entry's own words."""
    for name in reversed(sections):
        if _NEVER_FIXES.search(name) and not (_FIXES.search(name) and _ALSO_OTHERS.search(name)):
            return False
        if _FIXES.search(name) and not _ALSO_OTHERS.search(name):
            return True
    # Changesets has no heading for fixes, but most patches are. Elsewhere a single hint, such
    # as "no longer", would make a fix of every change in behaviour.
    hints = 1 if "patch changes" in sections else 2
    return bool(_FIX_LABEL.match(words)) or commit_classifier.reads_as_fix(words, hints=hints)


def _plain(text: str) -> str:
    """An entry's first paragraph on one line, without markup."""
    line = markdown.one_line(re.split(r"\n\s*(?:\n|[-*+] )", text[:2000], maxsplit=1)[0])
    line = _ROLE.sub(lambda role: f"(#{role[2]})" if role[2].isdigit() else f"`{role[2]}`", line)
    line = re.sub(r"`([^`<]+) <http[^`]*>`__?", r"\1", _LINK.sub(r"\1", line))
    return _MARKUP.sub(lambda found: found[1] or "", line.replace("``", "`"))


def _without_credits(line: str) -> str:
    if credits := _CREDITS_BEFORE.match(line):
        line = line[credits.end() :]
    while credits := _CREDITS_AFTER.search(line, max(0, len(line) - 300)):
        line = line[: credits.start()]
    return line.strip()


def read_releases(text: str) -> list[Release]:
    """In the file's order. Empty if it is no changelog."""
    releases: list[Release] = []
    sections: dict[int, str] = {}
    levels: set[int] = set()
    paragraphs = []
    for level, block in _with_headed_fixes(_blocks(without_escapes(text).replace("\0", ""))):
        line = _plain(block) if level or len(block) < 200 else ""
        is_heading = 0 < level < _LABEL_LEVEL
        # A line of prose that starts with a number is no release where releases have headings.
        may_be_release = is_heading or not (levels - {0} or _BULLET.match(block))
        if may_be_release and (
            release := _release(line, is_heading, level in levels or not levels)
        ):
            releases.append(release)
            levels.add(level if is_heading else 0)
            sections = {}
        elif level:
            sections = {n: name for n, name in sections.items() if n < level}
            sections[level] = line.lower().strip(": ")
        elif releases and _BULLET.match(block):
            releases[-1].entries += _entries(block, tuple(sections.values()))
        elif releases and not releases[-1].entries and _dates(line, releases[-1]):
            continue
        elif releases and block[0] == " " and any(map(_FIXES.search, sections.values())):
            # GNU's NEWS files have a paragraph for each entry.
            releases[-1].entries.append(_Entry(dedent(block), tuple(sections.values())))
        elif releases:
            paragraphs.append((releases[-1], _Entry(block, tuple(sections.values()))))
    # Beside lists, a paragraph is an introduction. Without any, it is the entry.
    if not any(release.entries for release in releases):
        for release, entry in paragraphs:
            release.entries += [entry] if _is_fix(_plain(entry.text), entry.sections) else []
    return releases


def _with_headed_fixes(blocks: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """A section such as "Bug: the cart is empty" is one entry, and its lists are the details."""
    fix: list[str] = []
    fix_level = 0
    for level, block in chain(blocks, [(1, "")]):
        if fix and not 0 < level <= fix_level:
            fix.append(indent(block, "  "))
            continue
        if fix:
            yield from ((fix_level, "Fixed"), (0, "\n\n".join(fix)))
        is_fix = 0 < level < _LABEL_LEVEL and _HEADED_FIX.match(block)
        fix, fix_level = [f"- {block}"] if is_fix else [], level
        if block and not is_fix:
            yield level, block


def _release(line: str, is_heading: bool, is_in_line: bool) -> Release | None:
    """`is_in_line` with the headings of other releases, it may start with a project's name."""
    date = _DATE.search(line)
    rest = line.replace(date[0], " ") if date else line
    day = _day(date[0]) if date else ""
    if version := _VERSION.search(rest):
        before, after = rest[: version.start()], rest[version.end() :]
        is_named = len(before.split()) <= 2 and (day or (is_heading and is_in_line))
        is_short = is_heading or len(after.split()) <= (6 if day else 1)
        if is_short and (is_named or _BEFORE_VERSION.fullmatch(before)):
            is_out = "unreleased" not in after.lower()
            return Release(version[1] if is_out else UNRELEASED, day if is_out else "")
    elif _NOT_YET.match(rest.lower().strip("[]():_ ")) and len(rest.split()) <= 3:
        return Release(UNRELEASED) if is_in_line or "unreleased" in rest.lower() else None
    elif number := re.fullmatch(r"(?i)\W*(?:v|version |release )(\d+)\W*", rest):
        return Release(number[1], day)
    elif day and is_heading and is_in_line:
        return Release("", day)
    return None


def _dates(line: str, release: Release) -> bool:
    """Take the date from a line such as "Released 2026-01-05" under the release's heading."""
    if line.lower().strip("*_(). ") == UNRELEASED:
        release.version = UNRELEASED
        return True
    date = _DATE.search(line)
    if (
        release.date
        or not date
        or not re.fullmatch(r"(?i)\W*(?:(?:release|date).*)?", line[: date.start()])
    ):
        return False
    release.date = _day(date[0])
    return True


def _day(text: str) -> str:
    with suppress(ValueError):  # a fix is worth more than a doubtful date
        return dates.tidy(text)
    return ""


def _entries(block: str, sections: tuple[str, ...]) -> Iterator[_Entry]:
    """A list item, or the items under it if it only names their kind or their part of the code."""
    first, *rest = block.split("\n")
    first = _BULLET.sub("", first, count=1)
    body = dedent("\n".join(rest))
    name = _plain(first).lower()
    is_group = len(name.split()) <= 3 and not re.search(r"\d", name)
    if _BULLET.match(body.lstrip("\n")) and is_group and len(sections) < 8:
        for level, item in _blocks(body):
            if not level and _BULLET.match(item):
                yield from _entries(item, (*sections, name.strip(": ")))
    else:
        yield _Entry(f"{first}\n{body}".strip(), sections)


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """Each heading with its level, and at level 0 each list item and paragraph."""
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text).expandtabs(4)
    lines = [line.rstrip() for line in text.split("\n")]
    # A long row of tildes underlines a heading, and opens no code fence.
    prose = {index for index, _ in markdown.prose_lines(re.sub(r"(?m)^~{4,}", "", text))}
    headings = _Headings(is_outline=bool(re.search(r"(?m)^\*\* \w", text)))
    block: list[str] = []
    item_depth = None  # of the list item that is open
    for index, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        depth = len(line) - len(line.lstrip())
        if index not in prose or (item_depth is not None and (depth > item_depth + 1 or not line)):
            block += [line] if block else []
            continue
        follows_text = bool(block and block[-1])
        level, line = headings.read(line, below, follows_text)
        is_item = not level and _BULLET.match(line)
        if level or is_item or not (follows_text and line) or _is_version(line):
            if block:
                yield 0, "\n".join(block).rstrip()
            block, item_depth = [], depth if is_item else None
        if level:
            yield level, line.strip()
        elif line:
            block.append(line)
    if block:
        yield 0, "\n".join(block).rstrip()


class _Headings:
    """Those of markdown, reStructuredText and GNU's outlines, and labels such as **Fixes**."""

    def __init__(self, *, is_outline: bool) -> None:
        self._marked = re.compile(r"(#{1,6}|={1,6}" + r"|\*{1,3}" * is_outline + r")\s+(\S.*)")
        self._underlines: list[str] = []

    def read(self, line: str, below: str, follows_text: bool) -> tuple[int, str]:
        """The line's level, or 0, and its text."""
        if marked := self._marked.match(line):
            return len(marked[1]), marked[2]
        if _RULE.fullmatch(line):
            return 0, ""
        if line and _RULE.fullmatch(below) and not _BULLET.match(line):
            self._underlines += [] if below[0] in self._underlines else [below[0]]
            return self._underlines.index(below[0]) + 1, line
        if not follows_text and (label := _LABEL.fullmatch(line)):
            return _LABEL_LEVEL, label[1] or label[2]
        return 0, line


def _is_version(line: str) -> bool:
    return bool(_VERSION.match(line)) and len(line.split()) <= 4
