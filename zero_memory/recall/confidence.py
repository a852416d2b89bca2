"""Decides which hits are `strong`: sure enough to be shown unasked.

A hit must stand out from its rivals, which is what tells in a large store. It must also resemble
the query in absolute terms, which is what tells in a small one, where any shared word stands out.
"""

from collections.abc import Sequence

from zero_memory.recall.query import Query
from zero_memory.recall.ranking import Ranked

_RIVALS = 4
_LETTERS_BONUS = 0.3
_LEAST_LEAD = 0.605
_LEAST_RESEMBLANCE = 0.9
_LEAST_TERMS = 2
# A problem that was recorded many times has no lead, but is still the same problem.
_SAME_TEXT = 0.9


def is_strong(query: Query, hit: Ranked, ranking: Sequence[Ranked]) -> bool:
    asked, title = query.profile.title_terms, hit.profile.title_terms
    in_title = (title & query.rarity.keys()) - query.corrected.keys()
    shared = (hit.candidate.matched - query.corrected.keys()) | in_title
    letters = hit.signals.letters
    resemblance = (
        len(asked & shared) / (len(asked) or 1) + len(in_title) / (len(title) or 1) + letters
    )
    if len(shared) < _LEAST_TERMS or resemblance < _LEAST_RESEMBLANCE:
        return False
    rivals = [other.score for other in ranking[: _RIVALS + 1] if other is not hit][:_RIVALS]
    lead = 1 - sum(rivals) / _RIVALS / hit.score
    return lead + _LETTERS_BONUS * letters >= _LEAST_LEAD or letters >= _SAME_TEXT
