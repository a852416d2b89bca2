"""The languages that are read: a row for each. A file of any other kind is words and signs.

A row's query is in tree-sitter's query language, with these captures:

    @function, @class   a definition, with its @name and perhaps the @owner that qualifies it
    @string             a literal, which becomes one token
    @skip               what is no code: a comment or a docstring
    @import             an import, which is kept apart from the code
    @group              brackets that matter only if the code would bind otherwise without them
    @bare               brackets that never matter
    @indented           a block that has no braces, and is given them
    @single             a tuple of one, whose trailing comma is no layout
"""

from typing import NamedTuple

HASH = r"#(?<!\S#)[^\n]*"
SLASHES = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"


class Language(NamedTuple):
    suffixes: str
    comment: str
    """A regular expression without groups, for a fragment that cannot be parsed."""
    grammar: str = ""
    """The function that loads it, without the `tree_sitter_` of its module."""
    query: str = ""
    expression: str = "_ = %s;"
    """Makes a whole file of one expression."""


def _any(nodes: str, capture: str, fields: str = "") -> str:
    return "".join(f"({node} {fields}) @{capture} " for node in nodes.split())


def _query(
    *, functions: str, classes: str = "", strings: str, skip: str, imports: str = "", more: str = ""
) -> str:
    """Most definitions have a field `name`. Any others are spelt out in `more`."""
    return (
        _any(functions, "function", "name: (_) @name")
        + _any(classes, "class", "name: (_) @name")
        + _any(strings, "string")
        + _any(skip, "skip")
        + _any(imports, "import")
        + more
    )


_GROUP = "(parenthesized_expression) @group "
_PYTHON = _query(
    functions="function_definition",
    classes="class_definition",
    strings="string",
    skip="comment",
    imports="import_statement import_from_statement future_import_statement",
    more=_GROUP
    + """(expression_statement . [(string) (concatenated_string)] .) @skip
    (block) @indented (tuple . (_) .) @single (with_clause) @bare
    (return_statement (tuple) @bare) (assignment [(tuple) (tuple_pattern)] @bare)
    (for_statement (tuple_pattern) @bare)""",
)
_LAMBDA = "[(arrow_function) (function_expression) (generator_function)]"
_ECMASCRIPT = _query(
    functions="function_declaration generator_function_declaration method_definition",
    classes="class_declaration class",
    strings="string template_string regex",
    skip="comment",
    imports="import_statement",
    more=_GROUP
    + f"""(variable_declarator name: (identifier) @name value: {_LAMBDA}) @function
    (pair key: (_) @name value: {_LAMBDA}) @function
    (assignment_expression right: {_LAMBDA}) @function @name
    (arguments (function_expression name: (_) @name) @function)
    (return_statement (function_expression name: (_) @name) @function)
    (arrow_function (formal_parameters) @bare)
    ((_ . (variable_declarator value: (call_expression function: (_) @_called)) .) @import
     (#eq? @_called "require"))""",
)
_JAVASCRIPT = _ECMASCRIPT + f"(field_definition property: (_) @name value: {_LAMBDA}) @function"
_TYPESCRIPT = (
    _ECMASCRIPT
    + _any("abstract_class_declaration interface_declaration", "class", "name: (_) @name")
    + _any("enum_declaration internal_module", "class", "name: (_) @name")
    + f"(public_field_definition name: (_) @name value: {_LAMBDA}) @function"
)
_GO = _query(
    functions="function_declaration",
    strings="interpreted_string_literal raw_string_literal rune_literal",
    skip="comment package_clause",
    imports="import_declaration",
    more=_GROUP
    + """(method_declaration receiver: (_ (_ type: (_) @owner)) name: (_) @name) @function
    (type_spec name: (_) @name type: [(struct_type) (interface_type)]) @class""",
)
_RUST = _query(
    functions="function_item macro_definition",
    classes="struct_item enum_item union_item trait_item",
    strings="string_literal raw_string_literal char_literal",
    skip="line_comment block_comment",
    imports="use_declaration extern_crate_declaration",
    more=_GROUP
    + """(impl_item type: (_) @name) @class (mod_item name: (_) @name body: (_)) @class
    (tuple_expression . (_) .) @single""",
)
_JAVA = _query(
    functions="method_declaration constructor_declaration compact_constructor_declaration",
    classes="class_declaration interface_declaration enum_declaration record_declaration",
    strings="string_literal character_literal",
    skip="line_comment block_comment package_declaration",
    imports="import_declaration",
    more=_GROUP,
)
_C = _query(
    functions="",
    strings="string_literal char_literal",
    skip="comment",
    imports="preproc_include",
    more=_GROUP
    + "(function_definition declarator: (_) @name) @function "
    + _any("struct_specifier union_specifier enum_specifier", "class", "name: (_) @name body: (_)"),
)
_CPP = (
    _C
    + _any("class_specifier namespace_definition", "class", "name: (_) @name body: (_)")
    + "(raw_string_literal) @string"
)
_CSHARP = _query(
    functions="method_declaration constructor_declaration destructor_declaration "
    "local_function_statement",
    classes="class_declaration struct_declaration interface_declaration record_declaration "
    "enum_declaration",
    strings="string_literal verbatim_string_literal raw_string_literal character_literal "
    "interpolated_string_expression",
    skip="comment file_scoped_namespace_declaration",
    imports="using_directive",
    more=_GROUP
    + """(property_declaration name: (_) @name
        [(arrow_expression_clause) (accessor_list (accessor_declaration body: (_)))]) @function
    (operator_declaration operator: _ @name) @function
    (conversion_operator_declaration type: (_) @name) @function
    (indexer_declaration "this" @name) @function""",
)
_RUBY = _query(
    functions="method singleton_method",
    classes="class module",
    strings="string regex heredoc_body",
    skip="comment",
    more="""(parenthesized_statements) @group
    ((call !receiver method: (_) @_called) @import (#match? @_called "^require"))""",
)
_PHP = _query(
    functions="function_definition method_declaration",
    classes="class_declaration interface_declaration trait_declaration enum_declaration",
    strings="string encapsed_string heredoc nowdoc",
    skip="comment",
    imports="namespace_use_declaration",
    more=_GROUP,
)
_KOTLIN = _query(
    functions="function_declaration",
    classes="class_declaration object_declaration",
    strings="string_literal multiline_string_literal character_literal",
    skip="line_comment block_comment package_header",
    imports="import",
    more=_GROUP,
)
_SCALA = _query(
    functions="function_definition",
    classes="class_definition object_definition trait_definition enum_definition",
    strings="string interpolated_string character_literal",
    skip="comment block_comment",
    imports="import_declaration",
    more=_GROUP,
)
_SWIFT = _query(
    functions="",
    classes="class_declaration protocol_declaration",
    strings="line_string_literal multi_line_string_literal raw_string_literal",
    skip="comment multiline_comment",
    imports="import_declaration",
    more="""(function_declaration "func" . (simple_identifier) @name) @function
    (init_declaration "init" @name) @function""",
)
_BASH = _query(functions="function_definition", strings="string raw_string", skip="comment")
_LUA = _query(functions="function_declaration", strings="string", skip="comment", more=_GROUP)
_IN_C = "void f() { _ = %s; }"

