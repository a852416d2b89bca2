"""Past cases beside Work: those that are shown when it opens, and those that it may repeat."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from zero_memory.errors import AmbiguousIdError, InvalidInputError, NotFoundError, StoreError
from zero_memory.model.hits import Hit, Reason
from zero_memory.model.proof import Proof
from zero_memory.model.record import Record
from zero_memory.model.results import Similar
from zero_memory.model.vocabulary import BUG_TYPES, OUTCOME
from zero_memory.model.work import DUPLICATE, FINDING, RULED_OUT, Session, Work
from zero_memory.proof.case_tests import failing_logs
from zero_memory.records.catalog import Catalog
from zero_memory.records.work_files import readable_sessions
from zero_memory.store.store import Store
from zero_memory.upkeep.actions import case_to_join

_ID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f-]+)?\b")
_MOST_OFFERED = 3
_FAILED = {
    "same-test": "this Work failed in the same test",
    "same-failure": "this Work failed in the same way",
}

_SESSIONS = 2
_PROOF_WORTH = 3


def named_case(
    catalog: Catalog, work: Work, name: str | None, outcome: str, root_cause: str
) -> Record | None:
    """A `Duplicate` may also name its case in its root cause."""
    if not name and OUTCOME.find(outcome) == DUPLICATE:
        for word in _ID.findall(root_cause):
            with suppress(AmbiguousIdError, InvalidInputError, NotFoundError):
                return named_case(catalog, work, word, outcome, root_cause)
    if not name:
        return None
    case = case_to_join(catalog, name)
    if case.id == work.id:
        raise InvalidInputError(f"{work.short_id} is this Work's own case. Name an earlier one.")
    if case.type not in BUG_TYPES or case.scope != catalog.shared.scope:
        raise InvalidInputError(
            f"{case.short_id} is a {case.scope} {case.type}. Name a case or fix of the project."
        )
    return case


def likely_cases(
    store: Store, case: Record, work: Work, recall: Callable[[str, str], Sequence[Hit]]
) -> tuple[Hit, ...]:
    """Those that failed as this one did, or that are a strong match for its words."""
    if case.merged_into:
        return ()
    found: dict[str, Hit] = {}
    logs = list(failing_logs(store, case).values())[:1]
    with suppress(StoreError):  # the case is saved, with or without an index
        for asked in [*((log, "") for log in logs), (work.title, work.description)]:
            for hit in recall(*asked):
                is_other = hit.id != case.id and hit.scope == case.scope and not hit.superseded
                if is_other and hit.type in BUG_TYPES and (hit.has_evidence or hit.strong):
                    found.setdefault(
                        hit.id, replace(hit, because=tuple(map(_in_the_past, hit.because)))
                    )
    return tuple(found.values())[:_MOST_OFFERED]


def _in_the_past(reason: Reason) -> Reason:
    """The failure is mended by now, so the earlier fix's status says nothing about it."""
    return reason._replace(detail=_FAILED.get(reason.kind, reason.detail))


def with_sessions(hit: Hit, store: Store) -> Similar:
    sessions = {session.id: session for session in readable_sessions(store, hit.id)}
    proof: dict[str, list[Proof]] = {}
    for entry in hit.proofs:
        parts = entry.file.split("/")
        if len(parts) == 3 and parts[0] == "sessions":
            proof.setdefault(parts[1], []).append(entry)
            sessions.setdefault(parts[1], Session(parts[1], ""))

    def worth(session: Session) -> int:
        files = sum(_PROOF_WORTH if e.verified_by else 1 for e in proof.get(session.id, ()))
        return files + len(session.notes(FINDING)) + len(session.notes(RULED_OUT))

    best = sorted(filter(worth, sessions.values()), key=worth, reverse=True)[:_SESSIONS]
    shown = [
        {
            "id": session.id,
            "summary": session.summary,
            "duration_seconds": session.duration_seconds,
            "findings": session.notes(FINDING),
            "ruled_out": [n for n in session.notes(RULED_OUT) if n in hit.texts("ruled_out")],
            "proof": [entry.file for entry in proof.get(session.id, ())],
        }
        for session in best
    ]
    return Similar(**vars(hit), sessions=shown)
