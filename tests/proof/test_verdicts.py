"""`zero verify` is red when the bug is back, and only then. The runners are real."""

import shlex
import sys

import pytest
from helpers import RECORD, commit_all, program, zero, zero_json
from proven_shop import (
    BROKEN,
    EMPTY,
    FIXED,
    IMPORTS,
    IN_A_CLASS,
    ONE,
    PYTEST,
    SHOP,
    UNDO,
    UNITTEST,
    fix_with_proof,
    verdict,
    write,
)
from samples import SAMPLES

pytestmark = pytest.mark.usefixtures("bare_pytest")
AS_BEFORE = "fails as it did before the fix"
WITHOUT_IT = {"test_cart.py": IMPORTS + ONE}
FAILING = "def test_mail():\n    assert 'Hi' in 'Hello'\n"
JEST = SAMPLES / "jest"


def assert_holds_and_regresses(memory, undo=UNDO, files=None):
    assert verdict(memory, files).startswith("holds")
    said = verdict(memory, undo)
    assert said.startswith("regressed")
    assert AS_BEFORE in said, said


def test_a_deleted_test_is_never_green(repo, memory):
    fix_with_proof(memory)
    for edits, label in ((WITHOUT_IT, "unguarded"), (UNDO, "REGRESSED")):
        write(edits)
        assert zero("verify", "--junit", "report.xml", code=1).stdout.startswith(label)
        assert 'failures="1"' in (repo / "report.xml").read_text()


@pytest.mark.parametrize("choice", [[], ["test_cart.py"], ["test_cart.py::test_empty"]])
def test_a_moved_test_is_found_and_run(memory, choice):
    fix_with_proof(memory, [*PYTEST, *choice])
    assert_holds_and_regresses(memory, files=WITHOUT_IT | {"test_checkout.py": IMPORTS + EMPTY})


@pytest.mark.parametrize("command", [PYTEST, UNITTEST])
def test_an_import_error_is_no_regression(memory, command):
    fix_with_proof(memory, command, files=SHOP | {"test_cart.py": IN_A_CLASS})
    assert verdict(memory, {"cart.py": "import absent\n" + FIXED}).startswith("cannot_run")


def test_jest_that_loads_no_test_is_no_regression(memory):
    def printing(log, code):
        return {"jest.py": f"print({log!r})\nraise SystemExit({code})\n"}

    failed = (JEST / "tests.log").read_text()
    fix_with_proof(
        memory,
        [sys.executable, "jest.py"],
        files=printing(failed, 1),
        fix=printing("Tests:       5 passed, 5 total", 0),
    )
    assert [entry.failed for entry in memory.verify()[0].record.proofs[:2]] == [0, 4]
    assert verdict(memory, printing((JEST / "import.log").read_text(), 1)).startswith("cannot_run")
    assert AS_BEFORE in verdict(memory, printing(failed, 1))


@pytest.mark.parametrize("options", ["", "-x", "-q", "-qq", "-ra", "-x -qq -rs", "-k _"])
def test_only_its_own_tests_count(memory, options):
    fix_with_proof(memory, [*PYTEST, *options.split()])
    assert_holds_and_regresses(memory, files={"test_a.py": FAILING})


def test_a_log_that_named_no_test_cannot_blame_the_case_for_another(memory):
    fix_with_proof(memory, [*PYTEST, "-qq", "-rs", "--tb=line"])
    assert verdict(memory, {"test_a.py": FAILING}).startswith("cannot_run")
    assert verdict(memory, UNDO).startswith("regressed")


@pytest.mark.parametrize("command", [PYTEST, UNITTEST])
def test_another_file_that_cannot_be_imported(memory, command):
    fix_with_proof(memory, command, files=SHOP | {"test_cart.py": IN_A_CLASS})
    assert_holds_and_regresses(memory, files={"test_a.py": "import absent\n"})


def test_only_the_same_failure_is_said_to_be(memory):
    fix_with_proof(memory, files=SHOP | {"cart.py": FIXED.replace("else 0", "else 7")})
    for wrong in ("9", "prices[0]"):
        said = verdict(memory, {"cart.py": FIXED.replace("else 0", f"else {wrong}")})
        assert said.startswith("regressed")
        assert AS_BEFORE not in said
    assert AS_BEFORE in verdict(memory, {"cart.py": FIXED.replace("else 0", "else 7")})


@pytest.mark.parametrize("deleted", ["test_cart.py", "cart.py"])
def test_changed_follows_deleted_tests_and_moved_code(memory, deleted):
    fix_with_proof(memory)
    if deleted == "test_cart.py":
        assert verdict(memory, {deleted: None}, changed="HEAD").startswith("unguarded")
        return
    write({"mean.py": FIXED, "cart.py": "from mean import average\n"})
    commit_all()
    assert not memory.verify(changed="HEAD")
    assert verdict(memory, {"mean.py": BROKEN}, changed="HEAD").startswith("regressed")


