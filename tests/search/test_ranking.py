"""Ranking as a pure function, and a guard on its quality over the examples."""

import pytest
from helpers import titles, zero
from samples import QUESTIONS

from zero_memory import Record
from zero_memory.index.analysis import Analyzer
from zero_memory.index.corpus import Candidate
from zero_memory.search.query import Query, profile
from zero_memory.search.ranking import rank
from zero_memory.search.symptom import Symptom

ANALYZER = Analyzer()


def order(text, *records):
    """Every candidate has the same keyword score, so the other signals decide."""
    terms = dict.fromkeys(ANALYZER.counts(text), 1.0)
    query = Query(terms, terms, profile(text, "", ANALYZER), (f" {text} ",), {}, Symptom(text))
    candidates = [
        Candidate(
            Record({"id": str(n), **fields}, fields.pop("text", ""), str(n)), 1.0, frozenset()
        )
        for n, fields in enumerate(records)
    ]
    return [int(item.candidate.record.id) for item in rank(query, candidates, ANALYZER)]


def test_no_candidates():
    assert order("anything") == []


def test_a_typo_still_counts():
    assert order("conection timout", {"title": "Disk quota"}, {"title": "Connection timeout"}) == [
        1,
        0,
    ]


def test_word_order_breaks_a_tie():
    assert order("user list", {"title": "List user"}, {"title": "User list"}) == [1, 0]


def test_text_that_all_share_counts_for_little():
    template = "Steps to reproduce, expected result, actual result"
    others = [{"title": f"Other {n}", "text": template} for n in range(8)]
    wanted = {"title": "Other 9", "text": "steps: the scheduler deadlocks, result"}
    assert order("steps reproduce scheduler deadlocks", *others, wanted)[0] == 8


def test_standing_decides_only_where_relevance_is_close():
    same = {"title": "Cache is stale"}
    imported, verified = same | {"source_digest": "x"}, same | {"verified": True, "proof": [{}]}
    assert order(
        "cache stale", same | {"status": "superseded"}, imported, dict(same), verified
    ) == [3, 2, 1, 0]
    assert order("cache stale", verified | {"title": "Cache size"}, imported) == [1, 0]


def test_of_a_doubled_topic_the_newer_leads():
    old, new = ({"title": "Port", "topic_key": "a/b", "updated": f"2026-01-0{n}"} for n in (1, 2))
    assert order("port", old, new) == [1, 0]


# Model-labelled rewordings of the examples.
def test_each_question_finds_its_example_first(examples, memory):
    first = {question: memory.recall(question)[0].title for question in QUESTIONS}
    assert {q: title for q, title in first.items() if not title.startswith(QUESTIONS[q])} == {}


@pytest.fixture
def five(examples, memory):
    for record in memory.list():
        if record.type != "case":
            memory.delete(record.id)
    return memory


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        ("login fails when two tabs refresh the token", "Concurrent token refresh"),
        (
            "Could you look into why the invoice total is off by a cent? Then update the docs.",
            "Invoice",
        ),
        ("image upload gives HTTP 413", "Image uploads"),
    ],
)
def test_in_a_store_of_five_a_clear_match_is_strong(five, prompt, title):
    [found] = titles(five.seen_before(prompt))
    assert found.startswith(title)


@pytest.mark.parametrize(
    "prompt",
    [
        "thanks, that looks good!",
        "hi, how are you today?",
        "yes",
        "token",
        "run the tests",
        "add a dark mode toggle to the settings page",
        "the test fails, please fix it",
        "rename the order model and update the docs",
    ],
)
def test_in_a_store_of_five_other_talk_is_not(five, prompt):
    assert five.seen_before(prompt) == []


def test_explain_names_terms_signals_and_corrections(examples, memory):
    hit = memory.search("webhook idempotnet", explain=True)[0]
    assert hit.explanation["corrected"] == {"idempotnet": "idempot"}
    assert sum(hit.explanation["signals"].values()) == pytest.approx(hit.score, abs=0.01)
    assert "keywords 0.40" in zero("recall", "webhook", "--explain").stdout
