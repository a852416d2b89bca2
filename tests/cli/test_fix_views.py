"""How a finding is worded."""

import pytest

from zero_memory.cli import ci_formats, fix_views
from zero_memory.model.fixes import CheckReport, Evidence, Finding, runner_label


@pytest.mark.parametrize(
    ("kind", "noun"),
    [("", "fix"), ("security", "security fix"), ("behaviour", "tested behaviour")],
)
def test_a_broken_fix_is_shown_with_its_kind_and_reason(kind, noun, capsys):
    because = (Evidence("negated", "its guard is negated"),)
    report = CheckReport("the work tree against HEAD")
    report += [Finding("a" * 40, "Check", "commit", "broken", "a.py", 3, "f", because, kind=kind)]
    fix_views.print_report(report, "zero check")
    text = capsys.readouterr().out
    annotation = next(ci_formats.github_lines(report, "zero check"))
    [result] = ci_formats.sarif(report)["runs"][0]["results"]
    assert text.startswith(f"a.py:3 (in f): this change breaks a {noun}\n")
    for shown in (annotation, result["message"]["text"]):
        assert f"This change breaks the {noun} [aaaaaaaa]" in shown
    for shown in (text, annotation, result["message"]["text"]):
        assert "Because: its guard is negated" in shown


@pytest.mark.parametrize(
    ("test", "label"),
    [
        ("tests/test_a.py::TestA::test_b", "tests/test_a.py::TestA::test_b"),
        ("my tests/test_a.py::test_b", "'my tests/test_a.py::test_b'"),
        ("cart/cart_test.go::TestTotal", "TestTotal in cart/cart_test.go"),
        ("test/cart.js::costs $5", "'costs $5' in test/cart.js"),
        ("tests::large_coupon", "tests::large_coupon"),
    ],
)
def test_a_test_is_named_as_its_runner_takes_it(test, label):
    assert runner_label(test) == label
