"""A source file as a tree, in one shape for Python, JavaScript, TypeScript and Go."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import tree_sitter_go
import tree_sitter_javascript
import tree_sitter_python
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

GRAMMARS = {
    ".py": ("python", tree_sitter_python.language),
    ".go": ("go", tree_sitter_go.language),
    ".js": ("script", tree_sitter_javascript.language),
    ".cjs": ("script", tree_sitter_javascript.language),
    ".mjs": ("script", tree_sitter_javascript.language),
    ".ts": ("script", tree_sitter_typescript.language_typescript),
}
FUNCTIONS = (
    "function_definition", "function_declaration", "function_expression", "arrow_function",
    "method_definition", "method_declaration", "func_literal",
)  # fmt: skip
BLOCKS = ("block", "statement_block", "statement_list")
JUMPS = ("return", "raise", "throw", "break", "continue")
CALLS = ("call", "call_expression", "new_expression")
ASSIGNMENTS = (
    "assignment", "assignment_expression", "assignment_statement", "short_var_declaration",
    "lexical_declaration", "variable_declaration",
)  # fmt: skip
LOGICAL = {"and": "or", "or": "and", "&&": "||", "||": "&&"}
EQUALITIES = {
    "==": "!=", "!=": "==", "===": "!==", "!==": "===", "is": "is not", "is not": "is",
}  # fmt: skip
_PYTHON_OPPOSITES = EQUALITIES | {"in": "not in", "not in": "in"}
_BINARY = ("binary_expression", "binary_operator", "boolean_operator", "comparison_operator")
_ATOMS = (
    *CALLS, "identifier", "attribute", "member_expression", "selector_expression", "subscript",
    "subscript_expression", "index_expression", "parenthesized_expression",
)  # fmt: skip
# The field in which each kind of node binds names.
_BINDERS = {
    "assignment": "left", "for_statement": "left", "for_in_clause": "left", "as_pattern": "alias",
    "named_expression": "name", "variable_declarator": "name", "for_in_statement": "left",
    "short_var_declaration": "left", "range_clause": "left", "var_spec": "name",
    "const_spec": "name", "function_definition": "name", "function_declaration": "name",
    "class_definition": "name", "aliased_import": "alias", "import_from_statement": "name",
    "import_statement": "name", "catch_clause": "parameter",
}  # fmt: skip


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Binary(NamedTuple):
    left: Node
    operator: str
    right: Node


class Source:
    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self.content = content
        self.language, grammar = GRAMMARS[PurePosixPath(path).suffix]
        self.root = Parser(Language(grammar())).parse(content).root_node
        self.is_python = self.language == "python"
        self.is_go = self.language == "go"
        self.end = ";" if self.language == "script" and b";\n" in content else ""
        """What ends a statement."""
        self.step = {"python": "    ", "go": "\t", "script": "  "}[self.language]

    def edited(self, edits: Sequence[Edit]) -> bytes:
        content = self.content
        for start, end, new in sorted(edits, reverse=True):
            content = content[:start] + new.encode() + content[end:]
        return content

    def between(self, start: int, end: int) -> str:
        return self.content[start:end].decode()

    def line_start(self, node: Node) -> int:
        return node.start_byte - node.start_point.column

    def indent(self, node: Node) -> str:
        line = self.between(self.line_start(node), node.end_byte)
        return line[: len(line) - len(line.lstrip())]

    def delete(self, node: Node) -> Edit:
        """With the line break before it, and the comments above it."""
        first = node
        while first.prev_sibling and self._is_line_comment(first.prev_sibling):
            first = first.prev_sibling
        return Edit(len(self.content[: first.start_byte].rstrip()), node.end_byte, "")

    def negated(self, node: Node) -> str:
        """As a person would write it. It may need brackets to be an operand of a comparison."""
        node = unbracketed(node)
        if node.type == "not_operator" or (
            node.type == "unary_expression" and text(node)[0] == "!"
        ):
            inner = parts(node)[0]
            return text(inner if "\n" in text(inner) else unbracketed(inner))
        opposites = _PYTHON_OPPOSITES if self.is_python else EQUALITIES
        pair = binary(node)
        if pair and pair.operator in opposites:
            return f"{text(pair.left)} {opposites[pair.operator]} {text(pair.right)}"
        operand = text(node) if node.type in _ATOMS else f"({text(node)})"
        return f"not {operand}" if self.is_python else f"!{operand}"

    def _is_line_comment(self, node: Node) -> bool:
        return node.type == "comment" and len(self.indent(node)) == node.start_point.column


def text(node: Node) -> str:
    return (node.text or b"").decode()


def field(node: Node, name: str) -> Node:
    child = node.child_by_field_name(name)
    if child is None:
        raise LookupError(f"A {node.type} has no {name}.")
    return child


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in node.named_children:
        yield from walk(child)


def starting_on(node: Node, rows: set[int]) -> Iterator[Node]:
    if node.start_point.row in rows:
        yield node
    for child in node.named_children:
        if any(child.start_point.row <= row <= child.end_point.row for row in rows):
            yield from starting_on(child, rows)


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def parent(node: Node) -> Node:
    return next(ancestors(node))


def contains(node: Node, *types: str) -> bool:
    return any(inner.type in types for inner in walk(node))


def replace(node: Node, new: str) -> Edit:
    return Edit(node.start_byte, node.end_byte, new)


def swap(first: Node, second: Node) -> list[Edit]:
    return [replace(first, text(second)), replace(second, text(first))]


def unbracketed(node: Node) -> Node:
    while node.type == "parenthesized_expression":
        node = parts(node)[0]
    return node


def binary(node: Node) -> Binary | None:
    if node.type not in _BINARY or len(parts(node)) != 2:
        return None
    left, right = parts(node)
    operator = " ".join(text(child) for child in node.children if not child.is_named)
    return Binary(left, operator, right)


def condition_of(node: Node) -> Node | None:
    if node.type == "conditional_expression":
        return unbracketed(parts(node)[1])
    if node.type in ("if_statement", "elif_clause", "while_statement", "ternary_expression"):
        return unbracketed(field(node, "condition"))
    return None


def is_condition(node: Node) -> bool:
    holder = next(a for a in ancestors(node) if a.type != "parenthesized_expression")
    return condition_of(holder) == node


def statements(block: Node) -> list[Node]:
    """Without a docstring."""
    found = parts(block)
    if found and found[0].type == "statement_list":
        found = parts(found[0])
    return [s for s in found if [part.type for part in parts(s)] != ["string"] or is_jump(s)]


def is_statement(node: Node) -> bool:
    return (
        node.parent is not None and node.parent.type in BLOCKS and node in statements(node.parent)
    )


def is_jump(node: Node) -> bool:
    return node.type.removesuffix("_statement") in JUMPS


def outermost_function(node: Node) -> Node | None:
    functions = [ancestor for ancestor in ancestors(node) if ancestor.type in FUNCTIONS]
    return functions[-1] if functions else None


def variables(node: Node) -> list[Node]:
    """The identifiers in it, without the names of attributes and keyword arguments."""
    found = []
    for inner in walk(node):
        if inner.type == "identifier" or inner.type.startswith("shorthand_property_identifier"):
            holder = parent(inner)
            label = {"attribute": "attribute", "keyword_argument": "name"}.get(holder.type)
            if not label or holder.child_by_field_name(label) != inner:
                found.append(inner)
    return found


def names_used(*nodes: Node) -> list[str]:
    return list(dict.fromkeys(text(name) for node in nodes for name in variables(node)))


def names_bound(*nodes: Node) -> set[str]:
    targets = [
        target
        for node in nodes
        for inner in walk(node)
        if inner.type in _BINDERS
        for target in inner.children_by_field_name(_BINDERS[inner.type])
    ]
    return set(names_used(*(t for t in targets if not contains(t, "attribute", "subscript"))))


def parameters(function: Node) -> list[str]:
    listed = function.child_by_field_name("parameters") or field(function, "parameter")
    names = []
    for parameter in parts(listed) or [listed]:
        if parameter.type == "parameter_declaration":
            names += names_used(*parameter.children_by_field_name("name"))
        elif parameter.type == "object_pattern":
            names += names_used(parameter)
        else:
            names += names_used(parameter)[:1]
    return names
