import json
import sys

import pytest
from helpers import PROJECT, commit_all, git, run, tree

BROKEN = """\
def total(prices, discount):
    amount = sum(prices)
    amount -= discount
    amount = round(amount, 2)
    print(amount)
    return amount
"""
FIXED = BROKEN.replace("-= discount", "-= min(discount, amount)")


def losses(*arguments, **options):
    return run([sys.executable, "-m", "benchmarks.losses", *arguments], cwd=PROJECT, **options)


def mined(*arguments):
    found = map(json.loads, losses("mine", *arguments).stdout.splitlines())
    return [(row["fix"], row["lost"], row["restored"]) for row in found]


def commit_cart(repo, text, message):
    (repo / "cart.py").write_text(text)
    commit_all(message)
    return git("rev-parse", "HEAD")


@pytest.fixture
def fix(repo):
    commit_cart(repo, BROKEN, "Add the cart")
    (repo / "test_cart.py").write_text("def test_large():\n    assert total([1], 5) == 0\n")
    return commit_cart(repo, FIXED, "Fix negative totals")


@pytest.mark.parametrize(
    ("message", "options", "is_found"),
    [
        ("Cap the discount, which was accidentally reverted", [], True),
        ("Fix negative totals", [], True),
        ("Fix refunds", [], False),
        ("Fix refunds", ["--every-fix"], True),
    ],
)
def test_a_fix_that_was_put_back_is_mined(repo, fix, message, options, is_found):
    lost = commit_cart(repo, BROKEN, "Tidy up")
    restored = commit_cart(repo, FIXED, message)

    assert mined(*options, repo) == ([(fix, lost, restored)] if is_found else [])


def test_the_merge_that_dropped_a_fix_is_blamed_and_not_a_later_one(repo, fix):
    git("checkout", "--quiet", "-b", "feature", "HEAD^")
    commit_all("Start a feature")
    git("merge", "--strategy=ours", "--no-edit", fix)
    lost = git("rev-parse", "HEAD")
    git("checkout", "--quiet", "-")
    git("merge", "--no-ff", "--no-edit", "feature")
    restored = commit_cart(repo, FIXED, "Cap the discount, lost in the merge")

    assert mined(repo) == [(fix, lost, restored)]


def test_a_loss_that_only_the_message_shows_is_left_to_the_reader(repo, fix):
    restored = commit_cart(repo, FIXED.replace("print", "log"), "Re-apply the fix that we lost")

    assert mined(repo) == [(None, None, restored)]


def test_measure_counts_named_fixes_and_lists_misses(repo, fix, tmp_path):
    harmless = commit_cart(repo, f"{FIXED}# In euros.\n", "Name the currency")
    lost = commit_cart(repo, BROKEN, "Tidy up")
    commit_cart(repo, FIXED, "Put the cap back")
    rows = [{"repository": str(repo), "fix": fix[:8], "lost": c} for c in (lost, harmless)]
    lines = "\n".join(map(json.dumps, rows))
    before = tree(repo)

    cold, warm = (
        losses("measure", "--verbose", "--cache", tmp_path / "kept", "-", stdin=lines).stdout
        for _ in range(2)
    )

    assert "| All | 2 | 1 |" in cold
    assert cold.splitlines()[-1] == f"{repo}: {fix[:10]} lost in {harmless[:10]}: not listed"
    assert warm == cold
    assert any((tmp_path / "kept" / "indexes").iterdir())
    assert tree(repo) == before


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("fix", "Line 1"),
        ('{"repository": ".", "fix": null, "lost": null}', "Line 1"),
        ('{"repository": "absent", "fix": "a", "lost": "b"}', "absent"),
    ],
)
def test_measure_refuses_a_line_that_it_cannot_use(line, reason):
    error = losses("measure", "-", stdin=line, code=1).stderr

    assert error.startswith("Error: ")
    assert reason in error
