"""The matcher's rules, each as the code before a fix, after it and now, with no repository.

Where only the number of tokens matters, the code is rows of made-up words.
"""

import pytest

from zero_memory.matching.change import CodeChange
from zero_memory.matching.edits import edits_between, essentials
from zero_memory.matching.effects import FixCode, effect_on
from zero_memory.matching.status import match_fix
from zero_memory.matching.trees import Tree


def files(code, path):
    return code if isinstance(code, dict) else {path: code}


def edits_of(before, after):
    return essentials([e for p in after for e in edits_between(p, before.get(p, ""), after[p])])


def match(before, after, now, path="a.txt2"):
    before, after, now = (files(code, path) for code in (before, after, now))
    return match_fix(edits_of(before, after), Tree(now), Tree(after))


def state(*versions, **options):
    return match(*versions, **options).status.state


def effect(before, after, now, path="a.txt2", previous=None):
    """What the change from `previous`, which is the fixed code unless given, does to the fix."""
    before, after, now = (files(code, path) for code in (before, after, now))
    previous = files(previous, path) if previous else after
    change = CodeChange(Tree(previous), Tree(now), previous | now)
    found = effect_on(change, FixCode(edits_of(before, after), Tree(after)))
    return found.state if found and found.because else None


def words(prefix, count, start=0):
    return "".join(f"{prefix}{number}\n" for number in range(start, start + count))


def function(name, *body):
    """In the shell's grammar, a line of one word is one token."""
    return f"{name}() {{\n{''.join(body)}}}\n"


HEAD = "def share(price, total):\n    log(price)\n"
GUARD = "    if total == 0:\n        return 0\n"
TAIL = "    part = price / total\n    return round(part, 2)\n"
BROKEN, FIXED = HEAD + TAIL, HEAD + GUARD + TAIL


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        (FIXED, "in-place"),
        (FIXED.replace("round(part, 2)", "part"), "in-place"),
        (FIXED.replace("total == 0", "(total\n == 0)"), "in-place"),
        (FIXED.replace("share", "cut"), "in-place"),
        (BROKEN, "undone"),
        (BROKEN.replace("share", "cut"), "undone"),
        (FIXED.replace("total == 0", "not total"), "changed"),
        (BROKEN.replace("/ total", "/ (total or 1)"), "changed"),
        ("def other():\n    return 1\n", "gone"),
    ],
)
def test_the_state_of_a_guard(now, expected):
    assert state(BROKEN, FIXED, now, path="cart.py") == expected
    assert effect(BROKEN, FIXED, now, path="cart.py") == (
        (expected != "in-place" and expected) or None
    )


def test_a_status_comes_with_its_evidence():
    status, [edit] = match(BROKEN, FIXED, f"\n\n{BROKEN}", path="cart.py")
    assert status[:4] == ("undone", "cart.py", 5, "share")
    assert (edit.state, edit.scope.name, edit.evidence) == ("undone", "share", 28)


@pytest.mark.parametrize(("between", "edits"), [(2, 1), (3, 2)])
def test_differences_that_are_close_are_one_edit(between, edits):
    before, after = (f"{word}\n{words('m', between)}{word}\n" for word in ("old", "new"))
    assert len(edits_between("a.txt2", before, after)) == edits


@pytest.mark.parametrize(("shared", "expected"), [(23, "undone"), (24, "changed")])
def test_a_place_is_told_from_a_like_one_by_its_nearer_neighbours(shared, expected):
    """Another place has the old code, with so many of the same neighbours on each side."""

    def code(word):
        left, right = words("l", shared), words("r", shared)
        return f"{words('a', 30)}{left}{word}\n{right}{words('b', 30)}{left}old\n{right}end\n"

    assert state(code("old"), code("new"), code("old")) == expected


@pytest.mark.parametrize(("earlier", "expected"), [(499, "in-place"), (500, "changed")])
def test_a_common_token_is_sought_only_so_often(earlier, expected):
    before, after = (f"{words('a', 30)}{word}\n{words('b', 30)}" for word in ("old", "new"))
    assert state(before, after, "new\n" * earlier + after) == expected


@pytest.mark.parametrize(("neighbours", "expected"), [(3, "changed"), (4, "in-place")])
def test_the_evidence_that_a_fix_is_in_place(neighbours, expected):
    before, after = (f"{words('a', 30)}{word}\n{words('b', 30)}" for word in ("old", "new"))
    assert state(before, after, f"x\nnew\n{words('b', neighbours)}y\n") == expected


@pytest.mark.parametrize(
    ("left", "old", "right", "expected"),
    [
        (2, 1, 4, "changed"),
        (2, 1, 5, "undone"),
        (1, 1, 20, "changed"),
        (20, 1, 1, "changed"),
        (0, 7, 20, "changed"),
        (0, 8, 4, "undone"),
        (0, 8, 3, "changed"),
    ],
)
def test_the_evidence_that_the_old_code_is_back(left, old, right, expected):
    before, after = (
        f"{words('a', 30)}{code}{words('b', 30)}" for code in (words("o", old), "new\n")
    )
    now = f"x\n{words('a', left, 30 - left)}{words('o', old)}{words('b', right)}y\n"
    assert state(before, after, now) == expected


