"""Writes to one Work item under the store's lock: its status, its sessions and their files."""

import time
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import PurePosixPath

from zero_memory.formats import document
from zero_memory.model.record import Fields, checksum, is_empty
from zero_memory.model.work import (
    IDLE_SECONDS,
    IN_PROGRESS,
    Session,
    Work,
    session_number,
)
from zero_memory.records import work_files
from zero_memory.records.draft import check_text
from zero_memory.records.writer import Writer
from zero_memory.system.files import TEMPORARY_SUFFIX
from zero_memory.system.home import anonymous
from zero_memory.text import dates


class Journal:
    def __init__(self, writer: Writer, work_id: str) -> None:
        self.writer = writer
        self.change = writer.change
        self.id = work_id

    @property
    def work(self) -> Work:
        return work_files.read_work(self.change.store, self.id)

    def mark(self, **changes: object) -> None:
        """Change keys of `work.md`. It has no `updated`, so that two branches' marks merge."""
        self._edit(work_files.WORK_NAME, changes)

    def session(self, since: str | None = None, *, new: bool = False) -> Session:
        """The running session. One starts if there is none, or the last has gone idle."""
        work = self.work
        moment = dates.parse(since).timestamp() if since else time.time()
        last = work.sessions[-1] if work.sessions else None
        if last and not last.ended:
            if not new and moment - last.last_active <= IDLE_SECONDS:
                return last
            self.end(last)
        session = Session(self.next_session_id(work), since or dates.now())
        header = {"id": session.id, "started": session.started}
        self.change.write(self.id, work_files.session_file(session.id), document.render(header, ""))
        if work.fields.get("status") != IN_PROGRESS:
            self.mark(status=IN_PROGRESS, replaces=None)
        return session

    def end(self, session: Session, summary: str | None = None) -> Session:
        """A session that went idle ended with its last activity."""
        check_text("summary", summary)
        summary = summary and anonymous(summary)
        if summary and session.summary not in summary:
            summary = f"{session.summary}\n\n{summary}"
        idle = session.state == "idle"
        last_active = dates.stamp(datetime.fromtimestamp(session.last_active, UTC), "milliseconds")
        ended = session.ended or (last_active if idle else dates.now())
        self._edit(work_files.session_file(session.id), {"ended": ended}, summary)
        return replace(session, ended=ended, summary=self.change.redact(summary) or session.summary)

    def record(self, session: Session, event: Fields) -> Fields:
        check_text("note", event)
        event = {k: v for k, v in ({"time": dates.now()} | event).items() if not is_empty(v)}
        event = self.change.redact(event)
        self._edit(work_files.session_file(session.id), {"events": [*session.events, event]})
        return event

    def store_file(self, session: Session, name: str, body: str | bytes) -> Fields:
        """Store a proof file under a free name, and return its `file` and `sha256`."""
        if isinstance(body, str) and name != "diff.patch":  # a fix has to match the code
            body = anonymous(body)
        data = self.change.redact.output(body).encode() if isinstance(body, str) else body
        wanted = PurePosixPath("sessions", session.id, self.change.redact(name))
        names = (wanted.with_stem(f"{wanted.stem}-{n}") if n > 1 else wanted for n in count(1))
        free = next(str(n) for n in names if not self.change.store.path(self.id, str(n)).exists())
        self.change.write(self.id, free, data)
        return {"file": free, "sha256": checksum(data)}

    def keep_files_in_git(self) -> None:
        """Many repositories ignore *.log, *.xml or *.patch, and clones would lack the proof."""
        self.change.write(self.id, ".gitignore", f"!*\n*{TEMPORARY_SUFFIX}\n".encode())

    @staticmethod
    def next_session_id(work: Work) -> str:
        return f"s{max((session_number(s.id) for s in work.sessions), default=0) + 1:03d}"

    def _edit(self, relative: str, changes: Fields, content: str | None = None) -> None:
        file = work_files.read_document(self.change.store, self.id, relative)
        self.change.write(self.id, relative, file.edited(*self.change.redact((changes, content))))
