"""A Work item and its sessions."""

import re
import time
from dataclasses import dataclass, field
from typing import Any

from zero_memory.model.proof import Event
from zero_memory.model.record import Fields, short_id
from zero_memory.text import dates

OPEN, IN_PROGRESS, RESOLVED = STATUSES = ("OPEN", "IN_PROGRESS", "RESOLVED")
# How Work is marked where it is shown among records.
PROGRESSING, UNPROVEN = "in progress", "unproven"
FINDING, RULED_OUT, RUN, ATTACHMENT = "finding", "ruled-out", "run", "attachment"
CODE_CHANGE, DUPLICATE = "ConfirmedCodeBug", "Duplicate"
IDLE_SECONDS = 30 * 60
# The proof that is shown as an image. Not SVG, because it can hold script.
IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}


@dataclass(frozen=True)
class Session:
    id: str
    started: str
    ended: str = ""
    summary: str = ""
    events: list[Fields] = field(default_factory=list)
    """Notes, runs and attachments in order. Each has a `kind` and a `time`."""

    @property
    def last_active(self) -> float:
        return max(end for _, end in self._spans())

    @property
    def state(self) -> str:
        """`running`, `ended`, or `idle` once the next note or run would start another session."""
        if self.ended:
            return "ended"
        return "idle" if time.time() - self.last_active > IDLE_SECONDS else "running"

    @property
    def timeline(self) -> list[Fields]:
        """The events by when they began. A run is recorded when it ends, after the notes in it."""
        times = [str(event.get("time")) for event in self.events]
        if not all(map(dates.is_iso, times)):
            return self.events
        return sorted(self.events, key=lambda event: dates.parse(str(event["time"])))

    @property
    def duration_seconds(self) -> int:
        """The time in runs and between events, without the pauses that count as idle."""
        spans = self._spans()
        total, reached = 0.0, spans[0][0]
        for start, end in spans:
            total += start - reached if 0 < start - reached <= IDLE_SECONDS else 0
            total += max(0, end - max(start, reached))
            reached = max(reached, end)
        return round(total)

    @property
    def observations(self) -> list[Event]:
        """Its runs and attachments, as typed data."""
        return [Event.from_fields(e) for e in self.events if e.get("kind") in (RUN, ATTACHMENT)]

    def notes(self, kind: str) -> list[str]:
        return [str(event.get("text", "")) for event in self.events if event.get("kind") == kind]

    def to_json(self) -> Fields:
        return vars(self) | {"duration_seconds": self.duration_seconds}

    def _spans(self) -> list[tuple[float, float]]:
        moments: list[tuple[Any, Any]] = [(self.started, 0), (self.ended, 0)]
        moments += [(event.get("time"), event.get("duration_seconds")) for event in self.events]
        starts = [(dates.parse(t).timestamp(), took) for t, took in moments if dates.is_iso(str(t))]
        spans = [
            (start, start + (took if isinstance(took, int | float) else 0))
            for start, took in starts
        ]
        return sorted(spans) or [(0.0, 0.0)]


@dataclass(frozen=True)
class Work:
    id: str
    title: str
    description: str
    status: str
    fields: Fields
    sessions: list[Session]
    path: str

    @property
    def short_id(self) -> str:
        return short_id(self.id)

    @property
    def duration_seconds(self) -> int:
        return sum(session.duration_seconds for session in self.sessions)

    @property
    def was_closed(self) -> bool:
        """It was resolved without proof, so any case that it has is from before it was reopened."""
        return self.status == RESOLVED and not self.fields.get("replaces")

    @property
    def current_sessions(self) -> list[Session]:
        """Those since it was last reopened. What proved the earlier fix proves nothing now."""
        first = session_number(str(self.fields.get("first_session", "")))
        return [session for session in self.sessions if session_number(session.id) >= first]

    def to_json(self) -> Fields:
        shown = {key: value for key, value in vars(self).items() if key != "fields"}
        sessions = [session.to_json() for session in self.sessions]
        return (
            self.fields | shown | {"sessions": sessions, "duration_seconds": self.duration_seconds}
        )


def session_number(name: str) -> int:
    """0 for a name that is not a session's."""
    return int(name[1:]) if re.fullmatch(r"s[0-9]{1,9}", name) else 0
