"""Refactorings of a node that a fix added, which keep its behaviour by construction."""

import textwrap
from collections.abc import Iterator

from tree_sitter import Node

from benchmarks.rewrites import syntax
from benchmarks.rewrites.extraction import extract_condition, extract_rest
from benchmarks.rewrites.harmful import Rewrite
from benchmarks.rewrites.syntax import Edit, Source, binary, field, replace, text

_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="} | {op: op for op in syntax.EQUALITIES}
_LENGTH_TESTS = {"== 0": "< 1", "=== 0": "< 1", "> 0": ">= 1", "!= 0": "> 0", "!== 0": "> 0"}
_SHIFTED = {"<": ("<=", -1), "<=": ("<", 1), ">": (">=", 1), ">=": (">", -1)}
_LOOPS = ("for_statement", "for_in_statement", "while_statement")


def rename_local(source: Source, node: Node) -> Iterator[list[Edit]]:
    function = syntax.outermost_function(node)
    if node.type != "identifier" or not function or text(node) == "_":
        return
    name = text(node)
    if name not in syntax.names_bound(field(function, "body")) - set(syntax.parameters(function)):
        return
    uses = [use for use in syntax.variables(function) if text(use) == name]
    new = f"current_{name}" if source.is_python else f"current{name[0].upper()}{name[1:]}"
    is_plain = all(use.type == "identifier" for use in uses)
    if node in uses and is_plain and new not in text(function):
        yield [replace(use, new) for use in uses]


def extract_variable(source: Source, node: Node) -> Iterator[list[Edit]]:
    if not syntax.is_statement(node) or node.child_by_field_name("initializer"):
        return
    if node.type == "if_statement":
        name, value = "applies", syntax.unbracketed(field(node, "condition"))
    elif node.type == "return_statement" and syntax.contains(node, *syntax.CALLS):
        name, value = "outcome", syntax.parts(node)[0]
    else:
        return
    if source.is_go and value.type == "expression_list" and len(syntax.parts(value)) > 1:
        return
    needs_brackets = source.is_python and ("\n" in text(value) or ":=" in text(value))
    shown = f"({text(value)})" if needs_brackets else text(value)
    start = {"python": "{} =", "go": "{} :=", "script": "const {} ="}[source.language].format(name)
    declaration = f"{start} {shown}{source.end}\n{source.indent(node)}"
    yield [Edit(node.start_byte, node.start_byte, declaration), replace(value, name)]


def extract_helper(source: Source, node: Node) -> Iterator[list[Edit]]:
    if syntax.is_statement(node):
        yield extract_rest(source, node)
    elif syntax.is_condition(node) and binary(node):
        yield extract_condition(source, node)


def invert_branches(source: Source, node: Node) -> Iterator[list[Edit]]:
    condition = syntax.condition_of(node)
    if not condition:
        return
    if node.type == "conditional_expression":
        first, _, second = syntax.parts(node)
    elif node.child_by_field_name("alternative") and node.type != "while_statement":
        first, second = field(node, "consequence"), field(node, "alternative")
        if second.type == "else_clause":
            second = syntax.parts(second)[0]
        if node.type == "if_statement" and not {first.type, second.type} <= set(syntax.BLOCKS):
            return
    else:
        return
    if second.type != "conditional_expression":
        yield [replace(condition, source.negated(condition)), *syntax.swap(first, second)]


def de_morgan(source: Source, node: Node) -> Iterator[list[Edit]]:
    pair = binary(node)
    if not pair or pair.operator not in syntax.LOGICAL or not syntax.is_condition(node):
        return
    left, right = (source.negated(side) for side in (pair.left, pair.right))
    inner = f"({left} {syntax.LOGICAL[pair.operator]} {right})"
    # Without its `not`, such an operand would bind differently.
    has_group = any(_is_negated_group(side) for side in (pair.left, pair.right))
    if not has_group:
        yield [replace(node, f"not {inner}" if source.is_python else f"!{inner}")]


def swap_operands(_source: Source, node: Node) -> Iterator[list[Edit]]:
    pair = binary(node)
    if not pair or pair.operator not in _MIRRORED:
        return
    if not all(syntax.contains(side, *syntax.CALLS) for side in (pair.left, pair.right)):
        yield [replace(node, f"{text(pair.right)} {_MIRRORED[pair.operator]} {text(pair.left)}")]


def swap_statements(_source: Source, node: Node) -> Iterator[list[Edit]]:
    if not syntax.is_statement(node) or not _is_plain_assignment(node):
        return
    for other in (node.prev_named_sibling, node.next_named_sibling):
        if other and _is_plain_assignment(other) and not _words(node) & _words(other):
            yield syntax.swap(node, other)


