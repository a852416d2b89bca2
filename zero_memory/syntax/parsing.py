"""Asks a tree-sitter grammar where a file's definitions, strings and comments are.

Only positions are kept, since a syntax tree takes many times the memory of its source. Code that
does not parse, as most C with macros does not, gives whatever the grammar recovers.
"""

import re
from functools import cache, lru_cache
from importlib import import_module
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node

from zero_memory.syntax.languages import COMPONENT, CPP, C, Language
from zero_memory.syntax.tokens import Span

# What stands around or before a definition, and belongs to it.
_WRAPPERS = {
    *("decorated_definition", "export_statement", "expression_statement", "lexical_declaration"),
    *("template_declaration", "type_declaration", "variable_declaration"),
}
_PREFIXES = {"attribute_item", "decorator"}
_CLOSER_OF = {b"(": b")", b"[": b"]", b"{": b"}"}
_NAMING_FIELDS = ("declarator", "left", "property", "name", "type")
_OUTSIDE_SCRIPT = re.compile(rb"(?s)(?:\A|</script>).*?(?:<script\b[^>]*>|\Z)")
_CONDITIONAL = re.compile(rb"(?m)^[ \t]*#[ \t]*(if|el|endif)(?:.*\\\n)*.*")
_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class Definition(NamedTuple):
    start: int
    end: int
    name: str
    is_function: bool


class Parsed(NamedTuple):
    """Each list is in the order of the file, with what is outer before what is inner."""

    definitions: list[Definition]
    spans: list[Span]


def parse(code: bytes, language: Language) -> Parsed:
    grammar, query = _load(language)
    tree = tree_sitter.Parser(grammar).parse(_parsable(code, language))
    definitions, spans = set(), set()
    for _, captures in tree_sitter.QueryCursor(query).matches(tree.root_node):
        if "name" in captures:
            definitions.add(_definition(captures))
            continue
        for kind, nodes in captures.items():
            spans.update(_spans(kind, nodes[0], language))
    return Parsed(
        sorted(definitions, key=lambda found: (found.start, -found.end, found.name)),
        sorted(spans, key=lambda span: (span.start, span.end > span.start, -span.end, span.kind)),
    )


@cache
def _load(language: Language) -> tuple[tree_sitter.Language, tree_sitter.Query]:
    module, function = language.grammar.split(".")
    grammar = tree_sitter.Language(getattr(import_module(f"tree_sitter_{module}"), function)())
    return grammar, tree_sitter.Query(grammar, language.query)


def _parsable(code: bytes, language: Language) -> bytes:
    """With spaces in the place of what would mislead the grammar. Those parts are still tokens."""
    if language is COMPONENT:
        return _OUTSIDE_SCRIPT.sub(lambda markup: markup[0].translate(_SPACES), code)
    return _without_conditionals(code) if language in (C, CPP) else code


def _without_conditionals(code: bytes) -> bytes:
    """An `#if` may stand in mid-statement, and each of its branches may open the same brace."""
    parsable = bytearray(code)
    branch_starts: list[int | None] = []  # None for a first branch, which always stays
    for directive in _CONDITIONAL.finditer(code):
        start, end = directive.span()
        if directive[1] == b"if":
            branch_starts.append(None)
        elif branch_starts:
            branch = branch_starts.pop()
            if branch is not None and not _is_self_contained(parsable[branch:start]):
                start = branch
            if directive[1] == b"el":
                branch_starts.append(end)
        parsable[start:end] = code[start:end].translate(_SPACES)
    return bytes(parsable)


def _is_self_contained(branch: bytearray) -> bool:
    return branch.count(b"{") == branch.count(b"}") > 0


