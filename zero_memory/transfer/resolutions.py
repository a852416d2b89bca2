"""Trackers' resolutions, as our outcomes."""

from zero_memory.model.vocabulary import OUTCOME, squeeze

_UNRESOLVED = ("", "unresolved", "none", "null", "na", "nan", "open")
_SPELLINGS = {
    "ConfirmedCodeBug": "fixed done implemented resolved completed complete delivered "
    "resolvedfixed pendingclosed staged",
    "IntendedBehavior": "invalid notaproblem notabug worksasdesigned asdesigned bydesign "
    "worksasintended informationprovided answered",
    "Unreproducible": "cannotreproduce cantreproduce worksforme incomplete insufficientdata "
    "notreproducible",
    "EnvironmentIssue": "environment configuration configurationerror",
    "DependencyIssue": "upstream noteclipse notourbug moved thirdparty",
    "WontFix": "wontdo later remind abandoned declined rejected obsolete outofdate "
    "outofscope expired inactive autoclosed workaround notplanned cancelled canceled deferred",
}
_OUTCOMES = {word: outcome for outcome, words in _SPELLINGS.items() for word in words.split()}


def is_resolved(resolution: str) -> bool:
    return squeeze(resolution) not in _UNRESOLVED


def outcome_of(resolution: str) -> str | None:
    return OUTCOME.find(resolution) or _OUTCOMES.get(squeeze(resolution))
