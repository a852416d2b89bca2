"""PHP's uncaught exceptions and fatal errors, and PHPUnit."""

import re

from zero_memory.failures.findings import Frame, LogReading, Pattern, frame_at
from zero_memory.failures.log_reader import LogReader, ReportedCase, Tally, labelled, lines_like

_THROWN = Pattern(r"(?:\b(Uncaught)|^Next) (?:\w+\\)*+(\w+)(?:: (.*))? in (\S+):\d+$")
_FATAL = Pattern(r"(?:Fatal|Parse) error: +(?!Uncaught)(.*) in (\S+) on line \d+$")
_CALL = Pattern(r"#\d+ (?:(\S+)\(\d+\)|\[internal function\]): ([^(]*)\(|#\d+ \{main\}")
_TEST = Pattern(r"(\d+\) )?(?:\w+\\)*+(\w+::\w+)(?: with data set .*|#\d+.*)?$")
_PLACE = Pattern(r"(\S+\.php):\d+$")
_END = Pattern(r"--$|FAILURES!|ERRORS!|There w(?:as|ere) \d+ (\w+)")
_LIBRARY = Pattern(r"[/\\]vendor[/\\]|^phar:|/share/php/")


class Php(LogReader):
    hints = (".php",)
    command = "phpunit"

    def __init__(self, log: LogReading) -> None:
        super().__init__(log)
        self._file = ""
        self._lists_failures = True

    def read(self, line: str, text: str) -> bool:
        log = self.log
        if " in " in text and (thrown := _THROWN.search(text)):
            cause, draft = log.last, log.start(thrown[2], thrown[3] or "")
            if cause and not thrown[1]:
                cause.wrapped_in(draft)
            self._file = thrown[4]
        elif text[0] == "#" and (call := _CALL.match(text)):
            # Each line names a function, and the file that called it: the next frame's.
            if self._file:
                log.add_frame(_frame(self._file, re.split(r"->|::|\\", call[2] or "")[-1]))
            self._file = call[1] or ""
        elif " on line " in text and (fatal := _FATAL.search(text)):
            log.start("error", fatal[1], _frame(fatal[2]))
        elif place := _PLACE.match(text):
            log.add_frame(_frame(place[1]))
        elif (test := _TEST.match(text)) and (test[1] or log.current == (test[2],)):
            log.enter(*((test[2], "AssertionError") if self._lists_failures else ()))
        elif end := _END.match(text):
            self._lists_failures = (end[1] or "").startswith(("error", "failure"))
            log.enter()
        else:
            return text == "Stack trace:"
        return True

    @staticmethod
    def tally(log: str, named: bool) -> Tally | None:
        lines = lines_like(r"^Tests: \d+, Assertions: .*|^No tests executed!", log)
        passes = [int(n) for n in lines_like(r"^OK \((\d{1,9}) tests?, ", log)]
        failed = labelled("Errors|Failures", lines)
        passed = labelled("Tests", lines) - failed - labelled("Skipped|Incomplete", lines)
        return Tally(max(0, passed) + sum(passes), failed) if lines or passes else None

    @staticmethod
    def reported_name(case: ReportedCase) -> str | None:
        owner = re.split(r"[.\\]", case.classname)[-1]
        return f"{owner}::{case.name.partition(' ')[0]}" if ".php:" in case.text else None


def _frame(path: str, function: str = "") -> Frame:
    return frame_at(path, "{closure}" if "}" in function else function, _LIBRARY.search(path))
