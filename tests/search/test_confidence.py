"""The gates that a hit must pass, with an example on each side of every threshold."""

import pytest

from zero_memory import Record
from zero_memory.index.corpus import Candidate
from zero_memory.model.signature import Failure, Signature
from zero_memory.search.confidence import is_about, is_related, is_relevant, is_similar, is_strong
from zero_memory.search.query import Profile, Query
from zero_memory.search.ranking import Ranked, Signals
from zero_memory.search.symptom import Symptom

TERMS = [f"term{number}" for number in range(10)]
CRASH = Signature((Failure("KeyError", "no rate", ("rent.py:rate", "shop.py:pay")),), ("test_a",))
REPORT = Symptom("A report")


def ranked(score, shared=0, letters=0.0, coverage=0.0, closeness=0.0, keys=()):
    """Its resemblance is its `letters`, and a tenth for each `shared` term."""
    candidate = Candidate(Record({}, ""), score, frozenset([*TERMS[:shared], *keys]), closeness)
    profile = Profile(frozenset(["other"]), frozenset(), "")
    return Ranked(candidate, profile, Signals(score, letters, 0, coverage, 0), {}, score, score)


def passes(gate, rivals=(), symptom=REPORT, **hit):
    """The hit scores 1, and the `rivals` are the scores of the others."""
    profile = Profile(frozenset(TERMS), frozenset(), "")
    query = Query({}, dict.fromkeys(TERMS, 1.0), profile, (), {}, symptom)
    found = ranked(1.0, **hit)
    ranking = sorted([found, *map(ranked, rivals)], key=lambda each: -each.score)
    return gate(query, found, ranking)


def keys(kind):
    return [key for key in CRASH.weighted_keys() if key[1] == kind]


@pytest.mark.parametrize(
    ("gate", "both", "enough", "too_little"),
    [
        (is_strong, {"letters": 0.85}, {"shared": 2}, {"shared": 1}),
        (is_strong, {"shared": 5}, {"letters": 0.41}, {"letters": 0.39}),
        (is_strong, {"shared": 10}, {"rivals": [0.4] * 9}, {"rivals": [0.41] * 9}),
        (is_strong, {"shared": 10}, {"rivals": [0.5] * 3}, {"rivals": [0.5] * 4}),
        (is_strong, {"shared": 10, "rivals": [0.55] * 9}, {"letters": 0.5}, {"letters": 0.47}),
        (is_strong, {"shared": 10, "rivals": [1] * 9}, {"letters": 0.91}, {"letters": 0.89}),
        (is_strong, {"shared": 10}, {}, {"symptom": REPORT._replace(is_output=True)}),
        (
            is_strong,
            {"shared": 10, "symptom": REPORT._replace(signature=CRASH)},
            {},
            {"keys": keys("c")},
        ),
        (is_similar, {}, {"keys": keys("s")}, {"keys": keys("t")}),
        (is_similar, {"shared": 2}, {"letters": 0.26}, {"letters": 0.24}),
        (is_similar, {"shared": 1}, {"letters": 0.51}, {"letters": 0.49}),
        (is_similar, {}, {"closeness": 0.41}, {"closeness": 0.39}),
        (is_similar, {"shared": 10}, {"rivals": [1.9]}, {"rivals": [2.1]}),
        (is_about, {}, {"coverage": 0.61}, {"coverage": 0.59}),
        (is_relevant, {"shared": 2}, {"coverage": 0.26}, {"coverage": 0.24}),
        (is_relevant, {"shared": 10}, {"rivals": [2.8]}, {"rivals": [2.9]}),
        (is_related, {"shared": 5}, {"letters": 0.41}, {"letters": 0.39}),
        (is_related, {}, {"closeness": 0.61}, {"closeness": 0.59}),
    ],
)
def test_each_side_of_a_gate(gate, both, enough, too_little):
    assert passes(gate, **both, **enough)
    assert not passes(gate, **both, **too_little)
