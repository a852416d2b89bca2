"""How much each term counts in a record: the record's half of BM25F."""

from zero_memory.index.analysis import Analyzer
from zero_memory.model.record import Record

TITLE_WEIGHT = 3
FINDING_WEIGHT = 2
SATURATION = 2.0
LENGTH_EFFECT = 0.75
# BM25 compares with the mean length. A fixed one keeps a record's weights independent of the other
# records, so they can be stored, and an incremental index equals a rebuilt one.
TYPICAL_LENGTH = 150


def findings(record: Record) -> str:
    """What a record concludes, and how it is labelled."""
    return "\n".join([record.root_cause, record.fix_summary, record.topic_key, *record.tags])


def term_weights(record: Record, analyzer: Analyzer) -> dict[str, float]:
    body = [record.content, *record.files, record.text("source").rpartition(":")[2]]
    counts = analyzer.counts("\n".join(body))
    for text, weight in ((record.title, TITLE_WEIGHT), (findings(record), FINDING_WEIGHT)):
        for term, count in analyzer.counts(text).items():
            counts[term] += weight * count
    damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * counts.total() / TYPICAL_LENGTH)
    return {term: n * (SATURATION + 1) / (n + damping) for term, n in counts.items()}
