"""A closed issue of any tracker: whether it was a bug, how it ended, and what it duplicates."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from zero_memory.model.record import Fields
from zero_memory.model.vocabulary import DEFAULT_TYPE, PERSONAL, PROJECT
from zero_memory.records.sources import COMMENTS, Sourced
from zero_memory.text import markdown
from zero_memory.transfer.bug_reports import reads_as_bug
from zero_memory.transfer.incoming import Batch
from zero_memory.transfer.tracker_words import (
    DUPLICATE,
    FIXED,
    WONT_FIX,
    is_a_type,
    names_a_bug,
    outcome_of,
    plain,
)

ISSUE_URL = re.compile(
    r"https?://(?:git(?:hub|lab)\.com/)?(\S+?)(?:/-)?/(?:issues|pull|work_items)/(\d+)"
)
_REFERENCE = re.compile(rf"([\w.-]+(?:/[\w.-]+)+)?#(\d+)|{ISSUE_URL.pattern}")
_DUPLICATE_OF = re.compile(rf"\bdup(?:licate|e)? of:? +(?:{_REFERENCE.pattern})", re.IGNORECASE)
_DOUBT = re.compile(r"\?|\bnot\b|n['’]t\b|\b(?:possibl|probabl|maybe|might|may|could)", re.I)
# As in "feat(cart): …" and "[Feature request] …".
_TITLE_PREFIX = re.compile(r"\W{0,4}?(?:\[([^]]{1,30})]|([\w ]{1,20})(?:\([^)]*\))?!?:)")
_VERDICT_LABELS = {"duplicate", "invalid", "wontfix", "wontdo", "notabug", "bydesign"} | {
    "cannotreproduce",
    "cantreproduce",
    "worksasintended",
    "notplanned",
}


class Issue(NamedTuple):
    source: str
    title: str
    resolution: str
    """In the tracker's own word. Empty if it only says that the issue is closed."""
    outcome: str
    kind: str = ""
    """The tracker's type for it."""
    labels: Sequence[str] = ()
    components: Sequence[str] = ()
    text: str = ""
    comments: Sequence[str] = ()
    created: str = ""
    closed: str = ""
    root_cause: str = ""
    url: str = ""
    originals: tuple[str, ...] = ()
    """The source of the issue that it duplicates, and that one's former source."""
    formerly: str = ""
    is_confidential: bool = False


class IssueCases:
    """Adds issues to a batch, and says at the end what had to be presumed."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._originals: dict[str, str] = {}
        self._unknown: set[str] = set()

    def add(self, issue: Issue) -> None:
        kind, is_bug = _kind(issue)
        outcome = issue.outcome
        is_known = bool(outcome_of(outcome))
        if not is_known:
            self._unknown.add(outcome)
        has_no_sign = False
        if not kind and outcome == FIXED:
            verdict = reads_as_bug(issue.title, issue.text, issue.resolution)
            is_bug, has_no_sign = bool(verdict), verdict is None
            self._batch.presumed_bugs += is_bug
            self._batch.presumed_work += not is_bug
        # Finished work is worth knowing of, but is no fix. What was turned down stays a case.
        is_case = is_bug or (outcome != FIXED and (is_known or not kind))
        fields: Fields = {
            "title": markdown.one_line(issue.title),
            "type": "case" if is_case else DEFAULT_TYPE,
            "tags": list(dict.fromkeys([*issue.labels, *issue.components])),
            "outcome": outcome if is_case else "",
            "resolved": issue.closed[:10],
            "root_cause": issue.root_cause,
            "verified": False,
            "source": issue.source,
            "created": issue.created,
            "updated": issue.closed or issue.created,
            "resolution": issue.resolution,
            "issue_type": kind,
            "url": issue.url,
        }
        parts = [issue.text, *([COMMENTS, *issue.comments] if issue.comments else [])]
        self._batch.items.append(
            Sourced(
                fields,
                "\n\n".join(filter(None, parts)),
                PERSONAL if issue.is_confidential else PROJECT,
                unique_source=bool(issue.url),
                formerly=issue.formerly,
                keeps_type=has_no_sign,
                originals=issue.originals if self._may_join(issue) else (),
            )
        )

    def finish(self) -> None:
        if self._unknown:
            self._batch.notes.append(
                "No outcome matches these, which are kept as they are: "
                f"{', '.join(sorted(self._unknown))}. "
                "To say what one means, import again with an option such as --word 'THEIRS=Done'."
            )

    def _may_join(self, issue: Issue) -> bool:
        """People link either way round: the issue that was fixed never joins, and no ring forms."""
        if not issue.originals or issue.outcome == FIXED or issue.source in self._originals:
            return False
        chain = [issue.source, issue.originals[0]]
        while chain[-1] in self._originals:
            chain.append(self._originals[chain[-1]])
        if chain[-1] == issue.source:
            return False
        self._originals |= dict.fromkeys(chain[:-1], chain[-1])
        return True


def _kind(issue: Issue) -> tuple[str, bool]:
    """The type, label or title's prefix that says whether it is a bug, and what it says."""
    if is_a_type(issue.kind):
        return issue.kind, bool(names_a_bug(issue.kind))
    prefix = _TITLE_PREFIX.match(issue.title)
    word = (prefix[1] or prefix[2]).strip() if prefix else ""
    # "Error: no such file" and "Task 7: …" quote a program as often as they name a type.
    for names in (issue.labels, [word] if plain(word) not in ("error", "task") else []):
        for verdict in (True, False):
            if name := next((name for name in names if names_a_bug(name) is verdict), ""):
                return name, verdict
    return "", False


def outcome_by_labels(outcome: str, labels: Sequence[str]) -> str:
    """GitHub and GitLab know few reasons for closing, so people put the real one in a label."""
    if outcome not in (FIXED, WONT_FIX):
        return outcome
    names = (plain(re.split(r"[:/]|^\w-", label)[-1]) for label in labels)
    said = [outcome_of(name) or outcome for name in names if name in _VERDICT_LABELS]
    return DUPLICATE if DUPLICATE in said else next(iter(said), outcome)


def named_original(texts: Sequence[str], project: str, *, anywhere: bool) -> tuple[str, str] | None:
    """The project and number in the last "Duplicate of #12".

    Unless it may stand `anywhere`, it must open a line, as GitHub's own keyword does.
    """
    for text in reversed(texts):
        for _, line in markdown.prose_lines(text) if "up" in text.lower() else ():
            found = _DUPLICATE_OF.search(line)
            if not found or line.lstrip().startswith(">"):
                continue
            before = re.split(r"[.!?] ", line[: found.start()])[-1]
            after = re.split(r"[.!,;] ", line[found.end() :])[0]
            is_closing = re.fullmatch(r"\W*(clos(ing|ed) (this )?as (an? )?)?", before, re.I)
            if (anywhere or is_closing) and not _DOUBT.search(before) and "?" not in after:
                return (found[1] or found[3] or project).lower(), found[2] or found[4]
    return None


def referenced(text: str, project: str) -> tuple[str, str] | None:
    """The project and number in `#12`, `group/shop#12` or an issue's address."""
    found = _REFERENCE.match(f"#{text}" if text.isdigit() else text)
    return found and ((found[1] or found[3] or project).lower(), found[2] or found[4])
