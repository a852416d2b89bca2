"""What people ask for: a store, and a save or an update. One topic or statement has one record."""

from pathlib import Path

from zero_memory.config import StoreConfig, checked_language
from zero_memory.errors import ConflictError, InvalidInputError
from zero_memory.model import vocabulary
from zero_memory.model.record import SECTION_KEYS, SETTLING_KEYS, Record, fingerprint
from zero_memory.model.results import Action, Saved
from zero_memory.records import lookup
from zero_memory.records.catalog import Catalog
from zero_memory.records.draft import Draft
from zero_memory.records.transaction import changing
from zero_memory.records.writer import Writer, stale, subject, writing
from zero_memory.redaction.redactor import Redactor
from zero_memory.store.store import Store
from zero_memory.text import markdown

# Where a statement was made is no part of it: repeating it elsewhere changes nothing.
_CIRCUMSTANCES = ("session_id", "source", "commit", "created", "project")


def init(
    catalog: Catalog, project: str | None, language: str | None, auto_commit: bool | None
) -> bool:
    """Make a store with chosen settings. Any first write makes one with the usual ones."""
    store, present = catalog.shared, catalog.config
    config = StoreConfig(
        project or present.project,
        checked_language(language) if language else present.language,
        present.auto_commit if auto_commit is None else auto_commit,
    )
    if store.config_path.exists():
        if config != present:
            raise ConflictError(f"The store exists. Change its settings in {store.config_path}.")
        return False
    with changing(catalog, store) as change:
        change.config, change.subject = config, "start the store"
        change.begin()
    return True


def save(
    catalog: Catalog, draft: Draft, scope: str, commit: bool | None, version: str | None = None
) -> Saved:
    if not {"title", "topic_key"} & draft.fields.keys():
        raise InvalidInputError("A record needs a title, or a topic to take one from.")
    with writing(catalog, catalog.store_for(scope), commit) as writer:
        # Its text is redacted when it is written, once it is known what of that is new.
        draft = draft._replace(fields=writer.cleaned(draft.fields))
        whole = _with_defaults(draft, catalog.config.project)
        if existing := _same_topic(catalog, writer.store, whole):
            record, action = _edit(writer, existing, _revived(writer, existing, draft), version)
        elif existing := _same_statement(catalog, writer.store, whole):
            additions = {k: v for k, v in draft.fields.items() if k != "title"}
            said = draft._replace(content=writer.change.redact(draft.content))
            content = said.content if _is_reindented(existing, said) else None
            record, action = _edit(writer, existing, Draft(additions, content))
        else:
            record, action = writer.create(whole.fields, whole.content or ""), "created"
            writer.change.subject = subject(f"add {record.type}", record.title)
        if record.retired:
            writer.change.warnings.append(
                f"{record.short_id} is retired. `zero mem restore` makes it current again."
            )
    return writer.change.saved(record, action)


def update(
    catalog: Catalog,
    prefix: str | None,
    draft: Draft,
    scope: str | None,
    commit: bool | None,
    version: str | None,
) -> Saved:
    if prefix is None and "topic_key" not in draft.fields:
        raise InvalidInputError("Say which record to update, by its id or its topic.")
    if prefix is None:
        topic, project = draft.fields["topic_key"], draft.fields.get("project")
        known = lookup.with_topic(catalog, topic, project, scope)
        if not known and draft.content is None and "title" not in draft.fields:
            raise InvalidInputError(f"The topic {topic} has no record yet. Give it some content.")
        _require_change(draft, naming={"topic_key", "project"})
        return save(
            catalog, draft, known.scope if known else scope or vocabulary.PROJECT, commit, version
        )
    store, record_id = lookup.place_of(catalog, prefix)
    if scope and catalog.store_for(scope) is not store:
        raise InvalidInputError(
            "A record's scope is fixed. Save it anew there, and delete this one."
        )
    _require_change(draft, naming=set())
    with writing(catalog, store, commit) as writer:
        draft = draft._replace(fields=writer.cleaned(draft.fields))
        existing = writer.read(record_id)
        moved = {key: draft.fields[key] for key in ("topic_key", "project") if key in draft.fields}
        if moved:
            require_free_topic(catalog, store, record_id, Draft(existing.fields | moved))
        record, action = _edit(writer, existing, draft, version, ("commit",))
    return writer.change.saved(record, action)


