"""Turns what people paste into markdown: tracebacks, and Jira's wiki markup."""

import re

_VERBATIM = re.compile(
    # What markdown shows as code already comes first, and is left alone.
    r"^[ ]{0,3}(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?(?:^[ ]{0,3}(?P=fence)|\Z)"
    r"|`[^`\n]++`"
    r"|(?<![{$])\{(?P<tag>code|noformat)(?::[^}\n]{0,500})?\}"
    r"(?P<block>.*?)(?P<closed>\{(?P=tag)\}|\Z)"
    r"|(?P<traceback>^Traceback[ ]\(most[ ]recent[ ]call[ ]last\):\n(?:[ ][^\n]*\n)++[^\n]*)",
    re.DOTALL | re.MULTILINE,
)
# Elsewhere these may mean something else: `{{name}}` in a template, `# Title` in markdown.
_JIRA = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"\{color(?::[#\w]{1,20})?\}|\{panel(?::[^}\n]{0,200})?\}", ""),
        (r"(?<=\{\{)\{\}|\{\}(?=\}\})", ""),
        (r"\{([*_])\}", r"\1"),
        (r"\{\{([^`\n]{1,300}?)\}\}", r"`\1`"),
        (r"\[([^|\[\]\n]{1,300})\|(https?://[^\s|\]]{1,2000})(?:\|[\w-]+)?\]", r"[\1](<\2>)"),
        (r"^ ?# ", "1. "),
        (r"^ ?h[1-6]\. ", "### "),
        (r"^bq\. ", "> "),
        (r"^[ \t\xa0]+$", ""),
    )
]
_QUOTE = re.compile(r"\{quote\}(.*?)\{quote\}", re.DOTALL)


def as_markdown(text: str, from_jira: bool) -> str:
    text = text.replace("\r\n", "\n")
    between = _without_jira_markup if from_jira else str
    parts, position = [], 0
    for found in _VERBATIM.finditer(text):
        shown = found[0]
        if found["traceback"] or found["closed"] or (found["tag"] and from_jira):
            shown = _fenced(found["traceback"] or found["block"])
        parts += [between(text[position : found.start()]), shown]
        position = found.end()
    return "".join([*parts, between(text[position:])])


def _fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return "\n".join(["", fence, code.strip("\n").rstrip(), fence, ""])


def _without_jira_markup(text: str) -> str:
    for pattern, replacement in _JIRA:
        text = pattern.sub(replacement, text)
    text = _QUOTE.sub(lambda quote: "\n> " + quote[1].strip().replace("\n", "\n> ") + "\n\n", text)
    return text.replace("{quote}", "\n")
