"""Reads front matter as its author meant it: scalars stay text, and tags mean nothing."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import yaml
from frontmatter.default_handlers import YAMLHandler

from zero_memory.errors import UnreadableError
from zero_memory.limits import NESTING_DEPTH, RECORD_BYTES
from zero_memory.model.record import KEY_ORDER, Fields

FIRST_LINE = 2  # of the file, after the opening ---
# The library's own boundary swallows the white space that the content starts with.
FRONT_MATTER = YAMLHandler(fm_boundary=re.compile(r"^-{3,}[ \t]*(?:\r?\n|\Z)", re.MULTILINE))

_BaseLoader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_LINE = re.compile(r"[^\n\r\x85\u2028\u2029]*(?:\r\n|[\n\r\x85\u2028\u2029])|.+", re.DOTALL)
_PAIR = re.compile(r"(\w[\w .-]{0,80}):(?:[ \t\xa0]+|(?=\S))(\S.*)")
_BLOCK_SCALAR = re.compile(r"[|>][-+0-9]{0,2}(\s+#.*)?")
_TEXT_AFTER_QUOTES = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+')\s*+[^\s#]""")
_MISREAD = re.compile(r": |:$|\s#|^[#@`%&*!\[{|>,\]}]|^[-?](\s|$)")
_COMMENT = re.compile(r"(?:^|(?<=\s))#(?:\s.*|$)")
_TOO_DEEP = f"the front matter is nested past the limit of {NESTING_DEPTH} levels"
_NULLS = ("~", "null", "Null", "NULL")
_PROSE_KEYS = ("title", "root_cause", "fix_summary", "summary")


class Header(NamedTuple):
    fields: Fields
    lines: list[str]
    spans: dict[str, range]
    """The lines that each top-level key takes up."""


def read_header(text: str) -> Header:
    lines = _LINE.findall(text)
    try:
        fields, starts = FRONT_MATTER.load("".join(_quote_prose(lines)), Loader=_Loader) or ({}, {})
    except yaml.MarkedYAMLError as error:
        raise _explained(error) from None
    except yaml.YAMLError:
        raise UnreadableError(
            "the front matter has a control character", "Remove it.", line=FIRST_LINE
        ) from None
    ends = [*list(starts.values())[1:], len(lines)]
    spans = {
        key: _span(lines, start, end)
        for (key, start), end in zip(starts.items(), ends, strict=False)
    }
    return Header(fields, lines, spans)


def comments(lines: list[str]) -> list[str]:
    """The comment that ends each of these lines, with the space before it. Empty if none does."""
    if not any("#" in line for line in lines):
        return [""] * len(lines)
    repaired = list(_quote_prose(lines))
    value_ends = [0] * (len(lines) + 1)
    for token in yaml.scan("".join(repaired), _BaseLoader):
        start, end = token.start_mark, token.end_mark
        if end.index > start.index:
            value_ends[start.line : end.line] = [RECORD_BYTES] * (end.line - start.line)
            value_ends[end.line] = end.column
        if getattr(token, "style", None) in ("|", ">"):
            indicator = repaired[start.line][start.column :].split()[0]
            value_ends[start.line] = start.column + len(indicator)
    found = []
    for line, read, column in zip(lines, repaired, value_ends, strict=False):
        rest = read[column:].rstrip()
        is_prose = canonical_key(lines[0].partition(":")[0]) in _PROSE_KEYS
        if (
            not rest
            and "#" not in read
            and not is_prose
            and (cut := _COMMENT.search(line.rstrip()))
        ):
            rest = f" {cut[0]}"  # quoting the value has dropped it
        found.append(rest if "#" in rest else "")
    return found


def canonical_key(key: str) -> str:
    """`Root Cause` is `root_cause`. Keys that we do not know keep their spelling."""
    known = key.strip().lower().replace(" ", "_").replace("-", "_")
    return known if known in KEY_ORDER else key


def _span(lines: list[str], start: int, end: int) -> range:
    """Comments and blank lines before the next key are not part of this one."""
    while end > start + 1 and (lines[end - 1].startswith("#") or not lines[end - 1].strip()):
        end -= 1
    return range(start, end)


def _quote_prose(lines: list[str]) -> Iterator[str]:
    """Quote the values that YAML would reject or cut, such as `a: b` and `PR #12`.

    Each line stays at its place, so that errors and edits name the right one.
    """
    index = 0
    while index < len(lines):
        end = index + 1
        pair = _PAIR.fullmatch(lines[index].rstrip())
        while pair and end < len(lines) and lines[end][0] in " \t" and lines[end].strip():
            end += 1
        if pair:
            yield from _repaired(pair[1], pair[2], lines[index + 1 : end])
        else:
            yield lines[index]
        index = end


