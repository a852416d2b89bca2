"""What two failures must share to be called the same."""

import pytest

from zero_memory.failures.likeness import compare, is_assertion, is_distinctive, quoted_message
from zero_memory.failures.tally import count_tests
from zero_memory.model.signature import Failure, Signature

CRASH = Failure("IndexError", "list index out of range", ("lists.py:first", "cart.py:total"))
ELSEWHERE = ("lists.py:first", "mail.py:send")


def likeness(now, then=CRASH):
    return compare(Signature((now,)), Signature((then,)))


def test_another_error_at_the_same_place_has_nothing_in_common():
    assert likeness(CRASH).crash
    assert not likeness(CRASH._replace(error="ValueError"))


@pytest.mark.parametrize(
    ("message", "is_same"),
    [("list index out of range", False), ("the ledger has no opening balance", True)],
)
def test_another_caller_makes_another_crash_unless_the_message_is_distinctive(message, is_same):
    then = CRASH._replace(message=message)
    assert bool(likeness(then._replace(frames=ELSEWHERE), then).crash) == is_same


def test_another_missing_key_is_the_same_crash_only_from_the_same_caller():
    then = CRASH._replace(error="KeyError", message="'EUR'")
    now = then._replace(message="'USD'")
    assert likeness(now, then).crash
    assert not likeness(now._replace(frames=ELSEWHERE), then).crash


def test_without_frames_a_stock_message_says_nothing():
    assert not likeness(CRASH._replace(frames=()))
    distinctive = CRASH._replace(message="the ledger has no opening balance")
    assert likeness(distinctive._replace(frames=()), distinctive).message == distinctive.message


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("coupon lacks currency", True),
        ("bad coupon", False),
        ("coupon has no currency", True),
        ("coupon has no value", False),
        ("object has no attribute 'currency'", True),
        ("list index out of range", False),
    ],
)
def test_which_messages_are_distinctive(message, expected):
    assert is_distinctive(message) == expected


@pytest.mark.parametrize(("characters_before", "is_found"), [(19_900, True), (20_000, False)])
def test_a_message_is_looked_for_in_the_opening_of_a_record(characters_before, is_found):
    text = "and " * (characters_before // 4) + "Coupon has no currency."
    assert bool(quoted_message(["coupon has no currency"], text)) == is_found


@pytest.mark.parametrize(
    ("error", "message", "expected"),
    [
        ("AssertionError", "", True),
        ("FAIL", "got 2, want 3", True),
        ("panic", "debug assertion failed", True),
        ("Error", "cannot assert a lease", False),
    ],
)
def test_which_failures_are_assertions(error, message, expected):
    assert is_assertion(Failure(error, message)) == expected


def test_other_values_fail_alike_but_not_exactly():
    def failing(detail):
        failure = Failure("AssertionError", "assert <n> == <n>", (), test="test_a", detail=detail)
        return Signature((failure,), ("test_a",))

    assert compare(failing("7 0"), failing("7 0")).fails_exactly
    other = compare(failing("9 0"), failing("7 0"))
    assert (other.fails_alike, other.fails_exactly) == (True, False)


def test_what_a_test_prints_of_another_runner_is_not_counted():
    printed = "test result: FAILED. 4 passed; 2 failed; 0 ignored; 0 measured; 0 filtered out\n"
    assert count_tests(["pytest", "-s"], printed + "1 passed in 0.3s\n") == (1, 0)
