"""The passage of a record that best shows why it matched."""

import re
from collections.abc import Mapping

from zero_memory.index.analysis import TOKEN, Analyzer
from zero_memory.model.record import Record
from zero_memory.text import markdown

WIDTH = 200
_LEAD = 40
_SCANNED = 3000
_HEADING_LINE = re.compile(r"^#{2,6} .*$", re.MULTILINE)
_PROOF_LINE = re.compile(r"^- .*\(sessions/\S+\)$", re.MULTILINE)
_FENCE_LINE = re.compile(r"^```.*$", re.MULTILINE)


def snippet(record: Record, query: Mapping[str, float], analyzer: Analyzer) -> str:
    content = _PROOF_LINE.sub("", record.content) if record.verified else record.content
    # Out of its section, a dead end would read as a finding.
    content = content.replace("\n## Ruled out\n", "\n## Ruled out\nRuled out:")
    sections = _HEADING_LINE.split(_FENCE_LINE.sub("", _around_match(content, query)))
    texts = filter(None, map(markdown.one_line, [*sections, record.root_cause[:_SCANNED]]))
    windows = ((text, *_best_window(text, query, analyzer)) for text in texts)
    text, _, start = max(windows, key=lambda window: window[1], default=("", 0, 0))
    start -= _LEAD
    if len(text) > WIDTH + _LEAD and start > _LEAD:
        start = text.find(" ", start, start + _LEAD) + 1 or start
        return "…" + markdown.one_line(text[start:], WIDTH)
    return markdown.one_line(text, WIDTH + _LEAD)


def highlights(
    text: str, query: Mapping[str, float], analyzer: Analyzer
) -> tuple[tuple[int, int], ...]:
    terms = query.keys()
    return tuple(
        token.span()
        for token in TOKEN.finditer(text)
        if not terms.isdisjoint(analyzer.token_terms(token[0]))
    )


def _around_match(content: str, query: Mapping[str, float]) -> str:
    """Of a long text, only the part around the term with the highest weight is analysed."""
    if len(content) <= _SCANNED:
        return content
    lowered = content.lower()
    places = (lowered.find(term) for term in sorted(query, key=query.__getitem__, reverse=True))
    start = max(0, next((place for place in places if place >= 0), 0) - _SCANNED // 2)
    return content[start : start + _SCANNED]


def _best_window(text: str, query: Mapping[str, float], analyzer: Analyzer) -> tuple[float, int]:
    """The most weight in distinct terms that one snippet can hold, and where it starts."""
    matches = [
        (token.start(), term)
        for token in TOKEN.finditer(text)
        for term in analyzer.token_terms(token[0])
        if term in query
    ]
    best, best_start, end = 0.0, 0, 0
    for first, (start, _) in enumerate(matches):
        while end < len(matches) and matches[end][0] < start + WIDTH - _LEAD:
            end += 1
        weight = sum(query[term] for term in sorted({term for _, term in matches[first:end]}))
        if weight > best:
            best, best_start = weight, start
    return best, best_start
