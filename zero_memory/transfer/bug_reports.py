"""Whether an issue that has no type or label reads as the report of a bug.

A bug that is missed is still found by search, as a discovery. A feature that is taken for a bug is
shown as a fix that never was. So an issue is a bug only if something says so.
"""

import re

from zero_memory.failures.reading import read_signature
from zero_memory.transfer.tracker_words import plain


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# The first word of a title that asks for work, or for an answer.
_REQUESTS = _words(
    "add adding allow support implement provide introduce create make let enable disable expose "
    "offer include use switch move migrate port replace rename remove drop deprecate update "
    "upgrade bump improve optimize optimise refactor simplify extend document write investigate "
    "consider please new option ability how what which can could would should is does"
)
_REPAIRS = _words("fix fixes fixed correct repair")
# These say that something goes wrong.
_FAULTS = _words(
    "not no never cannot cant doesnt dont didnt wont isnt arent unable fails fail failed failing "
    "crashes crashed crashing hangs freezes throws raises panics segfaults breaks broke broken "
    "leaks loses lost ignores ignored disappears stops stuck causes returns loops flickers is "
    "are does"
)
# These name a fault, but a request may too, as in "Add crash reports".
_SYMPTOMS = _words(
    "bug regression crash error errors exception failure segfault segmentation panic hang freeze "
    "leak deadlock race overflow wrong wrongly incorrect incorrectly invalid unexpected "
    "unexpectedly inconsistent missing corrupt corrupted corruption blank flaky slow slower typo"
)
_SUBJECT_WORDS = 3
# Resolutions that are said of bugs, where "Done" is said of any work.
_FIXED = frozenset(
    map(
        plain, _words("fixed resolved-fixed behoben corrigé corrigido naprawione исправлено 已修复")
    )
)
_AREA = re.compile(r"(?:\s*(?:\[[^]]{1,40}]|[\w./-]{1,30}:\s))*+")
_REPORT_FORM = re.compile(
    r"(?:steps|how) to reproduce|repro(?:duction)? steps|actual (?:behaviou?r|result)", re.I
)
_FORM_HEAD = 300  # where an issue form says which form it is
_TEXT_READ = 20_000


def reads_as_bug(title: str, text: str, resolution: str) -> bool | None:
    """False if it reads as a request, and None if it has no sign of either."""
    statement = _AREA.sub("", title, count=1)
    first, *rest = _words_of(statement) or [""]
    if first in _REPAIRS:
        return True
    if first in _REQUESTS:
        # In "Update button does nothing", the first word is part of a name.
        opening = rest[: _SUBJECT_WORDS - 1]
        return not (statement.endswith("?") or _FAULTS.isdisjoint(opening))
    if "feature request" in f"{title} {text[:_FORM_HEAD]}".lower():
        return False
    if plain(resolution) in _FIXED or any(map(_tells_of_fault, _words_of(title))):
        return True
    text = text[:_TEXT_READ]
    return True if _REPORT_FORM.search(text) or read_signature(text).failures else None


def _words_of(title: str) -> list[str]:
    return re.findall(r"\w+(?:-\w+)*", title.lower().replace("'", "").replace("’", ""))


def _tells_of_fault(word: str) -> bool:
    return word in _FAULTS or word in _SYMPTOMS or word.endswith(("error", "exception"))
