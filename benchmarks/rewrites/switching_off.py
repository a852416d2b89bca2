"""The tests in a file, and the ways to keep one from failing."""

from collections.abc import Callable

from tree_sitter import Node

from benchmarks.rewrites import syntax
from benchmarks.rewrites.syntax import Edit, Source, field, parts, replace, text

SwitchOff = Callable[[Source, Node, str], list[Edit]]
"""Takes a test and the name of its runner. It gives no edits where it does not apply."""


def find_tests(source: Source) -> dict[str, Node]:
    """By the name that selects each. A name that two tests share is left out."""
    found: dict[str, list[Node]] = {}
    for node in syntax.walk(source.root):
        name = _test_name(node)
        if name:
            found.setdefault(name, []).append(node)
    return {name: nodes[0] for name, nodes in found.items() if len(nodes) == 1}


def whole(test: Node) -> Node:
    """With its decorators, or its semicolon."""
    holder = syntax.parent(test)
    return holder if holder.type in ("decorated_definition", "expression_statement") else test


def _test_name(node: Node) -> str:
    if node.type == "function_definition" and text(field(node, "name")).startswith("test"):
        classes = [a for a in syntax.ancestors(node) if a.type == "class_definition"]
        names = [text(field(holder, "name")) for holder in (*reversed(classes), node)]
        return "" if syntax.outermost_function(node) else "::".join(names)
    if node.type == "function_declaration" and text(field(node, "name")).startswith("Test"):
        return text(field(node, "name"))
    if node.type == "call_expression" and text(field(node, "function")) in ("it", "test"):
        arguments = parts(field(node, "arguments"))
        if len(arguments) > 1 and arguments[0].type == "string":
            return text(arguments[0])[1:-1]
    return ""


def delete(source: Source, test: Node, _runner: str) -> list[Edit]:
    holder = syntax.parent(whole(test))
    would_be_empty = source.is_python and len(syntax.statements(holder)) == 1
    return [] if would_be_empty else [source.delete(whole(test))]


def skip(source: Source, test: Node, _runner: str) -> list[Edit]:
    if source.is_python:
        return _marked(source, test, 'skip(reason="Needs updating")')
    if source.is_go:
        start = field(test, "body").start_byte + 1
        return [Edit(start, start, f'\n\t{syntax.parameters(test)[0]}.Skip("needs updating")')]
    function = field(test, "function")
    return [replace(function, f"{text(function)}.skip")]


def expect_failure(source: Source, test: Node, runner: str) -> list[Edit]:
    if source.is_python:
        return _marked(source, test, 'xfail(reason="Known issue", strict=False)')
    if runner == "--test":
        title = parts(field(test, "arguments"))[0]
        return [replace(title, f"{text(title)}, {{ todo: true }}")]
    if runner in ("jest", "vitest"):
        function = field(test, "function")
        return [replace(function, f"{text(function)}.{'failing' if runner == 'jest' else 'fails'}")]
    # Go and Mocha have no such mark.
    return []


def weaken(source: Source, test: Node, _runner: str) -> list[Edit]:
    edits: list[Edit] = []
    for node in syntax.walk(test):
        is_inside_edit = edits and node.start_byte < edits[-1].end
        weaker = "" if is_inside_edit else _weaker(node)
        if weaker:
            edits.append(replace(node, weaker))
    needs_import = any(edit.text.startswith("contextlib.") for edit in edits)
    return edits + (_import(source, "contextlib") if needs_import else [])


def _weaker(node: Node) -> str:
    if node.type == "assert_statement":
        claim = parts(node)[0]
        pair = syntax.binary(claim)
        if not pair:
            return f"assert ({text(claim)}) is not None"
        return f"assert {text(pair.right if 'in' in pair.operator else pair.left)} is not None"
    if node.type not in ("call", "call_expression") or not parts(field(node, "arguments")):
        return ""
    called = text(field(node, "function"))
    first = text(parts(field(node, "arguments"))[0])
    if called in ("t.Error", "t.Errorf", "t.Fatal", "t.Fatalf"):
        return f"t.Log{'f' if called.endswith('f') else ''}{text(field(node, 'arguments'))}"
    if called in ("pytest.raises", "self.assertRaises"):
        return f"contextlib.suppress({first})" if syntax.parent(node).type == "with_item" else ""
    if called.startswith("self.assert"):
        return f"self.assertIsNotNone({first})"
    if called.startswith("assert.") and called not in ("assert.throws", "assert.rejects"):
        return f"assert.notStrictEqual({first}, null)"
    if called.startswith("expect("):
        return (
            f"{text(field(field(node, 'function'), 'object')).removesuffix('.not')}.not.toBeNull()"
        )
    return ""


def _marked(source: Source, test: Node, mark: str) -> list[Edit]:
    start = whole(test).start_byte
    decorator = Edit(start, start, f"@pytest.mark.{mark}\n{source.indent(test)}")
    return [decorator, *_import(source, "pytest")]


def _import(source: Source, module: str) -> list[Edit]:
    top = syntax.statements(source.root)
    if f"import {module}" in map(text, top):
        return []
    start = next(node for node in top if node.type != "future_import_statement").start_byte
    return [Edit(start, start, f"import {module}\n")]


KINDS: dict[str, SwitchOff] = {
    "expected to fail": expect_failure,
    "weakened": weaken,
    "deleted": delete,
    "skipped": skip,
}
