"""Architecture decision records: which files are ones, and each one's title, status and date."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from zero_memory.formats.adr_status import read_status
from zero_memory.formats.document import Document
from zero_memory.model.record import Fields
from zero_memory.model.vocabulary import squeeze, topic_key
from zero_memory.text import dates, markdown

FRONT_PAGES = ("readme", "index")
_FOLDER = re.compile(r"(?:.*[-_ ])?(?:adrs?|decisions|decision[-_ ]?(?:record|log)s?)", re.I)
# These are left out of a topic, and so of an id: the set must not change.
_USUAL_FOLDERS = {"adr", "adrs", "decisions", "decision-records", "architecture-decisions"} | {
    "doc",
    "docs",
    "architecture",
}
_ADR_NUMBER = r"(?:[a-z]{1,12}[-_])?adr[-_ ]?(?:[a-z]{1,12}[-_])?#?\d{1,8}"
_NUMBERED_NAME = re.compile(rf"(?:{_ADR_NUMBER}(?:[-_. ].*)?|\d{{1,8}}[-_].+)\.md", re.I)
# 0000-short-template.md is a template, and 0005-use-the-rails-template.md is a decision.
_TEMPLATE = re.compile(r"(?:[^1-9]*|\D*\d[\d_-]*(?:[a-z]+[-_ ])?)template\.md", re.I)
_TITLE_NUMBER = re.compile(
    rf"^(?:\W{{0,4}}?\[?{_ADR_NUMBER}\]?[.:]?|"
    r"(?:adr|architectur\w+ decision records?)(?: ?\(adr\))?"
    r"(?: #?\d+)?(?::| [-–—]|$)|\d+[.:](?!\d)|0\d+\b|\d+(?= [-–—] ))\s*(?:[-–—:|]\s*)?",
    re.IGNORECASE,
)
_SECTION = re.compile(
    r"(?:status|statut|estado|date|title|context\w*|kontext|background|summary|overview|abstract|"
    r"introduction|problem|motivation|decisi[oó]n|décision|decisão|entscheidung|consequences|"
    r"issue|what|why|goals?|(?:considered )?(?:options|alternatives)|(?:table of )?contents|"
    r"metadata|контекст|решение|статус|背景|状态|ステータス)"
    r"(?: (?:and|&) .*| (?:statement|outcome|drivers|considered))?(?::.*)?",
    re.IGNORECASE,
)
_FACTS_SECTION = re.compile(r"status|date|title|meta|info|header|detail|author|decider|adr", re.I)
_NAMES = {
    **dict.fromkeys(
        ("status", "state", "decisionstatus", "adrstatus", "currentstatus", "statut", "état"),
        "status",
    ),
    **dict.fromkeys(("estado", "stato", "статус", "ステータス", "状态", "狀態", "상태"), "status"),
    **dict.fromkeys(("date", "decisiondate", "datum", "fecha", "data", "дата", "日付"), "date"),
    **dict.fromkeys(("title", "titel", "titre", "título"), "title"),
    **dict.fromkeys(("supersededby", "supercededby", "replacedby"), "successor"),
}
_LABEL = re.compile(r"[\W_]{0,8}(\w[\w -]{0,20}?)[*_` ]{0,4}[:：][*_`]{0,3}\s*(.*)")
_BOLD_LABEL = re.compile(r"[-* ]{0,4}(?:\*\*|__)(\w[\w ]{0,20})(?:\*\*|__)[ -]*(.*)")
_BADGE = re.compile(r"shields\.io/badge/status-([a-z]+)", re.IGNORECASE)
_TABLE_RULE = re.compile(r"[ |:]*-[ |:-]*")
_DAY = re.compile(r"\d{4}-\d\d?-\d\d?(?![\d:T])")


class _Part(NamedTuple):
    """A heading and the prose under it. The first part of a text has no heading."""

    level: int
    heading: str
    lines: list[str]
    source: str = ""
    """The heading as it was written."""


def is_adr_name(name: str) -> bool:
    return bool(_NUMBERED_NAME.fullmatch(name)) and not _TEMPLATE.fullmatch(name)


def own_name(path: str) -> str:
    """A file's name. A decision with a numbered folder of its own goes by the folder's."""
    file = PurePosixPath(path)
    folder = f"{file.parent.name}.md"
    return folder if file.stem.lower() in FRONT_PAGES and is_adr_name(folder) else file.name


def is_adr_folder(name: str) -> bool:
    return bool(_FOLDER.fullmatch(name))


def is_adr_path(path: str, named_folder: str = "") -> bool:
    """`named_folder` is what the repository's `.adr-dir` says."""
    file = PurePosixPath(path)
    return is_adr_name(own_name(path)) and (
        any(map(is_adr_folder, file.parts[:-1]))
        or file.parent == PurePosixPath(named_folder or "/")
    )


