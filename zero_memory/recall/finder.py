"""Puts a question to the local or the team index, with vectors if they are on."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol, TypeVar

from zero_memory.index.corpus import Corpus
from zero_memory.model.filters import Filters, project_names
from zero_memory.model.results import Hit
from zero_memory.recall import symptom
from zero_memory.recall.search import Request, find
from zero_memory.records.catalog import Catalog

if TYPE_CHECKING:
    from zero_memory.recall.context import Context

T = TypeVar("T")


class Index(Protocol):
    def query(self, question: Callable[[Corpus], T]) -> T: ...


class Finder:
    def __init__(self, catalog: Catalog, team: Index | None = None) -> None:
        self._catalog = catalog
        self._team = team
        self._index: Index = team or catalog

    def hits(self, request: Request) -> list[Hit]:
        request = self._with_meaning(request)
        found = self._index.query(lambda corpus: find(corpus, request))
        changed_files = self._catalog.changed_files
        return [
            replace(hit, changed_files=changed_files(hit)) if hit.files else hit for hit in found
        ]

    def context(self, filters: Filters, task: str, budget: int, limit: int | None) -> "Context":
        from zero_memory.recall import context

        own = self._catalog.config.project
        name = next(iter(filters.projects), "all repositories" if self._team else own)
        search = Request(symptom.from_report(task), filters, context.TASK_MATCHES)
        request = context.Request(
            name,
            filters,
            project_names(own, own),
            budget,
            limit,
            self._with_meaning(search) if task.strip() else None,
            self._catalog.changed_files,
        )
        return self._index.query(lambda corpus: context.build_context(corpus, request))

    def _with_meaning(self, request: Request) -> Request:
        asked = request.symptom
        return request._replace(meaning=self._catalog.meaning(asked.title, asked.text))
