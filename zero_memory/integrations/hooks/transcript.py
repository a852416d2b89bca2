"""The agent's last message, for hosts whose event leaves it out. The format is not a stable one."""

import json
import os
from contextlib import suppress

from zero_memory.model.limits import MIB


def last_message(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - MIB))
        lines = file.read().splitlines()
    for line in reversed(lines):
        with suppress(AttributeError, KeyError, TypeError, ValueError):
            entry = json.loads(line)
            if entry["type"] == "assistant" and not entry.get("isSidechain"):
                content = entry["message"]["content"]
                blocks = [content] if isinstance(content, str) else [b.get("text") for b in content]
                if text := "\n".join(filter(None, blocks)):
                    return text
    return ""
