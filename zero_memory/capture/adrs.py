"""Keeps one record for each architecture decision file, equal to it unless a person edits it."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from zero_memory.errors import UnreadableError
from zero_memory.formats.adr import is_adr_path, read_adr
from zero_memory.limits import RECORD_BYTES
from zero_memory.model.record import Record, checksum
from zero_memory.model.results import Action, CaptureReport
from zero_memory.records.catalog import Catalog
from zero_memory.records.sources import CREATED, DIFFERS, UPDATED, Sourced
from zero_memory.records.writer import writing
from zero_memory.store import locate, project_files
from zero_memory.system import files
from zero_memory.text import dates


def capture_adrs(catalog: Catalog, names: Iterable[str], report: CaptureReport) -> None:
    """`names` are from the project's root. Those that are not ADRs are passed over."""
    root = locate.project_root(catalog.shared.root)
    folder = _named_folder(root)
    found = [_read(catalog, root, name) for name in sorted(set(names)) if is_adr_path(name, folder)]
    if not any(found):
        return
    by_topic = {adr.fields["topic_key"]: adr for adr in found if adr}
    changed: list[tuple[Record, Action]] = []
    with writing(catalog, catalog.shared, dry_run=report.dry_run) as writer:
        for result, record in map(writer.update_from_source, by_topic.values()):
            if record and result in (CREATED, UPDATED):
                record = record if report.dry_run else writer.read(record.id)
                changed.append((record, "created" if result == CREATED else "updated"))
            elif record and result == DIFFERS:
                writer.change.warnings.append(
                    f"{record.short_id} was edited here, and does not follow its ADR."
                )
        writer.change.subject = "capture architecture decisions"
    report.saved += [writer.change.saved(*each) for each in changed]
    report.known += len(by_topic) - len(changed)


def _named_folder(root: Path) -> str:
    with suppress(FileNotFoundError, UnreadableError):
        return files.read_bytes(root / ".adr-dir", RECORD_BYTES).decode(errors="replace").strip()
    return ""


def _read(catalog: Catalog, root: Path, name: str) -> Sourced | None:
    """From the work tree, so that capturing an old commit never rolls a decision back."""
    path = project_files.inside(root, name)
    if path is None or not path.exists():
        return None
    try:
        data = files.read_bytes(path, RECORD_BYTES // 2)
        fields, text = read_adr(data, name)
    except UnreadableError as error:
        catalog.feedback.warn(f"Not captured: {error.at(path)}")
        return None
    place = {"files": [name], "source_version": checksum(data)[:12]}
    return Sourced({"created": dates.now()} | fields | place, text, unique_source=True, file=data)
