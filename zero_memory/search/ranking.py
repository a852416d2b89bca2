"""Orders candidates by how well they answer a query. A pure function: it knows no index."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from zero_memory.index.analysis import Analyzer
from zero_memory.index.corpus import LEAST_CLOSENESS, Candidate
from zero_memory.model.record import Identity, Record
from zero_memory.model.signature import certainty
from zero_memory.search.query import Profile, Query, record_profile


class Signals(NamedTuple):
    keywords: float
    """BM25F over the whole record."""
    letters: float
    """The cosine of the letter groups in the two titles and openings."""
    title: float
    """How much of the record's title the query repeats."""
    coverage: float
    """The share of the query's title that the record has."""
    phrases: float
    """The share of the query's word pairs that the record has in the same order."""


WEIGHTS = Signals(keywords=0.40, letters=0.24, title=0.24, coverage=0.09, phrases=0.03)
# A report's own words say more than the traceback in it, and more than its vector.
_SIGNATURE_IN_OUTPUT, _SIGNATURE_IN_REPORT = 0.5, 0.15
_MEANING_OF_PHRASE, _MEANING_OF_REPORT = 0.9, 0.5
_STRAY_COVERAGE, _ENOUGH_COVERAGE = 0.35, 0.6
_VERIFIED, _IMPORTED, _SUPERSEDED = 1.06, 0.97, 0.8
_SECOND_OCCURRENCE = 0.1


class Ranked(NamedTuple):
    candidate: Candidate
    profile: Profile
    signals: Signals
    parts: dict[str, float]
    """What each signal adds to the score."""
    keyword_score: float
    """The score without `meaning`."""
    score: float


def rank(query: Query, candidates: Sequence[Candidate], analyzer: Analyzer) -> list[Ranked]:
    """Best first. Each signal is scaled to its best among the candidates, then weighted."""
    profiles = [record_profile(candidate.record, analyzer) for candidate in candidates]
    cosines = _letter_cosines(query.profile, profiles)
    signals = [
        Signals(
            candidate.score,
            cosine,
            _title_overlap(query, profile),
            _coverage(query, candidate, profile),
            sum(phrase in profile.words for phrase in query.phrases) / (len(query.phrases) or 1),
        )
        for candidate, profile, cosine in zip(candidates, profiles, cosines, strict=True)
    ]
    scales = [
        w / (max(column) or 1) for w, *column in zip(WEIGHTS, *signals, strict=True) if column
    ]
    outdated = _outdated([candidate.record for candidate in candidates])
    has_vectors = any(candidate.closeness for candidate in candidates)
    words_say = _say_of_words(query, signals)
    meaning_weight = _meaning_weight(query, candidates) * (2 - words_say)
    signature_weight = _SIGNATURE_IN_OUTPUT if query.symptom.is_output else _SIGNATURE_IN_REPORT
    ranked = []
    for candidate, profile, values in zip(candidates, profiles, signals, strict=True):
        parts = {n: v * scale for n, v, scale in zip(Signals._fields, values, scales, strict=True)}
        boost = _SUPERSEDED if candidate.record.path in outdated else _trust(candidate.record)
        # Not scaled to the best: a message that is merely the same must stay a small help.
        signature = signature_weight * certainty(candidate.matched)
        keyword_score = (sum(parts.values()) + signature) * boost
        if has_vectors:
            parts = {name: part * words_say for name, part in parts.items()}
            parts["meaning"] = meaning_weight * max(candidate.closeness, 0)
        parts["signature"] = signature
        ranked.append(
            Ranked(candidate, profile, values, parts, keyword_score, sum(parts.values()) * boost)
        )
    return sorted(ranked, key=lambda item: -item.score)


def by_case(ranked: Sequence[Ranked], cases: Mapping[Identity, Record]) -> list[Ranked]:
    """The best occurrence of each case. A second one that matches too speaks a little for it."""
    occurrences: dict[Identity, list[Ranked]] = {}
    for item in ranked:
        occurrences.setdefault(cases[item.candidate.record.identity].identity, []).append(item)
    best = [
        first._replace(score=first.score + _SECOND_OCCURRENCE * others[0].score)
        if others
        else first
        for first, *others in occurrences.values()
    ]
    return sorted(best, key=lambda item: -item.score)


def _meaning_weight(query: Query, candidates: Sequence[Candidate]) -> float:
    """For a report it is scaled to the best, like the other signals. A phrase may have no match."""
    if not query.symptom.text:
        return _MEANING_OF_PHRASE
    return _MEANING_OF_REPORT / max([LEAST_CLOSENESS, *(c.closeness for c in candidates)])


def _say_of_words(query: Query, signals: Sequence[Signals]) -> float:
    """Scaling makes even one stray word a best match. Then meaning must be able to outweigh it."""
    if query.symptom.text:
        return 1.0
    best = max((values.coverage for values in signals), default=0)
    return min(1.0, max(0.1, (best - _STRAY_COVERAGE) / (_ENOUGH_COVERAGE - _STRAY_COVERAGE)))


def _letter_cosines(query: Profile, profiles: Sequence[Profile]) -> Iterator[float]:
    """Rarity comes from the candidates alone, so text that they all share counts for little."""
    counts = Counter(chain.from_iterable(profile.grams for profile in profiles))
    size = len(profiles)
    # Whole numbers, so that a sum does not depend on the order of a set.
    by_count = [round(100 * (1 + math.log((size + 1) / (n + 1))) ** 2) for n in range(size + 1)]
    squares = dict(zip(counts, map(by_count.__getitem__, counts.values()), strict=True))
    query_length = sum(squares.get(gram, by_count[0]) for gram in query.grams)
    for profile in profiles:
        shared = sum(map(squares.__getitem__, profile.grams & query.grams))
        yield shared and shared / math.sqrt(
            query_length * sum(map(squares.__getitem__, profile.grams))
        )


def _title_overlap(query: Query, profile: Profile) -> float:
    shared = math.fsum(query.rarity.get(term, 0) for term in profile.title_terms)
    return shared / math.sqrt(len(profile.title_terms) or 1)


def _coverage(query: Query, candidate: Candidate, profile: Profile) -> float:
    wanted = query.profile.title_terms
    found = wanted & (candidate.matched | profile.title_terms)
    return math.fsum(map(query.rarity.__getitem__, found)) / (
        math.fsum(map(query.rarity.__getitem__, wanted)) or 1
    )


def _trust(record: Record) -> float:
    if record.verified:
        return _VERIFIED
    return _IMPORTED if "source_digest" in record.fields else 1.0


def _outdated(records: Sequence[Record]) -> set[str]:
    """Records that say that they are superseded, and the older ones of a topic."""
    outdated = {record.path for record in records if record.superseded}
    seen = set()
    for record in sorted((r for r in records if r.topic_key), key=lambda r: -r.timestamp):
        if record.topic in seen:
            outdated.add(record.path)
        seen.add(record.topic)
    return outdated