@pytest.mark.parametrize(("neighbours", "line"), [(3, 1), (4, 6)])
def test_a_rewritten_edit_is_placed_by_its_neighbours(neighbours, line):
    before, after = (f"{words('a', 30)}{word}\n{words('b', 30)}" for word in ("old", "new"))
    now = f"x\n{words('a', neighbours, 30 - neighbours)}other\ny\n"
    assert match(before, after, now).status[:3:2] == ("changed", line)


@pytest.mark.parametrize(("length", "expected"), [(11, "undone"), (12, "in-place")])
def test_added_code_is_known_in_another_function_if_it_is_long(length, expected):
    head, added, tail = words("a", 9), words("n", length), words("b", 9)
    before, after = function("f", head, tail), function("f", head, added, tail)
    assert (
        state(before, after, before + function("g", "x\n", added, "y\n"), path="a.sh") == expected
    )


def test_code_that_was_like_the_fix_all_along_is_not_the_fix():
    clone = FIXED.replace("share", "tax")
    assert state(clone + BROKEN, clone + FIXED, clone + BROKEN, path="cart.py") == "undone"
    assert state(BROKEN, FIXED, clone + BROKEN, path="cart.py") == "in-place"


@pytest.mark.parametrize(("others", "expected"), [(11, "in-place"), (12, "gone")])
def test_only_so_many_files_are_searched_for_a_moved_fix(others, expected):
    now = {f"{number}.py": "share(log, price, total, part)\n" for number in range(others)}
    assert state(BROKEN, FIXED, now | {"money.py": FIXED}, path="cart.py") == expected


def edited(*steps):
    """A function for each step, which stands between neighbours of its own."""
    return "".join(
        function(f"f{n}", words(f"a{n}_", 9), f"{step}\n", words(f"b{n}_", 9))
        for n, step in enumerate(steps)
    )


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("old old old other", "undone"),
        ("old old old old old other other", "changed"),
        ("new new new other", "in-place"),
        ("new new new new new other other", "changed"),
        ("old new new new", "undone"),
        ("old new new new new", "changed"),
        ("old old old new new new", "undone"),
        ("old old old new new new new", "changed"),
    ],
)
def test_how_many_of_its_edits_a_fix_needs(steps, expected):
    count = len(steps.split())
    versions = edited(*["old"] * count), edited(*["new"] * count), edited(*steps.split())
    assert state(*versions, path="a.sh") == expected


@pytest.mark.parametrize(
    ("old", "kept", "expected"),
    [("", 0, "undone"), ("", 1, "changed"), ("", 2, "changed"), ("old", 1, "undone")],
)
def test_beside_new_code_a_part_that_is_only_deleted_is_a_rewrite(old, kept, expected):
    rest = ["new"] * kept
    before, after = edited(*[old] * (1 + kept)), edited("new", *rest)
    assert effect(before, after, edited(old, *rest), path="a.sh") == "undone"
    better = edited(old, *rest).replace("b0_8", "b0_8\nbetter")
    assert effect(before, after, better, path="a.sh") == expected


def test_a_stale_copy_of_one_file_undoes_a_wide_fix():
    before, after = ({f"{n}.sh": edited(step, step) for n in range(4)} for step in ("old", "new"))
    assert effect(before, after, after | {"0.sh": before["0.sh"]}) == "undone"
    assert effect(before, after, after | {"0.sh": edited("old", "new")}) == "changed"


@pytest.mark.parametrize(
    ("added", "deleted", "expected"),
    [(6, 2, "changed"), (6, 3, "undone"), (40, 9, "changed"), (40, 10, "undone")],
)
def test_deleting_much_of_an_edit_undoes_it(added, deleted, expected):
    def code(count):
        return words("a", 9) + words("n", count) + words("b", 9)

    assert effect(code(0), code(added), code(added - deleted)) == expected
    assert effect(code(0), code(added), code(added - deleted) + "instead\n") == "changed"


def test_a_fix_is_known_by_the_neighbours_that_it_had_just_now():
    before, after = (f"{words('a', 9)}{word}\n{words('b', 9)}" for word in ("old", "new"))
    previous = f"{words('a', 9)}new\n{words('c', 9)}"
    now = previous.replace("new", "old")
    assert (state(before, after, now), effect(before, after, now, previous=previous)) == (
        "changed",
        "undone",
    )


@pytest.mark.parametrize(("length", "expected"), [(4, "undone"), (5, "changed")])
def test_code_that_the_change_writes_again_is_only_rewritten(length, expected):
    head, added, tail = words("a", 9), words("", length, 100), words("b", 9)
    before, after = function("f", head, tail), function("f", head, added, tail)
    assert effect(before, after, before + function("g", added), path="a.sh") == expected


def test_a_change_is_not_blamed_for_what_was_undone_before_it():
    now = BROKEN.replace("round", "int")
    assert effect(BROKEN, FIXED, now, path="cart.py", previous=BROKEN) is None
