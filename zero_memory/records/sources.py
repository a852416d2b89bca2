"""Decides what a source's text means for the store: a new record, an update, or neither.

A source is a tracker's row, a note, a decision's file or an agent's session. Its record keeps a
`source_digest` of what the source last said, which tells a person's edit from the source's.
"""

from typing import NamedTuple

from zero_memory.errors import UnreadableError
from zero_memory.index import labels
from zero_memory.model.record import Fields, Record, checksum, fingerprint, source_digest
from zero_memory.model.vocabulary import OUTCOME, PROJECT
from zero_memory.records import lookup
from zero_memory.records.catalog import Catalog
from zero_memory.store import history
from zero_memory.store.store import Store
from zero_memory.text import dates

# What became of an item. Any other result is the reason why it was skipped.
CREATED, UPDATED, UNCHANGED = "created", "updated", "unchanged"
DIFFERS = "kept, because the record here differs"
DELETED = "deleted here"
MERGED_INTO = "merged_into"
SOURCE_MERGED_INTO = "source_merged_into"
COMMENTS = "## Comments"
_TOPIC_TAKEN = "another record has this topic"


class Sourced(NamedTuple):
    """A record as its source gives it."""

    fields: Fields
    content: str
    scope: str = PROJECT
    unique_source: bool = False
    """No other source has this key, so a new title is an edit and not a clash of ids."""
    known_as: str = ""
    """What identifies it from one reading to the next, if its `source` does not."""
    formerly: str = ""
    """The key that the first release gave it, if that was another."""
    originals: tuple[str, ...] = ()
    """For a duplicate, the key of its original, and any former key of that."""
    file: bytes = b""
    """A decision's file, which shows whether it has changed since a record without a digest."""
    keeps_type: bool = False
    """Nothing shows whether this issue was a bug, so a record that is here stays what it is."""

    @property
    def key(self) -> str:
        return self.known_as or str(self.fields["source"])


class Outcome(NamedTuple):
    result: str
    record: Record | None = None


class Match(NamedTuple):
    result: str
    known: Record | None
    wanted: Record


class Matcher:
    def __init__(self, catalog: Catalog, store: Store) -> None:
        self._catalog = catalog
        self._store = store
        # The index does not know this operation's records yet, and never those of a dry run.
        self._claimed: dict[tuple[str, str], Record] = {}

    def match(self, incoming: Record, item: Sourced) -> Match:
        """`incoming` is the item as it would be stored."""
        result, known, wanted = self._match(incoming, item)
        if known is None:
            return Match(result, known, wanted)
        # The digest leaves the merge out, since a person may merge a record or undo that.
        merge = _merge(wanted, known)
        if (
            result in (UNCHANGED, DIFFERS)
            and merge[MERGED_INTO] not in ("", known.text(MERGED_INTO))
            and known.outcome in (wanted.outcome, "Duplicate")
            and not _why_not_newer(wanted, known, item.unique_source)
        ):
            return Match(UPDATED, known, Record(known.fields | merge, known.content))
        return Match(result, known, Record(wanted.fields | merge, wanted.content))

    def _match(self, incoming: Record, item: Sourced) -> Match:
        personal = self._catalog.personal
        if self._store is not personal and personal.path(incoming.id).exists():
            # An older copy of a row that has since been made personal must not be shared.
            return Match("already a personal record", None, incoming)
        holder = self._holder(incoming)
        try:
            known = self._store.read(incoming.id).record
        except FileNotFoundError:
            if holder is None:
                return Match(CREATED, None, incoming)
            if source_digest(holder) == incoming.text("source_digest") or not holder.topic_key:
                return Match(UNCHANGED, holder, incoming)
            if not (holder.path and _is_same_adr(holder, incoming)):
                return Match(_TOPIC_TAKEN, holder, incoming)
            known, holder = holder, None
        wanted = _with_what_is_absent(incoming, known, item.keeps_type)
        digests = {incoming.text("source_digest"), wanted.text("source_digest")}
        if digests & {known.text("source_digest"), source_digest(known)}:
            return Match(UNCHANGED, known, wanted)
        if self._was_edited(known, item.file):
            is_news = known.text("source_version") != (incoming.text("source_version") or None)
            return Match(DIFFERS if is_news else UNCHANGED, known, wanted)
        if holder and wanted.topic_key and wanted.topic_key != known.topic_key:
            return Match(_TOPIC_TAKEN, known, wanted)
        return Match(_why_not_newer(wanted, known, item.unique_source) or UPDATED, known, wanted)

    def claim(self, record: Record) -> None:
        self._claimed[record.project.casefold(), _label(record)] = record

    def _holder(self, record: Record) -> Record | None:
        """Another record of its project that has its topic, or says the same."""
        if not (label := _label(record)):
            return None
        if claimed := self._claimed.get((record.project.casefold(), label)):
            return claimed
        found = lookup.with_label(self._catalog, label, record.project, self._store.scope)
        others = (self._store.read(other.id).record for other in found if other.id != record.id)
        return next(others, None)

    def _was_edited(self, known: Record, file: bytes) -> bool:
        said = known.text("source_digest")
        if said == source_digest(known):
            return False
        if not known.text("source").startswith("adr:"):
            return True
        if not said and known.text("source_version") == checksum(file)[:12]:
            return True  # the file is as it was, so whatever differs may be an edit
        # Format 1's capture wrote a new `source_version` and no digest, so the history must tell.
        for revision in reversed(history.revisions(self._store, known.id)):
            try:
                earlier = self._store.read(known.id, revision.file).record
            except UnreadableError:
                return True
            if earlier.text("source_version") != known.text("source_version"):
                return said not in ("", earlier.text("source_digest"))
            if source_digest(earlier) != source_digest(known):
                return True
        return bool(said)