PYTHON = Language("py pyi pyx pyw bzl ipynb", r"#[^\n]*", "python.language", _PYTHON)
C = Language("c m", SLASHES, "c.language", _C, _IN_C)
CPP = Language("h cc cpp cxx hh hpp hxx mm cu", SLASHES, "cpp.language", _CPP, _IN_C)
COMPONENT = Language("vue svelte", SLASHES, "typescript.language_typescript", _TYPESCRIPT)
OTHER = Language("", rf"{HASH}|//(?<!\S//)[^\n]*")
LANGUAGES = (
    PYTHON,
    C,
    CPP,
    COMPONENT,
    Language("js jsx mjs cjs", SLASHES, "javascript.language", _JAVASCRIPT),
    Language("ts mts cts", SLASHES, "typescript.language_typescript", _TYPESCRIPT),
    Language("tsx", SLASHES, "typescript.language_tsx", _TYPESCRIPT),
    Language("go", SLASHES, "go.language", _GO, "var _ = %s\n"),
    Language("rs", SLASHES, "rust.language", _RUST),
    Language("java", SLASHES, "java.language", _JAVA),
    Language("cs", SLASHES, "c_sharp.language", _CSHARP),
    Language("rb rake", HASH, "ruby.language", _RUBY),
    Language("php", rf"{SLASHES}|#(?!\[)[^\n]*", "php.language_php", _PHP, "<?php %s;"),
    Language("kt kts", SLASHES, "kotlin.language", _KOTLIN, "val x = %s\n"),
    Language("scala", SLASHES, "scala.language", _SCALA, "val x = %s\n"),
    Language("swift", SLASHES, "swift.language", _SWIFT),
    Language("sh bash zsh", HASH, "bash.language", _BASH),
    Language("lua", r"--\[\[[\s\S]*?(?:\]\]|\Z)|--[^\n]*", "lua.language", _LUA),
    Language("dart groovy zig", SLASHES),
    Language("ex exs cr pl pm ps1 r", HASH),
    Language("sql hs elm", r"--[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"),
    Language("css scss less", r"/\*[\s\S]*?(?:\*/|\Z)"),
    Language("html htm xml", r"<!--[\s\S]*?(?:-->|\Z)"),
    Language("clj cljs el lisp scm", r";[^\n]*"),
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes.split()}


def language_of(path: str) -> Language:
    return _BY_SUFFIX.get(path.rpartition(".")[2].lower(), OTHER)


def is_known_language(path: str) -> bool:
    return language_of(path) is not OTHER
