"""One version of a project's files, as the matcher sees it."""

from collections.abc import Iterable, Mapping

from zero_memory.syntax.source import Source, read_source


class Tree:
    """The given texts, and any other file as `base` has it. Git's versions are subclasses."""

    def __init__(self, texts: Mapping[str, str] | None = None, base: "Tree | None" = None) -> None:
        self._texts = dict(texts or {})
        self._sources: dict[str, Source] = {}
        self._base = base
        self.unread: dict[str, str] = base.unread if base else {}
        """The files that are there and could not be read, each with the reason and a remedy."""

    def text(self, path: str) -> str:
        """Empty for a file that is absent or `unread`."""
        if path not in self._texts:
            self._texts[path] = self._load(path)
        return self._texts[path]

    def source(self, path: str) -> Source | None:
        if path not in self._sources and self.text(path):
            self._sources[path] = read_source(path, self.text(path))
        return self._sources.get(path)

    def files_with(self, words: Iterable[str]) -> list[str]:
        """Those that hold each of the words."""
        if self._base:
            return self._base.files_with(words)
        wanted = list(words)
        return [path for path, text in self._texts.items() if all(w in text for w in wanted)]

    def _load(self, path: str) -> str:
        return self._base.text(path) if self._base else ""