def _merge(wanted: Record, known: Record) -> Fields:
    """A merge that the source made follows the source. What a person made of it stays."""
    said, said_before = wanted.text(SOURCE_MERGED_INTO), known.text(SOURCE_MERGED_INTO)
    if wanted.outcome == known.outcome:
        said = said or said_before  # an export without links says nothing of them
    here = known.text(MERGED_INTO)
    return {MERGED_INTO: said if here in ("", said_before) else here, SOURCE_MERGED_INTO: said}


def _is_issue(record: Record) -> bool:
    """Of an incoming record, whose keys are there even if they are empty."""
    return record.type == "case" or "resolution" in record.fields


def _label(record: Record) -> str:
    if record.topic_key:
        return labels.topic_label(record.topic_key)
    # Two issues with the same words are still two issues, and so it is with sessions.
    if _is_issue(record) or (record.type == "summary" and record.text("session_id")):
        return ""
    return labels.label("fingerprint", fingerprint(record.type, record.title, record.content))


def _with_what_is_absent(incoming: Record, known: Record, keeps_type: bool) -> Record:
    """An export with fewer columns says nothing about what it lacks."""
    lacking = [key for key in ("root_cause", "issue_type", "resolution") if not incoming.text(key)]
    content = incoming.content or known.content
    if _is_issue(incoming):
        if COMMENTS not in content and (start := known.content.find(f"{COMMENTS}\n\n")) >= 0:
            content = f"{content}\n\n{known.content[start:]}"
        if _is_only_presumed(incoming, known, keeps_type):
            lacking += ["type", "outcome"]
    kept = {key: known.text(key) for key in lacking if key in incoming.fields}
    whole = Record(incoming.fields | kept, content)
    return Record(whole.fields | {"source_digest": source_digest(whole)}, whole.content)


def _is_only_presumed(incoming: Record, known: Record, keeps_type: bool) -> bool:
    """Whether it merely says "done", where a fuller export gave the type or the real reason."""
    if incoming.outcome not in ("ConfirmedCodeBug", ""):
        return False
    if known.outcome in ("ConfirmedCodeBug", ""):
        return keeps_type or (bool(known.text("issue_type")) and not incoming.text("issue_type"))
    return (
        OUTCOME.find(known.outcome) not in (None, "ConfirmedCodeBug")
        and incoming.text("resolution") in ("", known.text("resolution"))
        and incoming.text("resolved") == known.text("resolved")
    )


def _is_same_adr(holder: Record, incoming: Record) -> bool:
    """Automatic capture saves a decision under an id of its own."""
    return all(record.text("source").startswith("adr:") for record in (holder, incoming))


def _why_not_newer(incoming: Record, known: Record, unique_source: bool) -> str | None:
    day = incoming.text("created")[:10]
    is_same_row = unique_source or bool(day and known.text("created").startswith(day))
    ours, theirs = known.text("source_updated"), incoming.text("source_updated")
    if dates.is_iso(ours) and dates.is_iso(theirs):
        if dates.parse(theirs) < dates.parse(ours):
            return "older than the record here"
        # An edit would have moved the time.
        is_same_row = theirs != ours
    if known.title != incoming.title and not is_same_row:
        return "another issue has this id; tell the two sources apart with --label"
    return None


def changes(wanted: Record, known: Record) -> Fields:
    """A record stays where it is, and keeps the tags that people gave it."""
    fields = wanted.fields | {"tags": [*known.tags, *wanted.tags]}
    if "updated" not in fields:
        fields.pop("created", None)  # the time of this reading, since the source gives no date
    return {key: value for key, value in fields.items() if key not in ("id", "project", "scope")}