def _repaired(key: str, first: str, continued: list[str]) -> list[str]:
    value = " ".join([first, *(line.strip() for line in continued if line.strip()[0] != "#")])
    is_prose = canonical_key(key) in _PROSE_KEYS
    if first[0] in "\"'":
        literal = bool(_TEXT_AFTER_QUOTES.match(value))
    elif _BLOCK_SCALAR.fullmatch(first) or (not is_prose and first[0] in "[{&*!#"):
        literal = False
    else:
        value = value if is_prose else _COMMENT.sub("", value).rstrip()
        literal = bool(_MISREAD.search(value))
    if not literal:
        return [f"{key}: {first}\n", *continued]
    quoted = value.replace("'", "''")
    return [f"{key}: '{quoted}'\n", *("\n" for _ in continued)]


def _explained(error: yaml.MarkedYAMLError) -> UnreadableError:
    in_quotes = "quoted scalar" in (error.context or "") and "escape" not in (error.problem or "")
    mark = error.context_mark if in_quotes else error.problem_mark
    line = mark.line + FIRST_LINE if mark else None
    if in_quotes:
        return UnreadableError("a quote is never closed", "Add the closing quote.", line=line)
    if "nesting depth" in (error.problem or ""):  # libyaml looks ahead, and has a limit of its own
        return UnreadableError(_TOO_DEEP, "Flatten it.", line=line)
    return UnreadableError(
        f"invalid YAML ({error.problem})",
        "Indent with spaces, and put a value with special characters in single quotes.",
        line=line,
    )


class _Loader(_BaseLoader):  # type: ignore[misc]
    """Loads the top-level values, and the line of each key. Stops as soon as a limit is passed."""

    _depth = 0
    _size = 0

    def descend_resolver(self, parent: yaml.Node, index: object) -> None:
        """Called on the way into each node, before libyaml's recursion can overflow the stack."""
        self._depth += 1
        if self._depth > NESTING_DEPTH + 1:
            raise _refusal(parent, _TOO_DEEP, "Flatten it.")

    def ascend_resolver(self) -> None:
        self._depth -= 1

    def construct_document(self, root: yaml.Node) -> tuple[Fields, dict[str, int]]:
        if not isinstance(root, yaml.MappingNode):
            raise _refusal(root, "the front matter has no keys", "Write lines of `key: value`.")
        fields, starts = {}, {}
        for key, key_node, node in _pairs(root, canonical_key):
            fields[key] = "" if _means_nothing(key, node) else self._value(node, depth=2)
            starts[key] = key_node.start_mark.line
        return fields, starts

    def _value(self, node: yaml.Node, depth: int) -> Any:
        """An alias is built anew at each use, so that it counts in full towards the limits."""
        self._size += 1 + len(node.value) if isinstance(node, yaml.ScalarNode) else 1
        if self._size > RECORD_BYTES:
            cause = "aliases multiply the front matter past the limit of 1 MiB"
            raise _refusal(node, cause, "Write the values out without aliases.")
        if isinstance(node, yaml.ScalarNode):
            return node.value
        if depth > NESTING_DEPTH:
            raise _refusal(node, _TOO_DEEP, "Flatten it.")
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, depth + 1) for item in node.value]
        return {
            self._value(key_node, depth): self._value(item, depth + 1)
            for _, key_node, item in _pairs(node, str)
        }


def _pairs(
    mapping: yaml.Node, spelled: Callable[[str], str]
) -> Iterator[tuple[str, yaml.Node, yaml.Node]]:
    """Each key, with its own node and its value's. PyYAML would let a second key hide the first."""
    seen = set()
    for key_node, node in mapping.value:
        if not isinstance(key_node, yaml.ScalarNode):
            raise _refusal(key_node, "a key is not plain text", "Put the value in quotes.")
        key = spelled(key_node.value)
        if key in seen:
            raise _refusal(key_node, f"the key {key!r} stands twice", "Keep one of them.")
        seen.add(key)
        yield key, key_node, node


def _means_nothing(key: str, node: yaml.Node) -> bool:
    """Other tools write an unquoted `null` for a key that they leave empty."""
    is_null = isinstance(node, yaml.ScalarNode) and not node.style and node.value in _NULLS
    return is_null and key in KEY_ORDER and key != "title"


def _refusal(node: yaml.Node, cause: str, remedy: str) -> UnreadableError:
    return UnreadableError(cause, remedy, line=node.start_mark.line + FIRST_LINE)
