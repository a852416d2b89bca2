"""Where things are served. Ids and file names come from files, so each is quoted whole."""

from urllib.parse import quote


def record_url(record_id: str) -> str:
    return f"/records/{_quoted(record_id)}"


def work_url(work_id: str) -> str:
    return f"/work/{_quoted(work_id)}"


def file_url(record_id: str, file: object) -> str:
    return f"/api{record_url(record_id)}/files/{_quoted(str(file))}"


def _quoted(name: str) -> str:
    return quote(name, safe="", errors="replace")