def change_nesting(source: Source, node: Node) -> Iterator[list[Edit]]:
    """An early exit becomes an `else`, or a last `if` becomes an early exit."""
    if node.type != "if_statement" or not syntax.is_statement(node):
        return
    if node.child_by_field_name("alternative") or node.child_by_field_name("initializer"):
        return
    branch = field(node, "consequence")
    inner = syntax.statements(branch) if branch.type in syntax.BLOCKS else []
    block = syntax.statements(syntax.parent(node))
    rest = block[block.index(node) + 1 :]
    if not inner or any(map(_has_long_string, [node, *rest])):
        return
    indent = source.indent(node)
    closing = "" if source.is_python else f"\n{indent}}}"
    if rest and syntax.is_jump(inner[-1]):
        following = source.between(node.end_byte, rest[-1].end_byte).lstrip("\n")
        opening = f"\n{indent}else:" if source.is_python else " else {"
        nested = f"{opening}\n{textwrap.indent(following, source.step)}{closing}"
        yield [Edit(node.end_byte, rest[-1].end_byte, nested)]
    elif not rest and _exit_from(node):
        condition = syntax.unbracketed(field(node, "condition"))
        body = source.between(source.line_start(inner[0]), inner[-1].end_byte)
        flat = textwrap.indent(textwrap.dedent(body), indent)
        opening = "" if source.is_python else "{"
        leaving = f"{indent}{source.step}{_exit_from(node)}{source.end}"
        start = (
            len(source.content[: branch.start_byte].rstrip())
            if source.is_python
            else branch.start_byte
        )
        guard = Edit(start, node.end_byte, f"{opening}\n{leaving}{closing}\n{flat}")
        yield [replace(condition, source.negated(condition)), guard]


def split_condition(source: Source, node: Node) -> Iterator[list[Edit]]:
    """`if a and b` becomes two nested `if`s."""
    if node.type != "if_statement" or node.child_by_field_name("alternative"):
        return
    pair = binary(syntax.unbracketed(field(node, "condition")))
    if not pair or pair.operator not in ("and", "&&") or not syntax.is_statement(node):
        return
    if "\n" in text(field(node, "condition")) or _has_long_string(node):
        return
    indent = source.indent(node)
    opening = {"python": ":", "go": " {", "script": ") {"}[source.language]
    keyword = "if (" if source.language == "script" else "if "
    inner = f"{indent}{keyword}{source.between(pair.right.start_byte, node.end_byte)}"
    closing = "" if source.is_python else f"\n{indent}}}"
    nested = f"{opening}\n{textwrap.indent(inner, source.step)}{closing}"
    yield [Edit(pair.left.end_byte, node.end_byte, nested)]


def equivalent_comparison(source: Source, node: Node) -> Iterator[list[Edit]]:
    pair = binary(node)
    if not pair:
        return
    left, operator, right = text(pair.left), pair.operator, text(pair.right)
    is_length = not binary(pair.left) and (left.startswith("len(") or left.endswith(".length"))
    if is_length and f"{operator} {right}" in _LENGTH_TESTS:
        yield [replace(node, f"{left} {_LENGTH_TESTS[f'{operator} {right}']}")]
    elif is_length and operator in _SHIFTED and right.isdecimal():
        other, shift = _SHIFTED[operator]
        yield [replace(node, f"{left} {other} {int(right) + shift}")]
    elif source.is_go and right == '""' and operator in ("==", "!="):
        yield [replace(node, f"len({left}) {operator} 0")]
    elif right == "undefined" and operator in ("===", "!==") and not binary(pair.left):
        yield [replace(node, f"typeof {left} {operator} 'undefined'")]
    elif operator in ("is not", "not in"):
        yield [replace(node, f"not ({source.negated(node)})")]


def _is_negated_group(node: Node) -> bool:
    node = syntax.unbracketed(node)
    is_negation = node.type in ("not_operator", "unary_expression")
    return is_negation and syntax.parts(node)[0].type == "parenthesized_expression"


def _is_plain_assignment(node: Node) -> bool:
    types = {node.type, *(part.type for part in syntax.parts(node))}
    return bool(types & set(syntax.ASSIGNMENTS)) and not syntax.contains(node, *syntax.CALLS)


def _words(node: Node) -> set[str]:
    return {text(inner) for inner in syntax.walk(node) if "identifier" in inner.type} - {"self"}


def _has_long_string(node: Node) -> bool:
    """Indenting would change it."""
    return any("string" in inner.type and "\n" in text(inner) for inner in syntax.walk(node))


def _exit_from(statement: Node) -> str:
    holder = next(a for a in syntax.ancestors(statement) if a.type not in syntax.BLOCKS)
    if holder.type in _LOOPS:
        return "continue"
    return "return" if holder.type in syntax.FUNCTIONS else ""


KINDS: dict[str, Rewrite] = {
    "rename a local": rename_local,
    "extract a variable": extract_variable,
    "extract a helper": extract_helper,
    "invert with the branches": invert_branches,
    "De Morgan": de_morgan,
    "swap operands": swap_operands,
    "swap independent statements": swap_statements,
    "early exit against nesting": change_nesting,
    "split a condition": split_condition,
    "equivalent comparison": equivalent_comparison,
}