def has_adr_sections(text: str) -> bool:
    names = {squeeze(part.heading) for part in _parts(text)}
    return bool(names & {"status", "decisionoutcome", "consequences"}) or (
        names >= {"context", "decision"}
    )


def read_adr(data: bytes, path: str, parsed: Document | None = None) -> tuple[Fields, str]:
    """A decision's keys and text. Its path gives its topic. Raises UnreadableError."""
    document = parsed or Document.parse(data)
    text, file = document.content.strip(), PurePosixPath(path)
    parts = _parts(text)
    in_header = dict(_header_facts(document.header.fields))
    facts = dict(reversed(list(_facts(parts)))) | in_header
    stem = PurePosixPath(own_name(path)).stem
    heading = _title_heading(parts, stem)
    if heading and text.startswith(heading.source):
        text = text.removeprefix(heading.source).strip()
    titles = (in_header.get("title"), heading and heading.heading, facts.get("title"))
    # Each service in a repository may have its own 0001.
    area = "".join(f"{part}/" for part in file.parts[:-1] if part.lower() not in _USUAL_FOLDERS)
    fields = {
        "title": next(filter(None, map(_bare_title, titles)), "") or _title_of_name(stem),
        "type": "decision",
        "topic_key": topic_key(f"adr/{area}{file.stem}"),
        "tags": ["adr"],
        "source": f"adr:{area}{file.name}",
        "status": read_status(facts.get("status", ""), facts.get("successor", "")),
    }
    said = facts.get("date", "").partition("\n")[0].strip("*_` ")
    with suppress(ValueError):
        fields["created"] = fields["updated"] = dates.tidy(
            day[0] if (day := _DAY.match(said)) and ":" not in said else said
        )
    return fields, text


def _parts(text: str) -> list[_Part]:
    """Without code and comments, where an example may name any status."""
    prose = dict(markdown.prose_lines(re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text)))
    parts = [_Part(0, "", [])]
    underline = -1
    for index, line in prose.items():
        below = prose.get(index + 1, "")
        starts_block = not prose.get(index - 1, "").strip() or index - 1 == underline
        if index == underline:
            continue
        if marked := re.match(r" {0,3}(#{1,6})(?:\s+|(?=[^\W\d]))(\S.*)", line):
            parts.append(_Part(len(marked[1]), re.sub(r" #+$", "", marked[2].strip()), [], line))
        elif (
            starts_block
            and re.fullmatch(r"={2,}|-{2,}", below.strip())
            and re.match(r" {0,3}(?:[^\s|>*-]|\*\*)", line)
        ):
            underline = index + 1
            parts.append(_Part(1 if "=" in below else 2, line.strip(), [], f"{line}\n{below}"))
        elif not line.startswith(("    ", "\t")) or _is_status(parts[-1].heading):
            parts[-1].lines.append(line.strip())
    return parts


def _is_status(name: str) -> bool:
    return _fact_name(name) == "status"


def _fact_name(label: str) -> str | None:
    return _NAMES.get(squeeze(label).lstrip("0123456789")) if len(label) < 40 else None


def _is_section(heading: str) -> bool:
    name = re.sub(r"^[\W\d_]+", "", heading).rstrip("*_: ")
    found = _SECTION.fullmatch(name)
    # "Status: Accepted" is a section, and "Decision: use Redis" is a title.
    return bool(found) and (":" not in name or bool(_fact_name(name.partition(":")[0])))


def _title_heading(parts: list[_Part], stem: str) -> _Part | None:
    """The first heading that says something, unless it is one section among others."""
    headings = parts[1:]
    part = next((part for part in headings[:2] if _bare_title(part.heading)), None)
    if part is None or _is_section(part.heading):
        return next((p for p in headings if p.level == 1 and _names_file(p.heading, stem)), None)
    is_alone = sum(other.level <= part.level for other in headings) == 1
    is_numbered = re.match(r"\W*(?:adr|0\d)", part.heading, re.IGNORECASE)
    follows_number = part is not headings[0]
    is_title = part.level == 1 or is_alone or is_numbered or follows_number
    return part if is_title or _names_file(part.heading, stem) else None


def _names_file(heading: str, stem: str) -> bool:
    ours, theirs = (set(re.findall(r"[^\W\d_]{3,}", name.lower())) for name in (heading, stem))
    return len(ours & theirs) * 2 > len(ours) and not _is_section(heading)


def _bare_title(title: str | None) -> str:
    line = markdown.one_line((title or "").strip().partition("\n")[0])
    line = re.sub(r"^(\*\*|__)(.*)\1$", r"\2", line)
    return _TITLE_NUMBER.sub("", re.sub(r"(?i)^title: *", "", line))


