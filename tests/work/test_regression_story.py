"""A bug is fixed with proof, comes back in another clone, and is recognised."""

import pytest
from helpers import PROJECT, commit_all, git, run, zero, zero_json

BROKEN = "def average(prices):\n    return sum(prices) / len(prices)\n"
FIXED = "def average(prices):\n    return sum(prices) / len(prices) if prices else 0\n"
TEST = "from cart import average\n\ndef test_empty_cart():\n    assert average([]) == 0\n"
CAUSE = "The mean divided by the number of lines, which may be none"


@pytest.fixture
def clone(repo, tmp_path, monkeypatch, bare_pytest):
    (repo / "cart.py").write_text(BROKEN)
    (repo / "test_cart.py").write_text(TEST)
    (repo / ".gitignore").write_text("__pycache__\n")
    commit_all()
    zero("work", "new", "--title", "Checkout crashes when the cart is empty")
    zero("work", "run", "--", "pytest", code=1)
    (repo / "cart.py").write_text(FIXED)
    zero("work", "run", "--", "pytest")
    zero(
        "work",
        "resolve",
        "--outcome",
        "ConfirmedCodeBug",
        "--root-cause",
        CAUSE,
        "--fix",
        "RegressionTest",
    )
    commit_all()
    git("clone", "--quiet", repo, tmp_path / "teammate")
    monkeypatch.chdir(tmp_path / "teammate")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "teammate-data"))
    return tmp_path / "teammate"


def test_the_bug_comes_back(clone):
    [case] = zero_json("work", "new", "--title", "Crash at checkout with no items")["similar"]
    assert (case["root_cause"], case["verified"], case["files"]) == (CAUSE, True, ["cart.py"])
    assert "holds" in zero("verify", "--trust").stdout
    assert zero("run", "--", "pytest").stderr == ""

    (clone / "cart.py").write_text("import math\n\n\n" + BROKEN)
    assert CAUSE in zero("run", "--", "pytest", code=1).stderr
    report = zero("verify", "--trust", code=1).stdout
    assert "REGRESSED" in report
    assert CAUSE in report
    recalled = run(["pytest", "--zero-recall"], code=1, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": ""})
    assert CAUSE in recalled.stdout.partition("seen before")[2]

    crash = run(["python", "-c", "import cart; cart.average([])"], code=1).stderr
    assert zero_json("recall", "-", stdin=crash)["results"][0]["strong"]


@pytest.mark.parametrize("mark", ["skip", "xfail"])
def test_a_silenced_test_does_not_hold(clone, mark):
    (clone / "cart.py").write_text(BROKEN)
    silenced = TEST.replace("def ", f"import pytest\n@pytest.mark.{mark}\ndef ")
    (clone / "test_cart.py").write_text(f"{silenced}def test_one():\n    assert average([1])\n")
    [check] = zero_json("verify", "--trust", code=1)["results"]
    assert check["status"] == "cannot_run"
    assert "test_empty_cart, which showed the bug, did not run" in check["reason"]


def test_a_moved_test_holds_and_a_renamed_one_is_remarked_on(clone):
    moved = (clone / "test_cart.py").rename(clone / "test_checkout.py")
    assert "renamed" not in zero("verify", "--trust").stdout
    moved.write_text(TEST.replace("test_empty_cart", "test_empty_cart_is_free"))
    assert "test_empty_cart renamed to test_empty_cart_is_free" in zero("verify", "--trust").stdout


def test_another_failure_is_met_with_silence(clone):
    (clone / "test_mail.py").write_text("def test_subject():\n    assert 'Hi' in 'Hello'\n")
    assert zero("run", "--", "pytest", code=1).stderr == ""
    assert "the tests that showed this bug pass" in zero("verify", "--trust").stdout


def test_an_unreadable_case_does_not_hold(clone):
    [file] = clone.glob("zero-memory/cases/*/final-classification.md")
    file.write_text(file.read_text().replace("title: ", 'title: "'))
    assert "unreadable" in zero("verify", "--trust", "--changed", "HEAD", code=1).stdout


def test_the_plugin_loads_nothing_when_off(repo):
    check = "import sys\ndef test_it():\n"
    check += "    assert 'zero_memory.integrations.pytest_plugin' in sys.modules\n"
    (repo / "test_off.py").write_text(
        check + "    assert 'zero_memory.memory' not in sys.modules\n"
    )
    assert "1 passed" in run(["pytest"]).stdout


def test_the_demo_tells_the_story():
    shown = run(["sh", PROJECT / "examples" / "demo.sh"])
    assert "Similar cases" in shown.stdout
    assert "Seen before" in shown.stderr
    assert "REGRESSED" in shown.stdout


def test_a_failure_that_the_proof_did_not_cover_is_not_the_cases(repo, memory, bare_pytest):
    (repo / "test_cart.py").write_text(TEST)
    (repo / "cart.py").write_text(BROKEN)
    (repo / "test_mail.py").write_text("def test_subject():\n    {}['subject']\n")
    memory.work.new("Checkout crashes")
    zero("work", "run", "--", "pytest", code=1)
    (repo / "cart.py").write_text(FIXED)
    zero("work", "run", "--", "pytest", "test_cart.py")
    memory.work.resolve(None, "ConfirmedCodeBug", CAUSE)
    assert zero("run", "--", "pytest", code=1).stderr == ""
