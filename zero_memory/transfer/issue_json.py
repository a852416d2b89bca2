"""Issues as JSON: from `gh issue list`, and from GitHub's and GitLab's REST APIs."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from zero_memory.errors import UnreadableError
from zero_memory.transfer.incoming import Batch, ReadOptions
from zero_memory.transfer.issues import (
    ISSUE_URL,
    Issue,
    IssueCases,
    named_original,
    outcome_by_labels,
)
from zero_memory.transfer.rows import Row, read_rows
from zero_memory.transfer.tracker_words import DUPLICATE, FIXED, WONT_FIX, outcome_of

_REMEDY = (
    "Run: gh issue list --state closed --limit 10000 --json "
    "number,title,state,body,comments,labels,createdAt,closedAt,url"
)
_API_PREFIX = re.compile(r"^api\.github\.com/repos/|(?<=/)api/v3/repos/")
_GITLAB_API_URL = re.compile(r".*/projects/(\d+)/issues/(\d+)")
_NEEDED_KEYS = [("title",), ("number", "url", "iid"), ("state", "closed", "closedAt")]
_FIRST_PAGE = {"github": 30, "gitlab": 20}


def is_search_result(parsed: Any) -> bool:
    return isinstance(parsed, dict) and "total_count" in parsed and "items" in parsed


def read_issues(values: Iterable[Any], options: ReadOptions) -> Batch:
    """Each of the `values` is an issue, or a page of them."""
    reader = _Reader(options)
    batch = reader.batch
    read_rows(_unpaged(values), "issue", reader.read, batch)
    if reader.unseen_keys and (reader.count or batch.problems):
        cause = f"the JSON is not a list of issues with `{reader.unseen_keys[0][0]}`"
        raise UnreadableError(cause, _REMEDY)
    reader.cases.finish()
    if not (batch.items or batch.problems):
        remedy = _REMEDY if reader.tracker == "github" else "Ask for state=closed."
        batch.notes.append(f"No issue in the file is closed. {remedy}")
    elif reader.count == _FIRST_PAGE[reader.tracker]:
        batch.notes.append(
            f"A list stops at {reader.count} issues without --limit, or --paginate for `api`."
        )
    if reader.lacks_reasons:
        batch.notes.append(
            "Without `stateReason`, a closed issue counts as completed unless a label or a "
            "comment says otherwise. Newer versions of gh have that field, and so has `gh api`."
        )
    return batch


def _unpaged(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        page = value["items"] if is_search_result(value) else value
        yield from page if isinstance(page, list) else [page]


class _Reader:
    def __init__(self, options: ReadOptions) -> None:
        self.batch = Batch()
        self.cases = IssueCases(self.batch)
        self.tracker = "github"
        self.lacks_reasons = False
        self.count = 0
        self.unseen_keys = _NEEDED_KEYS
        self._options = options

    def read(self, row: Row) -> None:
        self.count += 1
        self.unseen_keys = [keys for keys in self.unseen_keys if not any(k in row for k in keys)]
        self.tracker = "gitlab" if "iid" in row else "github"
        address = row.text("html_url") or row.text("web_url") or row.text("url")
        if url := ISSUE_URL.fullmatch(address):
            project, number = _API_PREFIX.sub("", url[1].lower()), url[2]
        else:
            project, number = "", row.required("iid" if "iid" in row else "number")
        source, formerly = self._sources(project, number)
        if row.get("pull_request") or "source_branch" in row:
            self.batch.skipped["pull request"] += 1
        elif not _is_closed(row):
            self.batch.skipped["unresolved"] += 1
        else:
            issue = _issue(row, source, address)._replace(formerly=formerly)
            is_pull = "/pull/" in address  # from `gh pr list`, so it was asked for
            if is_pull and row.word("state") == "closed":
                issue = issue._replace(outcome=WONT_FIX)
            elif self.tracker == "github" and not is_pull:
                self.lacks_reasons |= "stateReason" not in row
            self.cases.add(self._with_original(issue, row, project))

    def _sources(self, project: str, number: str) -> tuple[str, str]:
        """Its source, and the one that the first release took from the API's own address."""
        name = self._options.label or self.tracker
        if project.count("/") == 1:
            in_api = f"api.github.com/repos/{project}"
        else:
            in_api = project.replace("/", "/api/v3/repos/", 1)
        has_former = project and self.tracker == "github"
        return f"{name}:{project}#{number}", f"{name}:{in_api}#{number}" if has_former else ""

    def _with_original(self, issue: Issue, row: Row, project: str) -> Issue:
        links = Row(row.get("_links") or {})
        if link := _GITLAB_API_URL.fullmatch(links.text("closed_as_duplicate_of")):
            # The link gives only the number of another project, and a source has its path.
            original = (project, link[2]) if link[1] == row.text("project_id") else None
        elif issue.outcome == DUPLICATE:
            original = named_original([issue.text, *issue.comments], project, anywhere=True)
        else:
            # An earlier comment may have been proved wrong before the issue was closed.
            comments = issue.comments if issue.outcome != FIXED else _closing_comments(row, issue)
            original = named_original(comments, project, anywhere=False)
        if not (original or link or row.get("moved_to_id")):
            return issue
        originals = tuple(filter(None, self._sources(*original))) if original else ()
        return issue._replace(outcome=DUPLICATE, originals=originals)


def _issue(row: Row, source: str, url: str) -> Issue:
    reason = row.text("stateReason")
    labels = list(filter(None, map(_name, row.items("labels"))))
    # Issues that were closed before GitHub asked for a reason have none.
    outcome = (outcome_of(reason) or reason) if reason else FIXED
    return Issue(
        source,
        row.required("title"),
        reason.upper() or ("COMPLETED" if "stateReason" in row else ""),
        outcome_by_labels(outcome, labels),
        kind=_name(row.get("issueType") or row.get("type")),
        labels=labels,
        text=row.text("body") or row.text("description"),
        comments=[text for comment in _comments(row) if (text := comment.text("body"))],
        created=row.date("createdAt"),
        closed=row.date("closedAt"),
        url=url,
        is_confidential=row.word("confidential") == "true",
    )


def _name(value: Any) -> str:
    return value.strip() if isinstance(value, str) else Row(value or {}).text("name")


def _comments(row: Row) -> list[Row]:
    """The REST API gives only their number."""
    is_count = isinstance(row.get("comments"), int | float | str)
    return [] if is_count else list(map(Row, row.items("comments")))


def _closing_comments(row: Row, issue: Issue) -> list[str]:
    """The last one before the issue was closed, and those after."""
    comments = _comments(row)
    later = sum(comment.text("createdAt") > issue.closed > "" for comment in comments)
    return [comment.text("body") for comment in comments[-later - 1 :]]


def _is_closed(row: Row) -> bool:
    if state := row.word("state"):
        if state not in ("open", "opened", "reopened", "closed", "merged"):
            raise ValueError(f"`state` is {state[:40]!r}, not OPEN or CLOSED")
        return state in ("closed", "merged")
    if "closed" in row:
        return row.word("closed") == "true"
    return bool(row.date("closedAt") if "closedAt" in row else row.required("state"))