def require_free_topic(catalog: Catalog, store: Store, record_id: str, draft: Draft) -> None:
    holder = _same_topic(catalog, store, draft)
    if holder and holder.id != record_id:
        raise ConflictError(
            f"The topic {holder.topic_key} belongs to {holder.short_id}. "
            "Update that record, or delete it first."
        )


def _require_change(draft: Draft, naming: set[str]) -> None:
    if draft.content is None and not draft.dropped_tags and draft.fields.keys() <= naming:
        raise InvalidInputError("Nothing to change. Give a new title, content, type or tag.")


def _revived(writer: Writer, record: Record, draft: Draft) -> Draft:
    """New words on a topic must not vanish into a record that is retired or merged."""
    if not (record.retired or record.merged_into) or draft.content in (None, record.content):
        return draft
    writer.change.warnings.append(f"{record.short_id} was retired or merged, and is current again.")
    return draft._replace(fields=draft.fields | dict.fromkeys(SETTLING_KEYS))


def _with_defaults(draft: Draft, project: str) -> Draft:
    defaults = {"project": project, "type": vocabulary.DEFAULT_TYPE}
    if topic := draft.fields.get("topic_key"):
        defaults["title"] = vocabulary.title_of_topic(topic)
        defaults["type"] = vocabulary.nearest_type(topic.partition("/")[0])
    return draft._replace(fields=defaults | draft.fields)


def _same_topic(catalog: Catalog, store: Store, draft: Draft) -> Record | None:
    topic = draft.fields.get("topic_key")
    known = topic and lookup.with_topic(catalog, topic, draft.fields.get("project"), store.scope)
    return _current(store, known) if known else None


def _same_statement(catalog: Catalog, store: Store, draft: Draft) -> Record | None:
    content = Redactor()(draft.content or "")
    said = fingerprint(draft.fields["type"], draft.fields["title"], content)
    duplicates = lookup.saying(catalog, said, draft.fields["project"], store.scope)
    # Two topics may say the same.
    duplicate = next(
        (r for r in duplicates if not (r.topic_key and "topic_key" in draft.fields)), None
    )
    return _current(store, duplicate) if duplicate else None


def _is_reindented(record: Record, draft: Draft) -> bool:
    """White space makes no new record, but in code it may be a correction."""
    before, after = (text.strip().split("\n") for text in (record.content, draft.content or ""))
    return len(before) == len(after) and any(
        old.strip() == new.strip() and old.rstrip() != new.rstrip()
        for old, new in zip(before, after, strict=True)
    )


def _current(store: Store, indexed: Record) -> Record | None:
    return store.read(indexed.id).record if store.path(indexed.id).exists() else None


def _edit(
    writer: Writer,
    record: Record,
    draft: Draft,
    version: str | None = None,
    incidental: tuple[str, ...] = _CIRCUMSTANCES,
) -> tuple[Record, Action]:
    if version and version != record.version:
        raise stale(record)
    changes = draft.changes_to(record)
    content = draft.content and writer.redact_new(record.content, draft.content)
    for key, heading in SECTION_KEYS:
        if key in changes:
            text = record.content if content is None else content
            content = markdown.with_section(text, heading, changes[key])
    content = None if content == record.content else content
    if content is None and changes.keys() <= set(incidental):
        writer.change.also_committed.append(Path(record.path))
        return record, "unchanged"
    changes.pop("created", None)
    record = writer.update(record, changes, content)
    writer.change.subject = subject("update", record.title)
    return record, "updated"
