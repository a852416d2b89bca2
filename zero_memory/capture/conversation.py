"""Captures from what an agent or its user has said."""

from collections.abc import Callable
from contextlib import suppress

from zero_memory.capture import statements
from zero_memory.capture.save_or_guess import Found, keep
from zero_memory.errors import BusyError, InvalidInputError
from zero_memory.model.hits import Hit
from zero_memory.model.record import Record
from zero_memory.model.results import Action, CaptureReport, Saved
from zero_memory.model.vocabulary import PERSONAL
from zero_memory.records import lookup
from zero_memory.records.catalog import Catalog
from zero_memory.records.draft import Draft, check_text
from zero_memory.redaction.redactor import Redactor
from zero_memory.system.home import anonymous
from zero_memory.text import dates, markdown

_READERS = {"agent": statements.from_agent, "user": statements.from_user}


def capture_text(
    catalog: Catalog,
    text: str,
    speaker: str,
    source: str,
    session: str | None,
    search: Callable[[str], list[Hit]],
) -> CaptureReport:
    if speaker not in _READERS:
        raise InvalidInputError(f"Unknown speaker {speaker!r}. Use one of: {', '.join(_READERS)}.")
    check_text("text", [text, source, session])
    if speaker == "agent":  # what the user asks to have remembered is personal
        text = anonymous(text)
    # Before the text is split up, because a private span or a key may cover several lines.
    said = _READERS[speaker](Redactor()(text))
    new = [statement for statement in said if not _is_echo(statement, search)]
    found = [Found(statement, {"source": source, "session_id": session}) for statement in new]
    return keep(catalog, found, CaptureReport(known=len(said) - len(new)))


def _is_echo(statement: statements.Statement, search: Callable[[str], list[Hit]]) -> bool:
    """An agent often repeats a record that it was shown, or has just saved."""
    said = markdown.section(statement.content, "Root cause") or statement.content
    with suppress(BusyError):  # a hook does not wait for the index
        known = (text for hit in search(said) for text in (hit.title, hit.content, hit.root_cause))
        return _bare(said) in map(_bare, known)
    return False


def _bare(text: str) -> str:
    return markdown.one_line(text).casefold().rstrip(".")


def save_own_summary(
    catalog: Catalog, content: str, session: str, source: str, project: str, scope: str
) -> Saved:
    """What an agent writes on purpose is shared like its other records, and replaces a hook's."""
    from zero_memory.records import saving

    content = content if scope == PERSONAL else anonymous(content)
    prose = (line for _, line in markdown.prose_lines(content) if line.strip() and line[0] != "#")
    draft = Draft.of(
        content,
        title=f"Session: {markdown.one_line(next(prose, 'summary'), 80)}",
        type="summary",
        topic_key=session and _topic(session),
        project=project,
        session_id=session,
        source=source,
    )
    saved = saving.save(catalog, draft, scope, None)
    if session:
        drop_summary(catalog, session)
    return saved


def drop_summary(catalog: Catalog, session: str) -> None:
    """Deleted and not purged, so that no later hook of the session writes it again."""
    from zero_memory.records.transaction import changing
    from zero_memory.records.writer import id_of

    record_id = id_of(_key(catalog, session))
    if lookup.holds_record(catalog.personal, record_id):
        with changing(catalog, catalog.personal) as change, suppress(FileNotFoundError):
            change.delete(record_id)


def save_summary(catalog: Catalog, source: str, session: str, title: str, content: str) -> Saved:
    """A hook's summary. It is personal, because nobody has reviewed it."""
    from zero_memory.records.sources import CREATED, UPDATED, Sourced
    from zero_memory.records.writer import writing

    if own := lookup.with_topic(catalog, _topic(session)):
        return Saved(**vars(own))
    fields = {"title": title, "type": "summary", "session_id": session, "source": source}
    key = _key(catalog, session)
    summary = Sourced(fields | {"updated": dates.now()}, content, PERSONAL, True, key)
    with writing(catalog, catalog.personal) as writer:
        result, known = writer.update_from_source(summary)
        record = writer.read(known.id) if known else Record(fields | {"scope": PERSONAL}, "")
    actions: dict[str, Action] = {CREATED: "created", UPDATED: "updated"}
    return writer.change.saved(record, actions.get(result, "unchanged"))


def _topic(session: str) -> str:
    return f"session/{session}"


def _key(catalog: Catalog, session: str) -> str:
    return f"{catalog.config.project} summary {session}"
