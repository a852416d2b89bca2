"""Moves code out of a function into a new helper, which goes at the end of its class or file."""

from tree_sitter import Node

from benchmarks.rewrites import syntax
from benchmarks.rewrites.syntax import Edit, Source, field, names_bound, names_used, text

# These mean something else in another function.
_TIED_TO_FUNCTION = (
    "yield", "yield_expression", "await", "await_expression", "global_statement", "super",
    "defer_statement", "type_parameter_list",
)  # fmt: skip


def extract_rest(source: Source, node: Node, without: Node | None = None) -> list[Edit]:
    """Move the rest of a function, from `node` or as little before it as can be."""
    function = syntax.outermost_function(node)
    if not function or not _can_be_split(function):
        return []
    body = syntax.statements(field(function, "body"))
    starts = [n for n, statement in enumerate(body) if statement.start_byte <= node.start_byte]
    if not starts:
        return []
    start = next(n for n in reversed(starts) if _can_start_at(source, function, body, n))
    if body[start] == without and start > 0:
        # Or the helper would hold nothing from before the lost line.
        start = next(n for n in reversed(range(start)) if _can_start_at(source, function, body, n))
    first, last = body[start], body[-1]
    moved = source.between(first.start_byte, last.end_byte)
    if without:
        gap = source.delete(without)
        before = source.between(first.start_byte, max(gap.start, first.start_byte))
        moved = (before + source.between(gap.end, last.end_byte)).strip()
    if not moved:
        return []
    known = {*syntax.parameters(function), *names_bound(*body[:start])}
    inputs = [name for name in names_used(*body[start:]) if name in known]
    call, helper = _helper(source, function, "finish", inputs, moved)
    returns = "" if source.is_go and not function.child_by_field_name("result") else "return "
    return [Edit(first.start_byte, last.end_byte, f"{returns}{call}{source.end}"), helper]


def extract_condition(source: Source, condition: Node) -> list[Edit]:
    function = syntax.outermost_function(condition)
    # Go would need the types of the locals.
    if source.is_go or not function or not _can_be_split(function):
        return []
    if syntax.contains(condition, "named_expression", *syntax.ASSIGNMENTS) or "\n" in text(
        condition
    ):
        return []
    holders = [a for a in syntax.ancestors(condition) if a.type in syntax.FUNCTIONS]
    known = names_bound(field(function, "body")).union(*map(syntax.parameters, holders))
    inputs = [name for name in names_used(condition) if name in known]
    body = f"return {text(condition)}{source.end}"
    call, helper = _helper(source, function, "applies_to", inputs, body)
    return [syntax.replace(condition, call), helper]


def _can_be_split(function: Node) -> bool:
    if field(function, "body").type not in syntax.BLOCKS or function.type == "func_literal":
        return False
    if syntax.contains(function, *_TIED_TO_FUNCTION) or "arguments" in names_used(function):
        return False
    if _class_body(function) and function.type == "function_definition":
        return syntax.parameters(function)[:1] == ["self"]
    return not text(function).startswith(("static ", "async "))


def _can_start_at(source: Source, function: Node, body: list[Node], start: int) -> bool:
    """Whether every local that the rest needs can be passed to it."""
    before, rest = body[:start], body[start:]
    needed = names_bound(*before) & set(names_used(*rest))
    if source.is_go:
        result = function.child_by_field_name("result")
        return not before or not (needed or (result and names_used(result)))
    assignments = [s for s in before if {s.type, s.children[0].type} & set(syntax.ASSIGNMENTS)]
    has_closure = any(syntax.contains(statement, *syntax.FUNCTIONS) for statement in before)
    return not has_closure and needed <= {*syntax.parameters(function), *names_bound(*assignments)}


def _class_body(function: Node) -> Node | None:
    for ancestor in syntax.ancestors(function):
        if ancestor.type in ("class_definition", "class_declaration", "class"):
            return field(ancestor, "body")
    return None


def _helper(
    source: Source, function: Node, verb: str, inputs: list[str], body: str
) -> tuple[str, Edit]:
    """The call, and the edit that adds the helper."""
    named = function.child_by_field_name("name")
    name = f"{verb}_{text(named).strip('_#') if named else 'call'}"
    if not source.is_python:
        first, *others = name.split("_")
        name = first + "".join(word[:1].upper() + word[1:] for word in others)
    class_body = _class_body(function)
    indent = source.indent(function) if class_body else ""
    if source.is_go:
        call, header = _go_signature(source, function, name)
    elif source.is_python:
        call, header = _python_signature(f"_{name}", inputs, bool(class_body))
    else:
        call, header = _script_signature(name, inputs, bool(class_body), "this" in body)
    inner = source.indent(syntax.statements(field(function, "body"))[0])
    closing = "" if source.is_python else f"\n{indent}}}"
    gap = "\n\n\n" if source.is_python and not class_body else "\n\n"
    end = (class_body or source.root).named_children[-1].end_byte
    return call, Edit(end, end, f"{gap}{indent}{header}\n{inner}{body}{closing}")


def _python_signature(name: str, inputs: list[str], is_method: bool) -> tuple[str, str]:
    if not is_method:
        return f"{name}({', '.join(inputs)})", f"def {name}({', '.join(inputs)}):"
    others = [variable for variable in inputs if variable != "self"]
    return f"self.{name}({', '.join(others)})", f"def {name}({', '.join(['self', *others])}):"


def _script_signature(
    name: str, inputs: list[str], is_method: bool, uses_this: bool
) -> tuple[str, str]:
    plain = f"{name}({', '.join(inputs)})"
    if is_method:
        return f"this._{plain}", f"_{plain} {{"
    call = f"{name}.call({', '.join(['this', *inputs])})" if uses_this else plain
    return call, f"function {plain} {{"


def _go_signature(source: Source, function: Node, name: str) -> tuple[str, str]:
    old_name = field(function, "name")
    before = source.between(function.start_byte, old_name.start_byte)
    after = source.between(old_name.end_byte, field(function, "body").start_byte)
    receiver = function.child_by_field_name("receiver")
    owner = "".join(f"{variable}." for variable in names_used(receiver)) if receiver else ""
    spread = (
        "..."
        if syntax.contains(field(function, "parameters"), "variadic_parameter_declaration")
        else ""
    )
    call = f"{owner}{name}({', '.join(syntax.parameters(function))}{spread})"
    return call, f"{before}{name}{after}{{"
