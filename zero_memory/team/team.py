"""`Memory.team`: this store in the organisation's shared index."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from zero_memory.errors import AmbiguousIdError, NoTeamError, NotFoundError, TeamError
from zero_memory.index import labels
from zero_memory.index.analysis import Analyzer
from zero_memory.index.postgres import schema, writer
from zero_memory.index.postgres.connection import Connection, transaction
from zero_memory.index.postgres.corpus import TeamCorpus
from zero_memory.index.snapshot import Snapshot
from zero_memory.model.filters import Filters
from zero_memory.model.record import Fields, Record
from zero_memory.model.vocabulary import PROJECT
from zero_memory.records.catalog import Catalog
from zero_memory.redaction.redactor import Redactor, describe
from zero_memory.store import locate
from zero_memory.team.plan import Clone, Plan, make_plan
from zero_memory.text import dates

T = TypeVar("T")


class Team:
    """Every method raises `TeamError` if the server cannot be used.

    A `repository` is a published name. By default it is that of this clone's remote.
    """

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._url = catalog.user_config.team_url
        if not self._url:
            raise NoTeamError("No team index is set. Put its postgresql:// URL in ZERO_TEAM_URL.")

    def query(self, question: Callable[[TeamCorpus], T]) -> T:
        """Put a `question` to one state of the index, and return its answer."""
        with transaction(self._url, read_only=True) as connection:
            return question(TeamCorpus(connection, self._catalog.config.language))

    def get(self, id: str, repository: str | None = None) -> Record:
        """Return the published record with this `id`, from one `repository` or from any.

        Raises `NotFoundError` or `AmbiguousIdError` unless exactly one matches.
        """
        found = self.query(lambda corpus: corpus.starting_with(id, repository)) if id else []
        found = [record for record in found if record.id == id] or found
        if not found:
            raise NotFoundError(f"No published record has the id {id[:80]!r}. Search with --team.")
        if len(found) > 1:
            names = ", ".join(f"{r.id} in {r.text('team_repository')}" for r in found)
            raise AmbiguousIdError(
                f"Several records match ({names}). Give the whole id and its repository."
            )
        case = self.query(lambda corpus: corpus.cases_of(found))[0]
        return case if case.id == found[0].id else found[0]

    def publish(self, repository: str | None = None, *, force: bool = False) -> Plan:
        """Send this store's changes and deletions as `repository`, all or none, and return them.

        Personal records are never sent. With `force`, the index is made equal to this clone,
        whatever others have published.
        """
        catalog, clone = self._catalog, self._clone()
        if not locate.is_store(catalog.shared.root) or catalog.shared.scope != PROJECT:
            raise TeamError(
                f"There is no project store at {catalog.shared.root}, so nothing to publish."
            )
        name, language = repository or clone.name, catalog.config.language
        sends_vectors = self._prepare()
        local = self._local(clone)
        with transaction(self._url, read_only=False) as connection:
            rows = writer.RepositoryWriter(connection, name)
            plan = self._plan(connection, name, clone, *local, force)
            rows.remove([*plan.deleted, *(record.id for record in plan.updated)])
            # Files that were written by hand have not been through redaction.
            redact, sent = Redactor(), [*plan.added, *plan.updated]
            clean = (
                _redacted(record, redact) for record in catalog.feedback.track(sent, "Publishing")
            )
            rows.add(clean, Analyzer(language))
            if sends_vectors:
                self._send_vectors(rows, [*sent, *plan.unchanged])
            rows.set_lineage(plan.lineage)
            rows.finish(language)
        if redact.counts:
            catalog.feedback.warn(f"{describe(redact.counts)} The files here still have them.")
        return plan

    def status(self, repository: str | None = None) -> Fields:
        """Return the published repositories, and what a publish as `repository` would change."""
        clone = self._clone()
        name, local = repository or clone.name, self._local(clone)
        with transaction(self._url, read_only=True) as connection:
            if not (settings := schema.settings(connection)):
                pending, listed = make_plan(name, clone, *local, {}, ()), []
            else:
                schema.require_current(connection)
                pending = self._plan(connection, name, clone, *local)
                sql = "SELECT name, language, records, published_at FROM zero_repositories"
                listed = sorted(connection.execute(sql).fetchall())
        repositories = [
            {
                "name": name,
                "language": language,
                "records": records,
                "published": dates.stamp(moment),
            }
            for name, language, records, moment in listed
        ]
        return {
            "pending": pending.to_json(),
            "repositories": repositories,
            "model": settings.get("model"),
        }

    def remove(self, repository: str | None = None) -> Fields:
        """Take a `repository` out of the index, and return its name and how many records went.

        Its files are not touched. Raises `NotFoundError` if it is not published.
        """
        name = repository or self._clone().name
        with transaction(self._url, read_only=False) as connection:
            schema.require_current(connection)
            removed = writer.RepositoryWriter(connection, name).remove_repository()
        if removed is None:
            raise NotFoundError(f"{name} is not published. `zero team status` lists what is.")
        return {"repository": name, "removed": removed}

    def _clone(self) -> Clone:
        return Clone(self._catalog.shared, self._catalog.config.project)

    def _prepare(self) -> bool:
        """Migrate, in a short transaction of its own. True if vectors are to be sent."""
        vectors = self._catalog.index.vectors
        with transaction(self._url, read_only=False) as connection:
            schema.migrate(connection)
            if vectors is None:
                return False
            obstacle = schema.prepare_vectors(
                connection, vectors.embedder.name, vectors.embedder.dimensions
            )
        if obstacle:
            self._catalog.feedback.warn(f"Publishing without vectors: {obstacle}.")
        return obstacle is None

    def _local(self, clone: Clone) -> tuple[dict[str, Record], set[str]]:
        """The project's records, and the ids of its unreadable files."""

        def read(index: Snapshot) -> tuple[dict[str, Record], set[str]]:
            strays = {index.record(number).id for number in index.labelled([labels.STRAY])}
            for stray in strays:
                self._catalog.feedback.warn(f"{stray} says `scope: personal`, so it is not sent.")
            records = (r for r in index.every_record(Filters(scope=PROJECT)) if r.id not in strays)
            unreadable = {index.record(number).id for number in index.unreadable}
            return {r.id: r for r in map(clone.as_published, records)}, unreadable

        return self._catalog.index.query(read)

    def _plan(
        self,
        connection: Connection,
        name: str,
        clone: Clone,
        local: dict[str, Record],
        unreadable: set[str],
        force: bool = False,
    ) -> Plan:
        indexed = writer.indexed_ids(connection, name, self._catalog.config.language)
        return make_plan(
            name, clone, local, unreadable, writer.read_lineage(connection, name), indexed, force
        )

    def _send_vectors(self, rows: writer.RepositoryWriter, records: list[Record]) -> None:
        vectors, lacking = self._catalog.index.vectors, rows.lacking_vectors()
        wanted = self._catalog.feedback.track([r for r in records if r.id in lacking], "Embedding")
        if vectors:
            rows.add_vectors(
                (r.id, vectors.embedder.of_record(_redacted(r, Redactor()))) for r in wanted
            )


def _redacted(record: Record, redact: Redactor) -> Record:
    return replace(
        record, fields=redact(record.fields) | {"id": record.id}, content=redact(record.content)
    )