def _title_of_name(stem: str) -> str:
    name = re.sub(rf"(?i)^(?:{_ADR_NUMBER}|\d{{4}}-\d\d-\d\d|\d+)(?=[-_. ])", "", stem)
    words = " ".join(re.sub(r"[-_]", " ", name).lstrip(". ").split()) or stem
    return words[:1].upper() + words[1:]


def _header_facts(header: Fields) -> Iterator[tuple[str, str]]:
    for key, value in header.items():
        values = value if isinstance(value, list) else [value]
        if (name := _fact_name(key)) and value and all(isinstance(v, str) for v in values):
            yield name, "\n".join(values)


def _facts(parts: list[_Part]) -> Iterator[tuple[str, str]]:
    """What the record says of itself, the surest first."""
    is_opening = True
    body: list[_Part] = []
    for number, part in enumerate(parts):
        is_title = number <= 1 and not _is_section(part.heading)
        is_opening &= is_title or bool(_FACTS_SECTION.search(part.heading)) or number == 0
        is_opening |= number == 2 and not _bare_title(parts[1].heading) and not body
        is_opening &= number == 0 or not _is_section(part.heading) or _is_about_itself(part)
        if is_opening:
            yield from _section_facts(part)
        else:
            body.append(part)
    # Further down, an option or a quoted ticket may have a status too.
    top = min((part.level for part in body), default=0)
    for part in body:
        if part.level <= max(top, 2) and _is_about_itself(part):
            yield from _section_facts(part)
    for part in body:
        if squeeze(part.heading) in ("decision", "decisionoutcome") or part is body[-1]:
            is_option = part.level > top or re.search(r"(?i)option|alternativ", part.heading)
            for name, value in () if is_option else _labelled(part.lines):
                if name == "status" and read_status(value, known_only=True):
                    yield name, value


def _is_about_itself(part: _Part) -> bool:
    return bool(_fact_name(part.heading.partition(":")[0])) or squeeze(part.heading) == "metadata"


def _section_facts(part: _Part) -> Iterator[tuple[str, str]]:
    label, _, value = part.heading.partition(":")
    own = _fact_name(label)
    inside = [*_tabled(part.lines), *_labelled(part.lines)]
    said = "\n".join([value, *part.lines]).strip()
    is_tabled = said.startswith("|") and own in dict(inside)
    if own and said and not is_tabled:
        yield own, said
    yield from inside


def _labelled(lines: list[str]) -> Iterator[tuple[str, str]]:
    """As in `* Status: accepted` and `**Status:** Accepted | **Date:** 2026-01-05`."""
    for index, line in enumerate(lines):
        if badge := _BADGE.search(line):
            yield "status", badge[1]
        pieces = re.split(r"(?: [|·•] |<br ?/?>| (?=\*\*\w+(?::\*\*|\*\*:)))", line[:2000])
        for piece, after in zip(pieces, [*pieces[1:], ""], strict=True):
            found = _LABEL.fullmatch(piece.strip()) or _BOLD_LABEL.fullmatch(piece.strip())
            if found and (name := _fact_name(found[1])):
                below = next(filter(None, lines[index + 1 : index + 3]), "")
                value = found[2] or ("" if _LABEL.fullmatch(below) else below)
                # A template's list of choices must stay whole, to be seen as one.
                yield name, value if ":" in after or not after else f"{value} | {after}"


def _tabled(lines: list[str]) -> Iterator[tuple[str, str]]:
    """From tables whose names stand above their values, or beside them."""
    rows = [
        [c.strip() for c in line.strip("|").split("|")] if "|" in line else [] for line in lines
    ]
    ended = [*rows, []]
    for index, cells in enumerate(rows):
        is_first = index == 0 or not rows[index - 1]
        is_header = is_first and index + 2 < len(rows) and _TABLE_RULE.fullmatch(lines[index + 1])
        names = list(map(_fact_name, cells))
        # With `| Status | Accepted |` above the rule, the table has no real header.
        is_sideways = len(cells) == 2 and (
            bool(read_status(cells[1], known_only=True) or _DAY.match(cells[1]))
            or (is_header and any(map(_fact_name, rows[index + 2][:1])))
            or names[0] == "title" != names[1]
        )
        if is_header and not (is_sideways and not names[1]):
            table = rows[index + 2 : ended.index([], index + 2)]
            for place, name in enumerate(names):
                if name and (column := [row[place] for row in table if place < len(row)]):
                    yield name, "\n".join(column)
        elif len(cells) > 1 and names[0]:
            yield names[0], cells[1]