def test_a_superseded_case_is_passed_over_and_counted(store, memory):
    file = store / "cases" / fix_with_proof(memory).id / RECORD
    file.write_text(file.read_text().replace("---\n", "---\nstatus: superseded\n", 1))
    write(UNDO)
    assert zero("verify").stderr == "superseded and passed over: 1\n"
    assert zero_json("verify") == {"results": [], "superseded": 1}


def parametrised(*values):
    rows = "".join(f"    {value},\n" for value in values)
    test = "def test_mean(prices):\n    assert average(prices) == 0\n"
    return {"test_cart.py": f'{IMPORTS}@pytest.mark.parametrize("prices", [\n{rows}])\n{test}'}


def with_subtests(values):
    loop = f"for prices in {values}:\n            with self.subTest(prices=prices):\n"
    check = "                self.assertEqual(average(prices), 0)"
    return {"test_cart.py": IN_A_CLASS.replace("self.assertEqual(average([]), 0)", loop + check)}


@pytest.mark.parametrize(
    ("command", "whole", "weaker"),
    [
        (PYTEST, parametrised("[0]", "[]"), parametrised("[0]")),
        (
            PYTEST,
            parametrised("[0]", "[]"),
            parametrised("[0]", "pytest.param([], marks=pytest.mark.xfail)"),
        ),
        (PYTEST, with_subtests("[0], []"), with_subtests("[0], [0, 0]")),
        (UNITTEST, with_subtests("[], [0]"), with_subtests("[0], [0, 0]")),
    ],
)
def test_one_value_of_a_test_shows_the_bug(memory, command, whole, weaker):
    fix_with_proof(memory, command, files=SHOP | whole)
    assert_holds_and_regresses(memory)
    assert not verdict(memory, weaker).startswith("holds")


REWRITTEN = {"cart.py": FIXED.replace("if prices else", "if prices is not None else")}


@pytest.mark.parametrize("options", ["", "-qq -rs"])
@pytest.mark.parametrize("code", [{}, REWRITTEN])
def test_a_deleted_row_leaves_the_case_unguarded(memory, code, options):
    command = [*PYTEST, *options.split()]
    case = fix_with_proof(memory, command, files=SHOP | parametrised("[0]", "[]"))
    assert verdict(memory, parametrised("[0]", "[]", "[0, 0]")).startswith("holds")
    said = verdict(memory, parametrised("[0]") | code)
    assert said.startswith(("unguarded", "regressed"))
    assert "test_mean[prices1]" in said
    memory.work.reprove(case.id, PYTEST)
    assert memory.get(case.id).proof_strength == "checked"


def test_a_row_without_a_name_is_missed_once_the_fix_is_rewritten(memory):
    fix_with_proof(memory, UNITTEST, files=SHOP | with_subtests("[], [0]"))
    assert not verdict(memory, with_subtests("[0],") | REWRITTEN).startswith("holds")


def test_a_fix_and_its_test_may_be_rewritten_together(memory):
    fix_with_proof(memory)
    code = "def mean(prices):\n    return sum(prices) / max(len(prices), 1)\n"
    tests = SHOP["test_cart.py"].replace("average", "mean")
    assert verdict(memory, {"cart.py": code, "test_cart.py": tests}).startswith("holds")


def test_one_of_two_tests_is_skipped(memory):
    second = "def test_nothing():\n    assert average(()) == 0\n"
    fix_with_proof(memory, files=SHOP | {"test_cart.py": IMPORTS + EMPTY + second})
    said = verdict(memory, {"test_cart.py": f"{IMPORTS}{EMPTY}@pytest.mark.skip\n{second}"})
    assert said.startswith("cannot_run")
    assert "test_nothing did not run" in said


def test_a_reverted_fix_takes_its_assertion_with_it(memory):
    stronger = {"test_cart.py": IMPORTS + ONE.rstrip() + "\n    assert average([]) == 0\n"}
    fix_with_proof(memory, files=SHOP | WITHOUT_IT, tests=stronger)
    assert verdict(memory, UNDO | WITHOUT_IT).startswith("regressed")


def test_one_of_two_tests_is_deleted(memory):
    other = "def test_text():\n    assert average(['4']) == 4\n"
    both = FIXED + "\n\nmean = average\n\n\ndef average(p):\n    return mean([*map(int, p)])\n"
    files = SHOP | {"test_cart.py": IMPORTS + EMPTY + other}
    fix_with_proof(memory, files=files, fix={"cart.py": both})
    assert "test_empty is gone" in verdict(memory, {"test_cart.py": IMPORTS + other})


