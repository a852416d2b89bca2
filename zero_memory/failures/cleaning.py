"""Takes out what differs between two runs of one failure: prefixes, paths, ids and times."""

import re
from collections.abc import Sequence

from zero_memory.failures.findings import Pattern
from zero_memory.text.encoding import without_escapes

_DETAIL_LENGTH = 600
_TIME = r"(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.,:+Z-]{0,16}"
_PREFIXES = (
    r"([^\t]{1,200}\t[^\t]{1,200}\t)\ufeff?(?=\d{4}-\d\d-\d\dT)",  # gh run view --log
    r"(?!E |\d+ )[\w.-]{1,40} {1,20}\|(?: |$)",  # docker compose
    r"\[pod/\S{1,200}\] |\[[^\]]{1,80}/[^\]]{1,80}\] +\|(?: |$)",  # kubectl, act
    rf"\[{_TIME}\][ iWEF]?:\s+\[Step [^\]]+\] ",  # TeamCity
    rf"\[?{_TIME}\]?(?: \d\d[OE][ +]| std(?:out|err) [FP] | (?:app|heroku)\[[\w.]+\]: | |$)",
    r"[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \S+ [\w.-]+\[\d+\]:(?: |$)",  # syslog
    r"(?!E |\d+ )[\w.-]{1,40} {1,20}\|(?: |$)",  # docker compose, inside a CI's log
    r"#\d{1,3} \d+\.\d+(?: |$)",  # docker build
    r"[\w@/.-]{1,60}[: ](?:test|build|lint|typecheck)(?::[\w-]+)?:(?: |$)",  # Turborepo, pnpm
    r"##\[(?:error|warning)\]",
)
_PREFIX = Pattern("\ufeff?" + "".join(f"(?:{prefix})?" for prefix in _PREFIXES))
_UUID = r"\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b"
# Stored signatures were made with these, so a change would stop them from matching.
_VOLATILE = (
    (_UUID, "<id>"),
    (r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.,+Z-]*)?", "<time>"),
    (r"(?<![\w.~:-])(?:[A-Za-z]:|\w+:/)?[\w.~-]*+(?:[/\\]++[\w.@~:-]++)+[/\\]?", "<path>"),
    (r"\b0x[0-9a-fA-F]+|\b(?=[a-f]*\d)[0-9a-f]{6,}\b|\d+(?:[.,]\d+)*", "<n>"),
    (r"-<n>", "<n>"),
)
# Narrower, because `1/2`, `0xff` and a date may be the very values that a test compares.
_VOLATILE_IN_DETAIL = (
    (_UUID, "<id>"),
    (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,+Z-]*|\b\d\d:\d\d:\d\d[.,]\d+", "<time>"),
    (r"(?<=\bin )[\d.]+ ?m?s\b|(?<=\bafter )[\d.]+ ?m?s\b|(?<=\()[\d.]+ ?m?s(?=\))", "<time>"),
    (r"(?<![\w.~/<-])(?:file://|~|\.\.?)?(?:/[\w.@~+-]++){2,}+(?::\d+)*", "<path>"),
    (r"\b[A-Za-z]:(?:\\++[\w.@~+-]++)++(?::\d+)*", "<path>"),
    # pytest shortens a long value in its middle, which may leave the end of an address.
    (r"\b0x[0-9a-fA-F]{6,}|(?<=\.\.\.)x?[0-9a-f]{1,16}(?=>)|\b0x[0-9a-f]*(?=\.\.\.)", "<id>"),
    (r"(?<=\w@)[0-9a-f]{6,8}\b|(?<=id=')\d{9,}|(?<=localhost:)\d{5}|(?<=0\.0\.1:)\d{5}", "<id>"),
    (r"\b(?=\d*+[a-f])(?=[a-f]*+\d)[0-9a-f]{12,}\b", "<id>"),
    (r"(?<=\w)(\.[a-z]{1,4}):\d+(?::\d+)?\b", r"\1"),
)


def plain_lines(log: str) -> list[str]:
    """Without colours, and what CI systems, loggers and containers put before each line."""
    lines, job, match = [], "", _PREFIX.compiled.match
    for line in without_escapes(log).splitlines():
        prefix = match(line)
        if prefix and prefix.end():
            line, job = line[prefix.end() :], prefix[1] or job
        elif job:
            line = line.removeprefix(job)  # the further lines of one message have no time
        lines.append(line.rstrip())
    return lines


def normalised(message: str) -> str:
    """Without the ids, times, paths and numbers that differ from run to run."""
    return _masked(" ".join(message.split()), _VOLATILE)


def detail(lines: Sequence[str]) -> str:
    """A message's lines with their values. Of a long diff, those that differ."""
    kept = [text for line in lines if (text := line.strip())]
    if sum(map(len, kept)) > _DETAIL_LENGTH and any(line[0] in "+-" for line in kept[1:]):
        kept[1:] = (line for line in kept[1:] if line[0] in "+-")
    text = "\n".join(kept)[: _DETAIL_LENGTH * 4]
    return _masked(text, _VOLATILE_IN_DETAIL)[:_DETAIL_LENGTH]


def _masked(text: str, rules: Sequence[tuple[str, str]]) -> str:
    for pattern, mark in rules:
        text = re.sub(pattern, mark, text)
    return text
