"""Changes to a node that a fix added, which may bring its bug back. Its tests decide."""

from collections.abc import Callable, Iterator

from tree_sitter import Node

from benchmarks.rewrites import syntax
from benchmarks.rewrites.extraction import extract_rest
from benchmarks.rewrites.syntax import Edit, Source, binary, replace, text

Rewrite = Callable[[Source, Node], Iterator[list[Edit]]]

_OTHER_TRUTH = {"True": "False", "False": "True", "true": "false", "false": "true"}
_OTHER_BOUND = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}


def negate(source: Source, node: Node) -> Iterator[list[Edit]]:
    pair = binary(node)
    if syntax.is_condition(node) or (pair and pair.operator in syntax.EQUALITIES):
        yield [replace(node, source.negated(node))]
    elif node.type in ("true", "false"):
        yield [replace(node, _OTHER_TRUTH[text(node)])]


def drop_operand(_source: Source, node: Node) -> Iterator[list[Edit]]:
    pair = binary(node)
    if pair and pair.operator in (*syntax.LOGICAL, "??", "+", "-", "|"):
        yield [replace(node, text(pair.left))]
        if pair.operator in syntax.LOGICAL:
            yield [replace(node, text(pair.right))]


def shift_bound(_source: Source, node: Node) -> Iterator[list[Edit]]:
    pair = binary(node)
    if pair and pair.operator in _OTHER_BOUND:
        yield [Edit(pair.left.end_byte, pair.right.start_byte, f" {_OTHER_BOUND[pair.operator]} ")]
    if node.type in ("integer", "number", "int_literal") and text(node).isdecimal():
        holder = syntax.parent(node)
        if binary(holder) or holder.type.startswith(("slice", "subscript", "index", "argument")):
            yield [replace(node, str(int(text(node)) + 1))]


def reorder(_source: Source, node: Node) -> Iterator[list[Edit]]:
    """A statement changes places with its neighbour, or a guard with what it protects."""
    pair = binary(node)
    if pair and pair.operator in syntax.LOGICAL and not _are_unrelated(pair.left, pair.right):
        yield syntax.swap(pair.left, pair.right)
    if not syntax.is_statement(node):
        return
    block = syntax.statements(syntax.parent(node))
    place = block.index(node)
    for first in range(max(place - 1, 0), min(place + 1, len(block) - 1)):
        earlier, later = block[first : first + 2]
        # Nobody moves code behind a return, or above a declaration that it needs.
        defined = syntax.names_bound(earlier) - _bound_before(earlier)
        if syntax.is_jump(later) or defined & set(syntax.names_used(later)):
            continue
        if not _are_unrelated(earlier, later):
            yield syntax.swap(earlier, later)


def move_without_line(source: Source, node: Node) -> Iterator[list[Edit]]:
    if syntax.is_statement(node) and len(syntax.statements(syntax.parent(node))) > 1:
        is_needed = syntax.names_bound(node) - _bound_before(node) and node.type != "if_statement"
        if not is_needed and not syntax.is_jump(node):
            yield extract_rest(source, node, without=node)


def _are_unrelated(first: Node, second: Node) -> bool:
    """Their order hardly ever matters, so a test run would be wasted."""
    first_names, second_names = (set(syntax.names_used(node)) for node in (first, second))
    has_exit = syntax.contains(first, *(f"{jump}_statement" for jump in syntax.JUMPS))
    share_this = syntax.contains(first, "this") and syntax.contains(second, "this")
    return not (has_exit or share_this or first_names & second_names)


def _bound_before(statement: Node) -> set[str]:
    function = syntax.outermost_function(statement)
    if not function:
        return set()
    earlier = [n for n in syntax.variables(function) if n.end_byte <= statement.start_byte]
    return set(map(text, earlier))


KINDS: dict[str, Rewrite] = {
    "negate": negate,
    "drop an operand": drop_operand,
    "shift a bound": shift_bound,
    "reorder": reorder,
    "move into a helper without a line": move_without_line,
}
