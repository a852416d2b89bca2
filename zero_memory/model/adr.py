"""Architecture decision records, as adr-tools (Nygard) and MADR 2 to 4 write them."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from zero_memory.model import dates, markdown
from zero_memory.model.document import Document
from zero_memory.model.record import Fields
from zero_memory.model.vocabulary import topic_key

_FOLDERS = {"adr", "adrs", "decisions", "decision-records", "architecture-decisions"}
_USUAL_FOLDERS = {*_FOLDERS, "doc", "docs", "architecture"}
_NUMBERED_NAME = re.compile(r"(?:adr[-_]?)?\d{1,8}[-_].+\.md", re.IGNORECASE)
_TITLE_NUMBER = re.compile(r"^(?:\[?ADR[- ]?\d+\]?[.:]?|\d+[.:])\s*(?:[-–—]\s+)?", re.IGNORECASE)
_STATUSES = r"\b(proposed|draft|accepted|rejected|deprecated|super[sc]eded)\b"


def is_adr_name(name: str) -> bool:
    return bool(_NUMBERED_NAME.fullmatch(name)) and not re.search(r"template\.md$", name.lower())


def is_adr_path(path: str, named_folder: str = "") -> bool:
    """`named_folder` is what the repository's `.adr-dir` says."""
    file = PurePosixPath(path)
    in_folder = not _FOLDERS.isdisjoint(part.lower() for part in file.parts[:-1])
    return is_adr_name(file.name) and (
        in_folder or file.parent == PurePosixPath(named_folder or "/")
    )


def read_adr(data: bytes, path: str) -> tuple[Fields, str]:
    """A decision's keys and text. Its path gives its topic. Raises UnreadableError."""
    document = Document.parse(data)
    header, text = document.header.fields, document.content.strip()
    heading = markdown.first_heading(text)
    if text.startswith("# "):
        text = text.partition("\n")[2].strip()
    file = PurePosixPath(path)
    # Each service in a repository may have its own 0001.
    area = "".join(f"{part}/" for part in file.parts[:-1] if part.lower() not in _USUAL_FOLDERS)
    said = str(header.get("status") or markdown.section(text, "Status") or _listed("Status", text))
    statuses = [word.replace("superc", "supers") for word in re.findall(_STATUSES, said.lower())]
    fields = {
        "title": _TITLE_NUMBER.sub("", str(header.get("title") or heading)) or file.stem,
        "type": "decision",
        "topic_key": topic_key(f"adr/{area}{file.stem}"),
        "tags": ["adr"],
        "source": f"adr:{area}{file.name}",
        # adr-tools leaves "Accepted" above the link to the record that replaces it.
        "status": "superseded" if "superseded" in statuses else next(iter(statuses), ""),
    }
    with suppress(ValueError):
        fields["created"] = fields["updated"] = dates.tidy(
            str(header.get("date") or _listed("Date", text))
        )
    return fields, text


def _listed(label: str, text: str) -> str:
    found = re.search(rf"^[*\- ]{{0,4}}{label}\**:\** *(.+)", text, re.MULTILINE | re.IGNORECASE)
    return found[1] if found else ""
