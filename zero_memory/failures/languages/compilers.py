"""Compilers, type checkers and linkers. An error's frame is its file, since lines move."""

import re

from zero_memory.failures.findings import LogReading, PartialFailure, Pattern, frame_at
from zero_memory.failures.log_reader import LogReader

_FILE = r"((?:[A-Za-z]:)?[^\s:(]++)"
_PLACED = (
    # gcc, clang, javac, swiftc, mypy, tsc, pyright, csc and MSVC
    rf"{_FILE}(?::\d+(?::\d+)?|\([\d,]+\)) ?(?::| -) (?:fatal )?error(?: \w+\d)?: +(.+)",
    rf"\[ERROR\] {_FILE}:\[\d+,\d+\] (?:error: )?(.+)",  # javac under Maven
    rf"e: (?:file://)?{_FILE}:(?:\d+:\d+| \(\d+, \d+\):) (.+)",  # kotlinc
)
_ERROR = Pattern("|".join(_PLACED))
# rustc and tools that copy its style give the place on the next line.
_ARROW_ERROR = Pattern(r"error(?:\[[\w-]+\])?: (.+)")
_ARROW = Pattern(rf" *--> {_FILE}:\d+")
_LABEL = Pattern(r"\| [ |_-]*\^[\^ -]* (.+)")
_EXCERPT = Pattern(r"\d* *\|(?: |$)")
_SYMBOL = Pattern(r"(?:\[ERROR\] +)?symbol: +(.+)")
_LINKER = Pattern(
    r"(?:(?:^|: )([^\s:]++):(?:\(\S+\)|\d+): )?"
    r"((?:undefined reference to|multiple definition of) [`'‘][^'’]+['’]"
    r"|(?:undefined|duplicate) symbol: .+|cannot find -l[\w+.-]+|library not found for \S+)"
)
_APPLE_LINKER = Pattern(r'"(.+)", referenced from:$')
_LINKER_WORDS = ("undefined ", "multiple def", "duplicate symbol", " -l")
_SYSTEM = Pattern(r"^/usr/(?:include|lib)|node_modules|-packages[/\\]")
_EXCERPT_LINES = 12


class Compilers(LogReader):
    hints = ("error", "[ERROR] ", ".kt:", "referenced from", *_LINKER_WORDS)

    def __init__(self, log: LogReading) -> None:
        super().__init__(log)
        self._last: PartialFailure | None = None

    def read(self, line: str, text: str) -> bool:
        log = self.log
        if log.body:
            return False
        if ("error" in text or text[0] in "[e") and (found := _ERROR.match(text)):
            path, message = filter(None, found.groups())
            self._start(message, path)
        elif (found := _ARROW_ERROR.match(text)) and (place := _ARROW.match(log.ahead())):
            self._start(found[1], place[1])
        elif any(word in text for word in _LINKER_WORDS) and (found := _LINKER.search(text)):
            # An object file may have a temporary name.
            self._start(found[2], "" if (found[1] or "").endswith(".o") else found[1] or "")
        elif text[0] == '"' and (found := _APPLE_LINKER.match(text)):
            self._start(f"undefined symbol: {found[1]}", "")
        elif self._last and log.number - self._last.line <= _EXCERPT_LINES:
            return self._explain(self._last, text)
        else:
            return False
        return True

    def _start(self, message: str, path: str) -> None:
        frames = [frame_at(path, "", _SYSTEM.search(path))] if path else []
        self._last = self.log.start("error", message, *frames)

    def _explain(self, draft: PartialFailure, text: str) -> bool:
        """Some messages are the same for any fault, and the lines below them say which it is."""
        if (symbol := _SYMBOL.match(text)) and draft.message == "cannot find symbol":
            draft.message += f": {symbol[1]}"
        elif label := _LABEL.match(text):
            draft.add(label[1])
        else:
            return bool(_EXCERPT.match(text) or re.fullmatch(r"[~^ ]+", self.log.ahead()))
        return True
