"""Sends `zero hook` the events of an agent host."""

import json

from helpers import zero


def hook(name, session="one", host="", **event):
    flags = ["--host", host] if host else []
    stdout = zero(
        "hook", *flags, stdin=json.dumps({"hook_event_name": name, "session_id": session, **event})
    ).stdout
    return json.loads(stdout) if stdout else {}


def context(name, **event):
    answer = hook(name, **event)
    if "hookSpecificOutput" in answer:
        assert answer["hookSpecificOutput"].keys() == {"hookEventName", "additionalContext"}
        assert answer["hookSpecificOutput"]["hookEventName"] == name
        return answer["hookSpecificOutput"]["additionalContext"]
    return answer.get("additional_context", "")
