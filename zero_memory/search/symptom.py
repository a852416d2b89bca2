"""What to search for in a pasted traceback or a long log."""

import re
from pathlib import Path
from typing import NamedTuple

from zero_memory.model.signature import Signature
from zero_memory.store.project_files import own_files
from zero_memory.text.markdown import one_line

_TITLE_LENGTH = 250
_TEXT_LENGTH = 20_000
_LOG_LINES = 60
_QUOTABLE_LINES = 5
_ALARMING = re.compile(
    r"error|fail|fatal|exception|panic|denied|refused|timed? ?out", re.IGNORECASE
)


class Symptom(NamedTuple):
    title: str
    text: str = ""
    signature: Signature = Signature()
    is_output: bool = False
    """A program said this, and no person chose the title."""
    command: str = ""
    """The one that failed with this output, if it is known."""

    @property
    def messages(self) -> list[str]:
        """What a record might quote: its failures' messages, or lines that sound like one."""
        if self.signature or not self.is_output:
            return [failure.message for failure in reversed(self.signature.failures)]
        from zero_memory.failures.reading import normalised

        lines = f"{self.title}\n{self.text}".strip().splitlines()
        said = [line for line in lines if _ALARMING.search(line)][-_QUOTABLE_LINES:] or lines[-1:]
        parts = (part for line in said for part in (line, line.partition(": ")[2]))
        return [normalised(" ".join(part.split())) for part in parts]


def from_report(title: str, description: str = "", root: Path | None = None) -> Symptom:
    """A report that comes as one text has its title on its first line."""
    title = title.strip()
    first, _, rest = title.partition("\n")
    if len(first) > _TITLE_LENGTH:
        first, rest = one_line(first, _TITLE_LENGTH // 2), title
    text = f"{rest}\n{description}".strip()
    return Symptom(
        first, text[:_TEXT_LENGTH], _signature(f"{first}\n{text}", root) if text else Signature()
    )


def from_output(output: str, root: Path | None = None) -> Symptom:
    """A log's first line says nothing, so its failures stand in for a title."""
    lines = output.strip().splitlines()
    signature = _signature(output, root) if len(lines) > 1 or ": " in output else Signature()
    if len(lines) <= 1:
        return from_report(output)._replace(signature=signature, is_output=bool(signature))
    if len(lines) > _LOG_LINES:
        lines = ([line for line in lines if _ALARMING.search(line)] or lines)[-_LOG_LINES:]
    if not signature:
        return from_report("\n".join(lines))
    last = Signature(signature.failures[-1:], signature.tests[:1]).without_frames()
    text = "\n".join([signature.words(), *lines])
    return Symptom(one_line(last.words(), _TITLE_LENGTH), text[:_TEXT_LENGTH], signature, True)


def _signature(text: str, root: Path | None) -> Signature:
    """With the project's `root`, frames in other people's files are set aside."""
    # Its patterns take longer to compile than a short search takes.
    from zero_memory.failures.reading import read_signature

    return read_signature(text, own_files(root) if root else None)