def test_a_bug_that_is_now_mended_elsewhere_holds(memory):
    fix_with_proof(memory)
    elsewhere = BROKEN + "\n\n_mean = average\naverage = lambda prices: _mean(prices or [0])\n"
    assert verdict(memory, {"cart.py": elsewhere}).startswith("holds")


@pytest.mark.parametrize("command", [PYTEST, UNITTEST, [*UNITTEST, "test_cart"]])
def test_a_test_that_is_inherited_from_another_file(memory, command):
    base = IN_A_CLASS.replace("CartTest(unittest.TestCase)", "Checks")
    heir = "import unittest\nimport checks\n\n\nclass CartTest(checks.Checks, unittest.TestCase):\n"
    fix_with_proof(
        memory, command, files=SHOP | {"checks.py": base, "test_cart.py": heir + "    pass\n"}
    )
    assert_holds_and_regresses(memory, files={"test_a.py": "import absent\n"})


def test_a_unittest_that_prints(memory):
    noisy = IN_A_CLASS.replace("test_empty(self):", "test_empty(self):\n        print('a\\nb')")
    fix_with_proof(memory, UNITTEST, files=SHOP | {"test_cart.py": noisy})
    assert_holds_and_regresses(memory)


def test_a_run_from_a_subfolder(repo, memory):
    files = {f"shop/{name}": text for name, text in SHOP.items()}
    fix_with_proof(memory, files=files, fix={"shop/cart.py": FIXED}, folder=repo / "shop")
    assert_holds_and_regresses(memory, {"shop/cart.py": BROKEN}, {"shop/test_a.py": "import no\n"})


@pytest.mark.parametrize("runner", ["pytest -q", "pytest -qq -ra", "unittest"])
@pytest.mark.parametrize("mark", ["skip('later')", "expectedFailure"])
def test_a_runner_behind_make(memory, runner, mark):
    makefile = {"Makefile": f"test:\n\t{sys.executable} -m {runner}\n"}
    fix_with_proof(
        memory, [program("make"), "test"], files=SHOP | {"test_cart.py": IN_A_CLASS} | makefile
    )
    assert_holds_and_regresses(memory)
    silenced = IN_A_CLASS.replace("def test_empty", f"@unittest.{mark}\n    def test_empty")
    for code in (UNDO, REWRITTEN, {"cart.py": FIXED}):
        assert not verdict(memory, {"test_cart.py": silenced} | code).startswith("holds")


@pytest.mark.parametrize("recipe", ["true", f"{sys.executable} -m unittest -k one"])
def test_a_wrapper_that_stops_running_the_test(memory, recipe):
    files = {"test_cart.py": IN_A_CLASS, "Makefile": f"test:\n\t{shlex.join(UNITTEST)}\n"}
    fix_with_proof(memory, [program("make"), "test"], files=SHOP | files)
    said = verdict(memory, {"Makefile": f"test:\n\t{recipe}\n"})
    assert said.startswith("cannot_run")
    assert "does not say whether CartTest.test_empty ran" in said


def test_another_skipped_test_behind_make_does_not_matter_to_pytest(memory):
    makefile = {"Makefile": f"test:\n\t{shlex.join(PYTEST)} -q -ra\n"}
    fix_with_proof(memory, [program("make"), "test"], files=SHOP | makefile)
    other = {"test_a.py": f"import pytest\n@pytest.mark.skip\n{FAILING}"}
    assert_holds_and_regresses(memory, files=other)


def test_a_script_that_hides_the_exit_code(memory):
    fix_with_proof(memory, ["sh", "t.sh"], files=SHOP | {"t.sh": f"{sys.executable} -m pytest\n"})
    hiding = {"t.sh": f"{sys.executable} -m pytest | cat\n", "test_a.py": FAILING}
    assert_holds_and_regresses(memory, files=hiding)


@pytest.mark.parametrize("command", [PYTEST, UNITTEST, ["sh", "-c", f"{PYTEST[0]} -m pytest"]])
@pytest.mark.parametrize("other", ["b/test_cart.py", "b/test_till.py"])
def test_a_namesake_is_another_test(memory, command, other):
    passing = IN_A_CLASS.replace("average([])", "average([0])")
    files = {"cart.py": BROKEN, "a/__init__.py": "", "b/__init__.py": "", other: passing}
    fix_with_proof(memory, command, files=files | {"a/test_cart.py": IN_A_CLASS})
    said = verdict(memory, {other: IN_A_CLASS.replace("average([])", "average([1])")})
    assert said.startswith("holds"), said
    assert verdict(memory, {other: passing, "a/test_cart.py": None}).startswith("unguarded")
    assert verdict(memory, UNDO).startswith("regressed")


