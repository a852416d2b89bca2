"""Writes a batch into the stores. Nothing that is already there is overwritten."""

from collections.abc import Iterable
from pathlib import Path

from zero_memory import git
from zero_memory.config import checked_language
from zero_memory.errors import InvalidInputError, LimitError, UnreadableError
from zero_memory.git import repository
from zero_memory.model.import_report import ImportReport
from zero_memory.model.results import Problem
from zero_memory.model.vocabulary import PERSONAL, PROJECT
from zero_memory.records.catalog import Catalog
from zero_memory.records.sources import (
    CREATED,
    MERGED_INTO,
    SOURCE_MERGED_INTO,
    UNCHANGED,
    UPDATED,
    Outcome,
    Sourced,
)
from zero_memory.records.writer import Writer, id_of, writing
from zero_memory.store import locate, status
from zero_memory.store.store import Store
from zero_memory.transfer.incoming import Batch, Folder


def import_batch(
    catalog: Catalog,
    batch: Batch,
    origin: str,
    *,
    project: str | None,
    dry_run: bool,
    commit: bool | None,
    personal: bool,
) -> ImportReport:
    _select_project(batch, project, catalog)
    if not personal:
        _leave_out_others_personal(batch, Path(origin))
    report = ImportReport(dry_run, skipped=batch.skipped, problems=batch.problems)
    report.presumed_bugs, report.presumed_work = batch.presumed_bugs, batch.presumed_work
    for note in batch.notes:
        report.warnings.append(note)
        catalog.feedback.warn(note)
    if project and any(isinstance(item, Folder) for item in batch.items):
        raise InvalidInputError(
            "Records from our own export keep their project. Leave out --project."
        )
    config = catalog.config
    if not locate.is_store(catalog.shared.root):
        # Restored records name their old project, so a new store takes that name.
        config = config._replace(**{key: value for key, value in batch.config.items() if value})
        checked_language(config.language)
    for store in catalog.stores:
        items = _distinct((item for item in batch.items if item.scope == store.scope), report)
        batch.items = [item for item in batch.items if item.scope != store.scope]
        if not items:
            continue
        with writing(catalog, store, commit, dry_run=dry_run) as writer:
            change = writer.change
            change.config = config
            tracked = catalog.feedback.track(items, "Importing")
            _put_all(writer, tracked, project, origin, report)
            items.clear()  # indexing follows, and needs the room
            change.subject = f"import {len(change.record_ids)} records"
        report.warnings += change.warnings
    return report


def _select_project(batch: Batch, wanted: str | None, catalog: Catalog) -> None:
    """Keep only the `wanted` project's rows."""
    names = sorted(set(map(_project, batch.items)) - {""})
    if not wanted:
        _leave_out_other_projects(batch, catalog.shared, catalog.config.project)
    elif names:
        if wanted.casefold() not in map(str.casefold, names):
            raise InvalidInputError(
                f"No row belongs to the project {wanted!r}. Use one of: {', '.join(names)}."
            )
        kept = [i for i in batch.items if _project(i).casefold() in ("", wanted.casefold())]
        batch.skipped.update(["of another project"] * (len(batch.items) - len(kept)))
        batch.items = kept


def _leave_out_other_projects(batch: Batch, store: Store, own: str) -> None:
    """An export may hold all of a person's projects, and the store is shared with one team."""
    shared = {_project(item).casefold() for item in batch.items if item.scope == PROJECT} - {""}
    if len(shared) < 2:
        batch.notes += [
            f"This store's project is {own}, and these records are of {name}."
            for name in shared - {own.casefold()}
        ]
        return
    kept, others = [], set()
    for item in batch.items:
        is_other = item.scope == PROJECT and _project(item).casefold() not in ("", own.casefold())
        if is_other and isinstance(item, Sourced) and not store.folder(id_of(item.key)).exists():
            batch.skipped["of another project"] += 1
            others.add(_project(item))
        else:
            kept.append(item)
    batch.items = kept
    if others:
        batch.notes.append(
            f"This store's project is {own}, so these were left out: {', '.join(sorted(others))}. "
            "--project NAME imports one of them."
        )


def _project(item: Sourced | Folder) -> str:
    return item.fields.get("project", "") if isinstance(item, Sourced) else ""


def _leave_out_others_personal(batch: Batch, source: Path) -> None:
    """A clone is other people's text, and a personal record shows in every project."""
    shared = [item for item in batch.items if item.scope != PERSONAL]
    if (number := len(batch.items) - len(shared)) and _is_tracked(source.resolve()):
        batch.items = shared
        batch.skipped["personal, from a source that git tracks; --personal takes them"] += number


def _is_tracked(source: Path) -> bool:
    folder, name = (source, ".") if source.is_dir() else (source.parent, source.name)
    return bool(repository.git_root(folder) and git.names(folder, "ls-files", "-z", "--", name))


def _put_all(
    writer: Writer,
    items: Iterable[Sourced | Folder],
    project: str | None,
    origin: str,
    report: ImportReport,
) -> None:
    taken, originals = set(), []
    for item in items:
        try:
            result, record = _put(writer, item, project)
        except (UnreadableError, LimitError, InvalidInputError) as error:
            name = item.fields["source"] if isinstance(item, Sourced) else item.id
            cause = f"{name} was left out: {str(error).rstrip('.')}"
            report.problems.append(Problem("bad_row", cause, "Then import again.", origin))
            continue
        if result not in (CREATED, UPDATED, UNCHANGED):
            report.skipped[result] += 1
            continue
        setattr(report, result, getattr(report, result) + 1)
        report.personal += item.scope == PERSONAL and result != UNCHANGED
        if record:
            report.describe(record)
            taken.add(record.id)
            if (original := record.text(MERGED_INTO)) == record.fields.get(SOURCE_MERGED_INTO):
                originals.append(original)
    absent = set(originals) - taken
    if absent:
        absent.difference_update(status.scan(writer.store).with_file())
    report.joined += sum(original not in absent for original in originals)


def _put(writer: Writer, item: Sourced | Folder, project: str | None) -> Outcome:
    if isinstance(item, Folder):
        return Outcome(writer.create_folder(item.id, item.files, redact=item.is_composed))
    if item.formerly:
        item = item._replace(known_as=_key_in_use(writer.store, item.key, item.formerly))
    if item.originals:
        original = id_of(_key_in_use(writer.store, *item.originals))
        item = item._replace(
            fields=item.fields | {MERGED_INTO: original, SOURCE_MERGED_INTO: original}
        )
    return writer.update_from_source(item, project)


def _key_in_use(store: Store, *keys: str) -> str:
    """A record that the first release made under another source keeps its id."""
    return next((key for key in keys if store.folder(id_of(key)).exists()), keys[0])


def _distinct(items: Iterable[Sourced | Folder], report: ImportReport) -> list[Sourced | Folder]:
    by_id: dict[str, Sourced | Folder] = {}
    for item in items:
        if (
            by_id.setdefault(item.id if isinstance(item, Folder) else id_of(item.key), item)
            is not item
        ):
            report.skipped["repeats an earlier id"] += 1
    return list(by_id.values())