def _definition(captures: dict[str, list[Node]]) -> Definition:
    is_function = "function" in captures
    node = captures["function" if is_function else "class"][0]
    name = ".".join(_name(part) for part in [*captures.get("owner", ()), *captures["name"]])
    while (parent := node.parent) and parent.type in _WRAPPERS and _is_only_one(node, parent):
        node = parent
    start, previous = node.start_byte, node.prev_named_sibling
    while previous and (previous.is_extra or previous.type in _PREFIXES):
        start = start if previous.is_extra else previous.start_byte
        previous = previous.prev_named_sibling
    return Definition(start, node.end_byte, name, is_function)


def _is_only_one(node: Node, parent: Node) -> bool:
    """In `const a = () => 1, b = () => 2`, neither can have the whole statement."""
    return sum(child.type == node.type for child in parent.named_children) == 1


def _name(node: Node) -> str:
    """Without the pointers, parameters and type arguments around it."""
    owners = ""
    while node.type != "setter":  # Ruby's `total=` is not `total`
        inner = next(filter(None, map(node.child_by_field_name, _NAMING_FIELDS)), None)
        if inner is None and node.type.endswith(("declarator", "pointer_type")):
            inner = next(reversed(node.named_children), None)
        if inner is None:
            break
        if owner := node.child_by_field_name("scope"):
            owners += f"{_name(owner)}."
        node = inner
    text = "".join((node.text or b"").decode(errors="replace").split())
    return owners + text.strip("'\"").replace("::", ".").replace(":", ".")


def _spans(kind: str, node: Node, language: Language) -> list[Span]:
    start, end = node.start_byte, node.end_byte
    if kind in ("string", "skip", "import"):
        return [Span(start, end, kind)]
    if kind == "indented":
        head = (node.parent or node).start_byte
        return [Span(start, start, "{", head), Span(end, end, "}", head)]
    if kind == "single":
        return [Span(start, start, "tuple", start)]
    is_idle = kind == "bare" or (kind == "group" and not _changes_binding(node, language))
    if is_idle and node.children[0].type == "(" and node.children[-1].type == ")":
        return [Span(start, start + 1, "skip"), Span(end - 1, end, "skip")]
    return []


def _changes_binding(group: Node, language: Language) -> bool:
    """Each language has its own precedence, so its grammar is asked, about a small stand-in.

    For `flags == (ON | READY)` that is `x == x | x`. If `x | x` is no node there, brackets matter.
    """
    parent = group.parent
    if parent is None or parent.type == group.type:
        return False
    if parent.start_byte != group.start_byte and parent.end_byte != group.end_byte:
        return False  # what stands on both sides of it holds it together
    content = _parts(group)[1:-1]
    while len(content) == 1 and content[0].type == group.type:
        content = _parts(content[0])[1:-1]
    if len(content) != 1 or not content[0].child_count:
        return False
    around = _parts(parent)
    place = around.index(group)
    before, inside, after = around[:place], _parts(content[0]), around[place + 1 :]
    return _binds_otherwise(language, _stand_in(before), _stand_in(inside), _stand_in(after))


def _parts(node: Node) -> list[Node]:
    return [child for child in node.children if not child.is_extra]


def _stand_in(nodes: list[Node]) -> bytes:
    words = []
    for node in nodes:
        text = node.text or b""
        if not node.is_named:
            words.append(text)
        elif "argument" in node.type and text[:1] in _CLOSER_OF:
            words.append(text[:1] + b"x" + _CLOSER_OF[text[:1]])
        else:
            words.append(text if node.type == "operator_identifier" else b"x")
    return b" ".join(words)


@lru_cache(maxsize=4096)
def _binds_otherwise(language: Language, before: bytes, inside: bytes, after: bytes) -> bool:
    opening, closing = language.expression.encode().split(b"%s")
    start = len(opening + before) + 1
    end = start + len(inside)
    parser = tree_sitter.Parser(_load(language)[0])
    root = parser.parse(b"%s%s %s %s%s" % (opening, before, inside, after, closing)).root_node
    found = root.descendant_for_byte_range(start, end)
    return not root.has_error and found is not None and found.byte_range != (start, end)
