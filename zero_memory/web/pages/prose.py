"""Markdown as HTML in which nothing runs and nothing is fetched."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markupsafe import Markup

from zero_memory.model import markdown
from zero_memory.model.record import SECTION_KEYS, Record
from zero_memory.web.pages import pasted

_LINKABLE = ("http://", "https://", "mailto:")
_BARE_URL = re.compile(r"""(https?://[^\s<>"'|\[\]]*[^\s<>"'|\[\].,;:!?()])""")
# Past this, parsing would keep the reader waiting.
_LONGEST = 200_000


def prose(text: str, from_jira: bool = False) -> Markup:
    if len(text) > _LONGEST:
        return Markup("<pre>{}</pre>").format(text)
    return Markup(_MARKDOWN.render(pasted.as_markdown(text, from_jira)))


def record_prose(record: Record) -> Markup:
    """With the root cause and the fix, even where only the front matter has them."""
    html = prose(record.content, record.text("source").startswith("jira:"))
    for key, heading in SECTION_KEYS:
        if record.text(key) and not markdown.section(record.content, heading):
            html += prose(f"## {heading}\n\n{record.text(key)}")
    return html


class _InertMarkdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return url.lower().startswith(_LINKABLE)


def _fit_to_page(state: StateCore) -> None:
    for token in state.tokens:
        if token.tag == "h1":
            token.tag = "h2"  # the title is the page's only h1
        if style := token.attrs.pop("style", None):
            # The Content-Security-Policy refuses a table cell's style attribute.
            token.attrSet("class", str(style).replace("text-align:", "align-"))
        if token.children:
            token.children = list(_with_links(token.children))


def _with_links(tokens: list[Token]) -> Iterator[Token]:
    """A bare address becomes a link, and so does an image."""
    depth = 0
    for token in tokens:
        depth += token.nesting if token.tag == "a" else 0
        if token.type == "image":
            label = f"Image: {token.content or token.attrs['src']}"
            yield from [_text(label)] if depth else _link(str(token.attrs["src"]), label)
        elif token.type == "text" and not depth:
            for index, part in enumerate(_BARE_URL.split(token.content)):
                yield from _link(part, part) if index % 2 else [_text(part)]
        else:
            yield token


def _link(address: str, label: str) -> list[Token]:
    opening = Token("link_open", "a", 1, attrs={"href": address})
    return [opening, _text(label), Token("link_close", "a", -1)]


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)


_MARKDOWN = _InertMarkdown("js-default", {"html": False, "breaks": True, "maxNesting": 20})
_MARKDOWN.core.ruler.push("fit_to_page", _fit_to_page)
