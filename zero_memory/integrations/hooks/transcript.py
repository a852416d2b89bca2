"""What only a host's transcript has. No format is stable, so each reader may find nothing."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from zero_memory.limits import MIB

_TAIL_BYTES = 4 * MIB
_OTHER_SHAPE = (AttributeError, KeyError, TypeError)
_WAITS = (0, 0.02, 0.1)
# What Gemini has its model say after the summary. Inside a message, the quotes would be escaped.
_GEMINI_COMPACTED = b'"content":[{"text":"Got it. Thanks for the additional context!"}]'


def last_message(path: str) -> str:
    """The message with which Claude Code's or Gemini's agent ended its turn, if it has."""
    for entry in _entries(path, b'"type"'):
        with suppress(*_OTHER_SHAPE):
            if entry["type"] not in ("user", "assistant", "gemini") or entry.get("isSidechain"):
                continue
            if entry["type"] == "user" or entry.get("toolCalls") or entry.get("isApiErrorMessage"):
                return ""
            content = entry.get("message", entry)["content"]
            blocks = [content] if isinstance(content, str) else [b["text"] for b in content]
            return "\n".join(blocks)
        return ""
    return ""


def exit_code(path: str, call: str) -> int | None:
    """Of a command that Codex ran. It writes the transcript while the hook starts."""
    for seconds in _WAITS if call and os.path.isfile(path) else ():
        time.sleep(seconds)
        for entry in _entries(path, json.dumps(call).encode()):
            with suppress(*_OTHER_SHAPE):
                item = entry["payload"]["item"]
                if item["id"] == call and isinstance(code := item["exit_code"], int):
                    return code
    return None


def last_compaction(path: str) -> str:
    """A name for Gemini's latest compaction, of which it notifies no hook."""
    return next((str(entry.get("id", "")) for entry in _entries(path, _GEMINI_COMPACTED)), "")


def _entries(path: str, mark: bytes) -> Iterator[dict[str, Any]]:
    """The lines that hold `mark`, newest first."""
    tail = b""
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                file.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
                tail = file.read(_TAIL_BYTES) + b"\n"
    start = len(tail)
    while (found := tail.rfind(mark, 0, start)) >= 0:
        start = tail.rfind(b"\n", 0, found) + 1
        with suppress(ValueError):
            if isinstance(entry := json.loads(tail[start : tail.find(b"\n", found)]), dict):
                yield entry
