"""What keeps the package easy to hold: one class a name, and one declaration of each parameter."""

import ast
import inspect
from collections import Counter

import pytest
from helpers import PROJECT

from zero_memory import Memory
from zero_memory.model.filters import FILTERS, FilterArguments, Filters
from zero_memory.model.settable import ON_SAVE, ON_UPDATE


def test_no_two_classes_share_a_name():
    sources = (path.read_text("utf-8") for path in (PROJECT / "zero_memory").rglob("*.py"))
    nodes = (node for source in sources for node in ast.parse(source).body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []


def test_the_typed_forms_of_a_filter_follow_its_table():
    assert [each.field for each in FILTERS] == list(Filters._fields)
    assert [each.parameter.argument for each in FILTERS] == list(FilterArguments.__annotations__)


@pytest.mark.parametrize(
    ("method", "table", "others"),
    [(Memory.save, ON_SAVE, {"source"}), (Memory.update, ON_UPDATE, {"id", "version"})],
)
def test_the_facade_takes_what_is_settable(method, table, others):
    taken = inspect.signature(method).parameters.keys() - {"self", "commit", *others}
    assert taken == {each.argument for each in table}
