"""Each language's sample says where its functions are, and the tables what is only layout.

In a sample, `<NAME` in a comment marks the first line of a function, and `NAME>` its last.
"""

import json
import re
from pathlib import Path

import pytest

from zero_memory.syntax.languages import LANGUAGES, language_of
from zero_memory.syntax.source import read_source

SAMPLES = sorted((Path(__file__).parent / "samples").iterdir())


def test_each_grammar_has_a_sample():
    sampled = {language_of(file.stem) for file in SAMPLES}
    assert [each.suffixes for each in LANGUAGES if each.grammar and each not in sampled] == []


@pytest.mark.parametrize("file", SAMPLES, ids=lambda file: file.stem)
def test_the_functions_of_a_sample(file):
    text, opened, expected = file.read_text(), {}, []
    for number, line in enumerate(text.split("\n"), 1):
        marks = re.split(r"(?://|#|--) ", line)[1:]
        for mark in marks[-1].split() if marks else ():
            name = mark.strip("<>")
            if mark.startswith("<"):
                opened[name] = number
            if mark.endswith(">"):
                expected.append((name, opened[name], number))
    found = [block[:3] for block in read_source(file.stem, text).blocks if block.is_function]
    assert sorted(found) == sorted(expected) != []


def code(path, text):
    scopes = read_source(path, text).scopes
    return {name: scope.symbols for name, scope in scopes.items()}


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("a.py", "x = (a * b) + c", "x = a*b + c  # why"),
        ("a.py", "x = (a | b) == c", "x = a | b == c"),
        ("a.py", "if (a and\n    b):\n    f(1,)", "if a and b: f(1)"),
        ("a.py", "def f():\n    'Doc.'\n    return (a, b)", "def f():\n\treturn a, b"),
        ("a.py", "x = ('a'\n 'b', U'c', 0XFF, 1_000)", 'x = ("ab", "c", 0xff, 1000)'),
        ("a.py", "import b\nimport a\nf()", "import a\nimport b\nf()"),
        (
            "a.c",
            "int f() { return (a) + (b * c); }",
            "int f()\n{\n  return a + b * c; /* why */\n}",
        ),
        ("a.c", "#define A(x) /* one */ x", "#define A(x) \\\n x // other"),
        ("a.js", "const f = (x) => { return ('a'); };", 'const f = x => {\n return "a"\n}'),
        ("a.js", "x = (a && b) || c", "x = a && b || c"),
        ("a.go", "func f() { g(a, (b)) }", "func f() {\n g(\n a,\n b,\n )\n}"),
        ("a.rs", "fn f<'a>(x: &'a A) { (x).y() }", "fn f<'a>(\n x: &'a A,\n) {\n x.y()\n}"),
        ("a.yaml", "a: 'b'  # why", 'a:   "b"'),
    ],
)
def test_layout_is_no_code(path, one, other):
    assert code(path, one) == code(path, other)


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("a.py", "x = (a + b) * c", "x = a + b * c"),
        ("a.py", "x = (a,)", "x = (a)"),
        ("a.py", "x = (not a).b", "x = not a.b"),
        ("a.py", "if a:\n    b()\n    c()", "if a:\n    b()\nc()"),
        ("a.py", "x = 'a  b'", "x = 'a b'"),
        ("a.py", "x = f'{a}'", "x = '{a}'"),
        ("a.c", "int f() { return a == (b | c); }", "int f() { return a == b | c; }"),
        ("a.c", "int f() { (*p)++; }", "int f() { *p++; }"),
        ("a.cpp", "int f() { return (a & b) != c; }", "int f() { return a & b != c; }"),
        ("a.js", "x = (a & b) === c", "x = a & b === c"),
        ("a.ts", "x = (await a).b", "x = await a.b"),
        ("a.ts", "x = (a || b)(c)", "x = a || b(c)"),
        ("a.go", "func f() { x = a << (b + c) }", "func f() { x = a << b + c }"),
        ("a.rs", "fn f() { x = (a + b) as u8; }", "fn f() { x = a + b as u8; }"),
        ("A.java", "class A { int x = (int) (a / b); }", "class A { int x = (int) a / b; }"),
        ("A.cs", "class A { int x = (a ?? b) + c; }", "class A { int x = a ?? b + c; }"),
        ("a.rb", "x = (a || b) && c", "x = a || b && c"),
        ("a.php", "<?php $x = ($a ?? $b) + $c;", "<?php $x = $a ?? $b + $c;"),
        ("a.kt", "val x = (a + b) * c\n", "val x = a + b * c\n"),
        ("a.scala", "val x = (a + b).c\n", "val x = a + b.c\n"),
        ("a.lua", "x = (a or b) + c", "x = a or b + c"),
        ("a.js", "x = /\\/\\// + a", "x = /\\/\\// + b"),
    ],
)
def test_what_looks_like_layout_and_is_not(path, one, other):
    assert code(path, one) != code(path, other)


def test_a_functions_code_does_not_depend_on_its_neighbours():
    method = "    def {}(self):\n        if a:\n            b()\n"
    first, second = ("class A:\n" + "".join(map(method.format, names)) for names in ("fg", "gf"))
    assert code("a.py", first) == code("a.py", second)


def notebook(source, outputs):
    cells = [
        {"cell_type": "markdown", "source": ["def no(): pass"]},
        {"cell_type": "code", "outputs": outputs, "source": source.splitlines(True)},
    ]
    return json.dumps({"cells": cells}, indent=1)


def test_a_notebook_is_the_code_of_its_cells():
    source = "%time\ndef mean(rain):\n    return rain.mean()"
    run = notebook(source, [{"text": ["3.7"]}])
    assert code("a.ipynb", run) == code("a.ipynb", notebook(source, [])) == code("a.py", source)
    [block] = read_source("a.ipynb", run).blocks
    assert "def mean" in run.split("\n")[block.first - 1]


def test_functions_nested_without_end_get_no_names_without_end():
    source = read_source("a.js", "function step() {\n" * 2000 + "}\n" * 2000)
    assert source.function_at(2) == "step.step"
    assert source.function_at(2000) == source.function_at(200)