NODE_CART = "exports.average = (p) => {\n  return p.reduce((a, b) => a + b) / p.length;\n};\n"
NODE_TEST = """const { describe, it } = require("node:test");
const { equal } = require("node:assert");
const { average } = require("./cart");
describe("cart", () => {
  it("is free when empty", () => {
    equal(average([]), 0);
  });
  it("has a mean", () => equal(average([4]), 4));
});
"""
GO_CART = "package cart\n\nfunc Average(sum, count int) int {\n\treturn sum / count\n}\n"
GO_TEST = """package cart

import "testing"

func TestAverage(t *testing.T) {
	t.Run("empty", func(t *testing.T) {
		if Average(0, 0) != 0 {
			t.Fatal("an empty cart is not free")
		}
	})
	t.Run("one", func(t *testing.T) {})
}
"""


def test_node(memory):
    fixed = NODE_CART.replace("  return", "  if (!p.length) return 0;\n  return")
    files = {"cart.js": NODE_CART, "cart.test.js": NODE_TEST}
    fix_with_proof(memory, [program("node"), "--test"], files=files, fix={"cart.js": fixed})
    others = {"a.test.js": "require('./absent');\n", "b.test.js": NODE_TEST.replace("[]", "[1]")}
    assert_holds_and_regresses(memory, {"cart.js": NODE_CART}, others)
    write({"a.test.js": None, "b.test.js": NODE_TEST.replace("[]", "[0]")})
    for mark in ("skip", "todo"):
        silenced = NODE_TEST.replace('it("is', f'it.{mark}("is')
        assert not verdict(memory, {"cart.test.js": silenced}).startswith("holds")


def test_go(memory, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("GOCACHE", str(tmp_path_factory.getbasetemp() / "go"))
    fixed = GO_CART.replace("\treturn", "\tif count == 0 {\n\t\treturn 0\n\t}\n\treturn")
    files = {"go.mod": "module shop\n", "cart/cart.go": GO_CART, "cart/cart_test.go": GO_TEST}
    command = [program("go"), "test", "./..."]
    fix_with_proof(memory, command, files=files, fix={"cart/cart.go": fixed})
    namesake = {"till/till.go": fixed, "till/till_test.go": GO_TEST.replace("!=", "==")}
    assert_holds_and_regresses(memory, {"cart/cart.go": GO_CART}, namesake)
    skipped = GO_TEST.replace("\t\tif", "\t\tt.Skip()\n\t\tif")
    for code in (GO_CART, fixed):
        edits = {"cart/cart_test.go": skipped, "cart/cart.go": code}
        assert verdict(memory, edits).startswith("cannot_run")


def test_a_case_with_two_runners(memory):
    fixed = NODE_CART.replace("  return", "  if (!p.length) return 0;\n  return")
    files = SHOP | {"cart.js": NODE_CART, "cart.test.js": NODE_TEST}
    fix = {"cart.py": FIXED, "cart.js": fixed}
    fix_with_proof(memory, PYTEST, [program("node"), "--test"], files=files, fix=fix)
    assert_holds_and_regresses(memory, {"cart.js": NODE_CART})


def test_cases_share_a_run_and_a_failure_is_pinned_on_one(repo, memory):
    counting = {"conftest.py": "open('.git/runs', 'a').write('x')\n"}
    for name in ("cart", "till", "bill"):
        files = {f"{name}.py": BROKEN, f"test_{name}.py": IMPORTS.replace("cart", name) + EMPTY}
        command = [*PYTEST, "-x", f"test_{name}.py"]
        fix_with_proof(memory, command, files=files | counting, fix={f"{name}.py": FIXED})
    (repo / ".git" / "runs").unlink()
    assert [check.status for check in memory.verify()] == ["holds"] * 3
    assert (repo / ".git" / "runs").read_text() == "x"
    for edit, status in ((BROKEN, "regressed"), ("import absent\n" + FIXED, "cannot_run")):
        write({"till.py": edit})
        checks = memory.verify()
        found = {check.record.files[0]: check.status for check in checks}
        assert not any("` fails" in check.reason for check in checks if check.status == "holds")
        assert found == {"cart.py": "holds", "till.py": status, "bill.py": "holds"}


def test_a_run_that_stops_between_its_two_tests_says_nothing(memory):
    second = "def test_nothing():\n    assert average(()) == 0\n"
    hidden = ["sh", "-c", f"{shlex.join(PYTEST)} -v $(cat options)"]
    files = SHOP | {"test_cart.py": IMPORTS + EMPTY + ONE + second, "options": ""}
    fix_with_proof(memory, hidden, files=files)
    wrong = IMPORTS + EMPTY + ONE.replace("== 4", "== 5") + second
    said = verdict(memory, {"test_cart.py": wrong, "options": "-x"})
    assert said.startswith("cannot_run")
    assert "fails before it runs test_cart.py::test_nothing" in said
