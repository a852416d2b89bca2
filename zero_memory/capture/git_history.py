"""Captures from commits: reads the log, and passes over what has a record already."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise
from pathlib import Path

from zero_memory import git
from zero_memory.capture.adrs import capture_adrs
from zero_memory.capture.commit_messages import from_commit
from zero_memory.capture.recorded_fixes import LoggedCommit, records_of
from zero_memory.capture.save_or_guess import Found, captured_id, keep
from zero_memory.capture.statements import Statement
from zero_memory.errors import StoreError, UnreadableError
from zero_memory.git import repository
from zero_memory.model.record import fingerprint
from zero_memory.model.results import CaptureReport
from zero_memory.records import deleting
from zero_memory.records.catalog import Catalog
from zero_memory.redaction.redactor import Redactor
from zero_memory.store import history
from zero_memory.text import dates

_MOST_FILES = 20
_REFLOG_ENTRIES = 200
_START = "\x01"


def capture_git(
    catalog: Catalog, since: str | None, last: int | None, commits: Sequence[str], dry_run: bool
) -> CaptureReport:
    store = catalog.shared.root
    root = repository.git_root(store.parent)
    if root is None:
        raise StoreError(
            f"{store.parent} is not in a git repository, so it has no commits to read."
        )
    report = CaptureReport(dry_run)
    if not git.head_commit(root):
        return report
    found, changed, cut_off = [], {}, repository.shallow_commits(root)
    for commit, date, message, names in _log(root, _selection(root, since, last, commits)):
        files = [name for name in names if not (root / name).is_relative_to(store)]
        if names and not files:
            continue  # a commit of memory alone, whatever its message
        changed[commit] = files
        # Where a shallow clone ends, a commit seems to add every file.
        has_own_files = commit not in cut_off
        origin = {
            "source": f"git:{commit[:12]}",
            "commit": commit,
            "created": date,
            "updated": date,
        }
        origin_files = {"files": files} if has_own_files and len(files) <= _MOST_FILES else {}
        stated = from_commit(message, files if has_own_files else ())
        found += [Found(said, origin | origin_files) for said in stated]
    capture_adrs(catalog, chain.from_iterable(changed.values()), report)
    if catalog.has_records and not dry_run:
        _delete_retracted(catalog, root, found, changed.keys())
    found = _without_echoes(found)
    new = _without_recorded_fixes(catalog, found, changed)
    report.known += len(found) - len(new)
    return keep(catalog, new, report)


def _delete_retracted(
    catalog: Catalog, root: Path, found: list[Found], commits: Collection[str]
) -> None:
    """Delete the records of what these commits stated only before they were amended."""
    replaced = _before_amending(root, commits)
    if not replaced:
        return
    current = set(map(_fingerprint, (item.statement for item in found)))
    for commit, _, message, _ in _log(root, ["--no-walk", *replaced]):
        for said in set(map(_fingerprint, from_commit(message))) - current:
            record_id = captured_id(catalog.config.project, f"git:{commit[:12]}", said)
            with suppress(FileNotFoundError, UnreadableError):
                record = catalog.shared.read(record_id).record
                is_edited = said != fingerprint(record.type, record.title, record.content)
                if not (is_edited or history.revisions(catalog.shared, record_id)):
                    deleting.delete(catalog, record_id, None)
                    catalog.feedback.warn(
                        f"Deleted {record.short_id}, which the amended commit no longer states."
                    )


def _before_amending(root: Path, commits: Collection[str]) -> list[str]:
    shape = ("--format=%H %gs", "--no-show-signature")
    moves = git.run(root, "reflog", f"-{_REFLOG_ENTRIES}", *shape).split("\n")
    replaced: list[str] = []
    for move, earlier in pairwise(filter(None, moves)):
        commit, _, action = move.partition(" ")
        if action.startswith("commit (amend)") and (commit in commits or commit in replaced):
            replaced.append(earlier.partition(" ")[0])
    return replaced


def _fingerprint(statement: Statement) -> str:
    title, content = Redactor()((statement.title, statement.content))
    return fingerprint(statement.type, title, content)


def _without_recorded_fixes(
    catalog: Catalog, found: list[Found], changed: dict[str, list[str]]
) -> list[Found]:
    """One fix has one record. What else its commit states is still news."""
    fixes = [f for f in found if f.statement.type == "bugfix"]
    if not (fixes and catalog.has_records):
        return found
    dated = {f.origin["commit"]: f.origin["created"] for f in fixes}
    recorded = records_of(catalog, [LoggedCommit(c, date, changed[c]) for c, date in dated.items()])
    titles = {f.statement.title for f in fixes if f.origin["commit"] in recorded}

    def is_recorded(fix: Found) -> bool:
        commit = fix.origin["commit"]
        return commit in recorded or (not changed[commit] and fix.statement.title in titles)

    return [f for f in found if f.statement.type != "bugfix" or not is_recorded(f)]


def _without_echoes(found: list[Found]) -> list[Found]:
    """A merge, which has no files of its own, often retells the commit that it brings in."""
    titles = {f.statement.title for f in found if f.statement.sure and f.origin.get("files")}
    return [f for f in found if f.origin.get("files") != [] or f.statement.title not in titles]


def _selection(
    root: Path, since: str | None, last: int | None, commits: Sequence[str]
) -> list[str]:
    limit = [f"--max-count={last}"] if last else []
    if commits:
        return [*limit, "--no-walk", *(git.require_commit(root, name) for name in commits)]
    return [*limit, f"{git.require_commit(root, since)}..HEAD" if since else "HEAD"]


def _log(root: Path, selection: list[str]) -> Iterator[tuple[str, str, str, list[str]]]:
    """Each commit's id, date, message and files."""
    shape = (
        f"--format=%x00{_START}%H%x00%aI%x00%B",
        "--name-only",
        "--no-renames",
        "--no-show-signature",
        "--encoding=UTF-8",
        "-z",
    )
    output = git.run(root, "log", *shape, *selection, "--")
    for entry in output.split(f"\0{_START}")[1:]:
        commit, date, message, *names = entry.split("\0")
        moment = dates.tidy(date) if dates.is_iso(date) else dates.now()
        yield commit, moment, message, [name for name in (n.strip("\n") for n in names) if name]
