"""Walks a folder of markdown files, and reads each as a decision, a changelog or a note."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from zero_memory.errors import UnreadableError
from zero_memory.formats import adr
from zero_memory.formats.document import CONFLICT_REMEDY, Document
from zero_memory.git import repository
from zero_memory.limits import MIB, RECORD_BYTES
from zero_memory.model.record import digest
from zero_memory.model.results import Problem
from zero_memory.records.sources import Sourced
from zero_memory.store import locate
from zero_memory.system import files
from zero_memory.text import conflicts
from zero_memory.text.encoding import decode, unix_lines
from zero_memory.transfer import changelog, notes
from zero_memory.transfer.incoming import Batch, ReadOptions

SUFFIXES = (".md", ".markdown")
_CHANGELOG_BYTES = 32 * MIB
_LOGSEQ_COPIES = re.compile(r"(?:^|/)logseq/(?:bak|version-files)(?:/|$)")


def read_markdown(path: Path, kind: str | None, options: ReadOptions) -> Batch:
    """`path` is a folder or one file. Without a `kind`, each file shows its own."""
    batch, path = Batch(), path.resolve()
    root = path if path.is_dir() else path.parent
    found = list(_walk(root, batch)) if path.is_dir() else [path]
    if kind == "changelog" and path.is_dir():
        found = [file for file in found if changelog.is_changelog_name(file.name)]
        if not found:
            raise UnreadableError("the folder has no CHANGELOG.md in it", "Name the file.")
    if not (found or batch.problems):
        raise UnreadableError(
            "the folder has no cases/, no Engram chunks and no markdown files in it",
            "Name a store, a markdown export, an .engram folder, or a folder of ADRs or notes.",
        )
    every_file = set(found)
    for file in found:
        try:
            if _is_second_name(file, every_file):
                batch.skipped["a link to another file here, or its copy"] += 1
            else:
                _read(file, root, kind, options, batch)
        except UnreadableError as error:
            batch.problems.append(Problem.of(error.at(file)))
        except (FileNotFoundError, ValueError) as error:
            remedy = "Correct the file and import again."
            batch.problems.append(Problem("unreadable", str(error), remedy, str(file)))
    return batch


def _read(file: Path, root: Path, kind: str | None, options: ReadOptions, batch: Batch) -> None:
    folders = (root.name, *file.relative_to(root).parts[:-1])
    in_adr_folder = kind == "adr" or (kind is None and any(map(adr.is_adr_folder, folders)))
    place = _place(file, options.repository)
    source = _source(file, root, place, options.label)
    if _LOGSEQ_COPIES.search("/".join(folders)):
        batch.skipped["Logseq's copy of a page"] += 1
        return
    if in_adr_folder and _is_companion(file, is_beside_adrs=bool(kind)):
        batch.skipped["not a decision record"] += 1
        return
    is_changelog = kind in (None, "changelog") and changelog.is_changelog_name(file.name)
    is_changelog |= kind == "changelog"
    data = files.read_bytes(file, _CHANGELOG_BYTES if is_changelog else RECORD_BYTES)
    if options.encoding:
        data = decode(data, options.encoding).encode()
    if is_changelog and _read_changelog(data, source, batch, must=kind is not None):
        return
    document = notes.parse_note(data)
    document.refuse_conflict()
    if notes.is_memory_index(file.name, document.content):
        batch.skipped["an index of other notes"] += 1
        return
    path = place or file.relative_to(root).as_posix()
    if kind != "notes" and (item := _decision(data, document, path, in_adr_folder, kind)):
        if options.label:
            item.fields["source"] = source
        batch.items.append(item if options.label else item._replace(formerly=source))
    elif note := notes.read_note(document, file.name, source):
        batch.items.append(note)
    else:
        batch.skipped["empty"] += 1


def _is_companion(file: Path, *, is_beside_adrs: bool) -> bool:
    """A template anywhere among decisions, or the front page of their folder."""
    stem = file.stem.lower()
    if adr.is_adr_name(adr.own_name(file.as_posix())):
        return False
    is_beside_adrs |= adr.is_adr_folder(file.parent.name)
    return stem.endswith("template") or (is_beside_adrs and stem.endswith(adr.FRONT_PAGES))


def _is_second_name(file: Path, found: set[Path]) -> bool:
    """A site wants index.md and GitHub wants README.md, so one is a link or a copy."""
    if file.is_symlink():
        return Path(os.path.realpath(file)) in found and file.exists()
    index = file.with_name("index.md")
    if file.name != "README.md" or index not in found or index.is_symlink():
        return False
    return files.read_bytes(file, RECORD_BYTES) == files.read_bytes(index, RECORD_BYTES)


def _read_changelog(data: bytes, source: str, batch: Batch, *, must: bool) -> bool:
    """False if it lists no release: HISTORY.md may be an essay."""
    text = unix_lines(decode(data))
    if line := conflicts.first_conflict(text):
        raise UnreadableError("it has git conflict markers", CONFLICT_REMEDY, line=line)
    releases = changelog.read_releases(text)
    if not any(release.entries for release in releases):
        if must:
            remedy = "A changelog has a heading for each version, and a list under it."
            raise UnreadableError("it lists no release with changes", remedy)
        return False
    name = re.sub(r"^notes:", "changelog:", source)
    batch.items += changelog.read_fixes(releases, name, batch.skipped)
    return True


def _decision(
    data: bytes, document: Document, path: str, in_adr_folder: bool, kind: str | None
) -> Sourced | None:
    name, text = adr.own_name(path), document.content
    is_numbered = adr.is_adr_name(name)
    if not text.strip() or not (is_numbered or in_adr_folder):
        return None
    # A note that is named for its day is numbered too, so the number alone does not decide.
    if not (
        in_adr_folder or re.search(r"(?i)(?<![a-z])adr\W?\d", name) or adr.has_adr_sections(text)
    ):
        return None
    fields, content = adr.read_adr(data, path, document)
    if kind is None and not is_numbered and ("template" in name.lower() or not fields["status"]):
        return None
    return Sourced(fields, content, unique_source=True, file=data)


def _source(file: Path, root: Path, place: str | None, label: str | None) -> str:
    if label:
        return f"{label}:{file.relative_to(root).as_posix()}"
    # Outside a repository, a digest tells folders apart and hides the user's.
    return f"notes:{place or f'{digest(os.fsencode(file.parent))}/{file.name}'}"


def _place(file: Path, own_repository: str) -> str | None:
    """Its path in its repository, the same in every clone. Another repository's name goes first."""
    root = repository.git_root(file.parent)
    if root is None:
        return None
    name, path = locate.project_name(root), file.relative_to(root).as_posix()
    return path if name == own_repository else f"{name}/{path}"


def _walk(root: Path, batch: Batch) -> Iterator[Path]:
    def report(error: OSError) -> None:
        remedy = "Make the folder readable."
        batch.problems.append(Problem("unreadable", str(error.strerror), remedy, error.filename))

    for parent, folders, names in os.walk(root, onerror=report):
        folders[:] = sorted(
            name
            for name in folders
            if name[0] != "." and name != "node_modules" and not locate.is_store(Path(parent, name))
        )
        for name in sorted(names):
            if name[0] != "." and name.lower().endswith(SUFFIXES):
                yield Path(parent, name)
