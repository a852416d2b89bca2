"""Whether an issue that has no type or label reads as the report of a bug.

A bug that is missed is still found by search, as a discovery. A feature that is taken for a bug is
shown as a fix that never was. So an issue is a bug only if something says so.
"""

import re

from zero_memory.failures.reading import read_signature
from zero_memory.fixes import commit_classifier
from zero_memory.transfer.tracker_words import plain, plain_names

# What a title has and a commit's subject lacks: a question or a wish, and a complaint.
_REQUEST = re.compile(
    r"(?:how|what|which|can|could|would|should|please|allow|provide|consider|option|make|enable"
    r"|improve|update|remove|use)\b",
    re.IGNORECASE,
)
_COMPLAINT = re.compile(
    r"\b(?:not|cannot|unable|los[et]s?|freezes|stuck|unexpected\w*)\b|n['’]t\b"
    r"|(?:error|exception)s?\b",
    re.IGNORECASE,
)
# In "Update button does nothing", the first word is part of a name.
_STATEMENT = re.compile(r"\S+ (?:\S+ )?(?:is|does\S*|not|fails|crashes|hangs|throws|breaks)\b")
# Resolutions that are said of bugs, where "Done" is said of any work.
_FIXED = plain_names(
    "Fixed, Resolved fixed, Behoben, Corrigé, Corrigido, Naprawione, Исправлено, 已修复"
)
_AREA = re.compile(r"(?:\s*(?:\[[^]]{1,40}]|[\w./-]{1,30}:\s|[Ii]ssue #?\d+:?))*+\s*")
_REPORT_FORM = re.compile(
    r"(?:steps|how) to reproduce|repro(?:duction)? steps|actual (?:behaviou?r|result)", re.I
)
_FORM_HEAD = 300  # where an issue form says which form it is
_TEXT_READ = 20_000


def reads_as_bug(title: str, text: str, resolution: str) -> bool | None:
    """False if it reads as a request, and None if it has no sign of either."""
    statement = _AREA.sub("", title, count=1)
    if commit_classifier.is_new_work(statement) or _REQUEST.match(statement):
        return bool(_STATEMENT.match(statement)) and not statement.endswith("?")
    if "feature request" in f"{title} {text[:_FORM_HEAD]}".lower():
        return False
    if plain(resolution) in _FIXED or _COMPLAINT.search(title):
        return True
    if commit_classifier.mentions_fix(statement):
        return True
    text = text[:_TEXT_READ]
    return True if _REPORT_FORM.search(text) or read_signature(text).failures else None
