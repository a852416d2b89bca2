"""Reads and appends to System Zero's bus file.

`sz bus subscribe` is of no use here: it moves its cursor before the events have been handled.
"""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from zero_memory.integrations.system_zero.installation import MODULE_ID
from zero_memory.model.record import Fields, digest
from zero_memory.text import dates

COMMIT_MADE = "host.commit.made"
SAVE_REQUESTED = "memory.save.requested"
SEARCH_REQUESTED = "memory.search.requested"
SAVED = "memory.saved"
SEARCH_ANSWERED = "memory.search.answered"
FAILED = "memory.failed"


class BusEvent(NamedTuple):
    key: str
    """Events have no id. This one comes from the line, and from how many like it came before."""
    module: str
    type: str
    payload: Fields
    correlation_id: str


def read(path: Path) -> Iterator[BusEvent]:
    """The events that concern memory, oldest first."""
    if not path.exists():
        return
    seen: Counter[str] = Counter()
    with path.open("rb") as file:
        for line in file:
            if b'"memory.' not in line and COMMIT_MADE.encode() not in line:
                continue
            try:
                fields = json.loads(line)
            except (ValueError, RecursionError):
                continue
            if isinstance(fields, dict) and isinstance(fields.get("payload"), dict):
                mark = digest(line.strip())
                seen[mark] += 1
                module, kind, correlation = (
                    str(fields.get(name, "")) for name in ("module", "type", "correlation_id")
                )
                yield BusEvent(f"{mark}-{seen[mark]}", module, kind, fields["payload"], correlation)


def emit(path: Path, kind: str, payload: Fields, answering: BusEvent | None = None) -> None:
    now = dates.stamp(datetime.now(UTC))
    event: Fields = {"ts": now, "module": MODULE_ID, "type": kind, "payload": payload}
    if answering:
        event["payload"] = payload | {"request": answering.key, "requester": answering.module}
        if re.fullmatch(r"[a-f0-9-]{8,64}", answering.correlation_id):
            event["correlation_id"] = answering.correlation_id
    # ASCII only, because sz also splits lines at U+2028 and its kin.
    line = json.dumps(event, separators=(",", ":")).encode() + b"\n"
    with path.open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        is_torn = file.read(1) not in (b"", b"\n")
        file.write(b"\n" * is_torn + line)
        file.flush()
        os.fsync(file.fileno())
