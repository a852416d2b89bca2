"""Turns any text into weighted terms: the query's half of BM25F."""

import math
from itertools import pairwise
from typing import NamedTuple

from zero_memory.index.corpus import Corpus
from zero_memory.model.markdown import one_line
from zero_memory.recall.profile import OPENING, Profile, profile, words_of
from zero_memory.recall.spelling import corrections

_TERMS = 30
_TITLE_WEIGHT = 4
_RARITY_POWER = 1.5
_TITLE_LENGTH = 250
_TEXT_LENGTH = 20_000
_CORRECTION_WEIGHT = 0.5


class Query(NamedTuple):
    weights: dict[str, float]
    """The weightiest terms, which fetch the candidates."""
    rarity: dict[str, float]
    """The inverse document frequency of every term, also of those that no record has."""
    profile: Profile
    phrases: tuple[str, ...]
    """The title's pairs of neighbouring words."""
    corrected: dict[str, str]
    """Terms that were tried in place of a word that no record has, each with that word."""


def build_query(title: str, description: str, corpus: Corpus) -> Query:
    title, description = _title_and_rest(title.strip(), description)
    analyzer = corpus.analyzer
    in_title, in_opening, in_text = (
        analyzer.telling_counts(text) for text in (title, description[:OPENING], description)
    )
    if not (in_title or in_text):
        in_title = analyzer.counts(f"{title} {description}")
    emphasis = {term: 1 + math.log(count) + (term in in_opening) for term, count in in_text.items()}
    for term in in_title:
        emphasis[term] = emphasis.get(term, 0) + _TITLE_WEIGHT

    frequencies = corpus.frequencies(emphasis)
    corrected = {} if description else corrections(title, frequencies, corpus)
    frequencies |= corpus.frequencies(corrected)
    emphasis = dict.fromkeys(corrected, _TITLE_WEIGHT * _CORRECTION_WEIGHT) | emphasis
    rarity = {term: _rarity(frequencies.get(term, 0), corpus.size) for term in emphasis}
    weights = {term: emphasis[term] * rarity[term] ** _RARITY_POWER for term in frequencies}
    return Query(
        dict(sorted(weights.items(), key=lambda item: (-item[1], item[0]))[:_TERMS]),
        rarity,
        profile(title, description, analyzer)._replace(title_terms=frozenset(in_title)),
        tuple(f" {first} {second} " for first, second in pairwise(words_of(title))),
        corrected,
    )


def _title_and_rest(title: str, description: str) -> tuple[str, str]:
    """A whole report that comes as one text has its title on its first line."""
    first, _, rest = title.partition("\n")
    if len(first) > _TITLE_LENGTH:
        first, rest = one_line(first, _TITLE_LENGTH // 2), title
    return first, f"{rest}\n{description}".strip()[:_TEXT_LENGTH]


def _rarity(frequency: int, size: int) -> float:
    return math.log(1 + (max(size - frequency, 0) + 0.5) / (frequency + 0.5))
