"""Git's conflict markers."""

from zero_memory.model.markdown import prose_lines

_OURS, _BASE, _THEIRS, _END = "<<<<<<< ", "||||||| ", "=======", ">>>>>>> "


def first_conflict(text: str) -> int | None:
    """The line on which a conflict starts. Markers quoted in a code fence do not count."""
    if _OURS not in text or f"\n{_END}" not in text:
        return None
    return next((index + 1 for index, line in prose_lines(text) if line.startswith(_OURS)), None)


def our_side(text: str) -> str:
    """The text as the checked-out branch had it."""
    kept, side = [], ""
    for line in text.split("\n"):
        if line.startswith(_OURS):
            side = "ours"
        elif side and (line.startswith(_BASE) or line == _THEIRS):
            side = "theirs"
        elif side and line.startswith(_END):
            side = ""
        elif side != "theirs":
            kept.append(line)
    return "\n".join(kept)
