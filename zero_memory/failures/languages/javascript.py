"""JavaScript's frames and aggregate errors, as Node.js, browsers and the runners print them."""

from zero_memory.failures.findings import (
    Frame,
    LogReading,
    PartialFailure,
    Pattern,
    frame_at,
    indent,
)
from zero_memory.failures.languages.plain import named_error
from zero_memory.failures.log_reader import LogReader

_FRAME = Pattern(r"(?:at |❯ )?(?:async |new )?(?:(\S++).*? \(?)?(\S+):\d+:\d+\)?(?: \{|,)?$")
_PLACELESS = Pattern(r"at .*\((?:<anonymous>|native|index \d+)\)(?: \{|,)?$|at <anonymous>$")
_LIBRARY = Pattern(r"node_modules|^node:|^internal/|^ext:|[/\\]\.yarn[/\\]")
_SOURCE = Pattern(r"(?:> *)?\d* *\|(?: |$)")
_FALSY = "The expression evaluated to a falsy value"


class JavaScript(LogReader):
    hints = ("at ", "❯ ", "expect(", "[errors]")

    def __init__(self, log: LogReading) -> None:
        super().__init__(log)
        self._group: PartialFailure | None = None
        self._member_depth = 0

    def read(self, line: str, text: str) -> bool:
        log = self.log
        if text.startswith(("at ", "❯ ")):
            frame = read_frame(text) or (_PLACELESS.match(text) and Frame("", "", foreign=True))
            if frame:
                log.add_frame(frame)
            return bool(frame)
        if text.startswith(("expect(", "Error: expect(")) and not log.body:
            said = text.removeprefix("Error: ").partition(" //")[0]
            log.start("AssertionError", said, goes_on=bool(log.current))
        elif text == "[errors]: [":
            self._group, self._member_depth, log.body = log.last, indent(line) + 2, None
        elif self._group and indent(line) == self._member_depth and (error := named_error(text)):
            log.start(*error).wrapped_in(self._group)
        else:
            if indent(line) < self._member_depth:
                self._group = None
            return bool(log.last and _SOURCE.match(text))
        return True

    def finish(self) -> None:
        for draft in self.log.drafts:
            if draft.message.startswith(_FALSY):
                draft.more = []  # the rest is the source line, however it was laid out


def read_frame(text: str) -> Frame | None:
    if not (found := _FRAME.match(text)):
        return None
    function = (found[1] or "").rpartition(".")[2]
    return frame_at(
        found[2], "" if function == "<anonymous>" else function, _LIBRARY.search(found[2])
    )
