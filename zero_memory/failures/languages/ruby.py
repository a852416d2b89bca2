"""Ruby's backtraces, Minitest and RSpec."""

import re

from zero_memory.failures.findings import Frame, LogReading, Pattern, frame_at
from zero_memory.failures.log_reader import LogReader, Tally, lines_like, total

_PLACE = r"(\S+?):\d+:in [`']([^']*)'"
_UNCAUGHT = Pattern(rf"{_PLACE}: (.*) \((?:\w+::)*([A-Z]\w*)\)$")
_FRAME = Pattern(rf"(?:from |# +)?{_PLACE}$")
_NAMED = Pattern(r"(?:\w+::)*([A-Z]\w*)(?: \((.*)\):|:(?: (.*))?)$")
_LIBRARY = Pattern(r"/gems/|/lib/ruby/|^<internal:|/bin/(?:bundle|rspec|rake)$")
_MINITEST = Pattern(r"([\w:]+#.+?)(?: \[(\S+):\d+\])?:$")
_MINITEST_KIND = Pattern(r"(?:\d+\) )?(?:Failure|Error):$")
_EXAMPLE = Pattern(r"\d+\) (.+)")
_END = Pattern(r"Finished in |\d+ runs, |(?:bin/)?rails test ")


class Ruby(LogReader):
    hints = (".rb:", ":in `", ":in '")
    command = "rspec"
    dry_run = r"\brspec\b.* --dry-run\b"
    passed_name = r"^([\w:]+#.+?) = [\d.]+ s = \.$"

    def __init__(self, log: LogReading) -> None:
        super().__init__(log)
        self._cause_follows = False
        self._in_uncaught = False
        self._in_source = False
        self._place: list[Frame] = []

    def read(self, line: str, text: str) -> bool:
        log = self.log
        if ":in " in text and (found := _UNCAUGHT.match(text)):
            # A cause is printed just like its wrapper, straight below it.
            start = log.start_cause if self._in_uncaught else log.start
            start(found[4], found[3]).frames.append(_frame(found[1], found[2]))
            self._in_uncaught = True
        elif ":in " in text and (found := _FRAME.match(text)):
            log.add_frame(_frame(found[1], found[2]))
        else:
            self._in_uncaught = self._in_uncaught and line[0] in " \t"
            return self._in_uncaught or self._runner(text) or self._error(text)
        return True

    def _runner(self, text: str) -> bool:
        log = self.log
        if _MINITEST_KIND.match(log.previous) and (test := _MINITEST.match(text)):
            log.enter(test[1], "AssertionError")
            self._place = [_frame(test[2], "")] if test[2] else []
        elif (test := _EXAMPLE.match(text)) and log.ahead().lstrip().startswith("Failure/Error:"):
            log.enter(test[1], "AssertionError")
            self._place = []
        elif text.startswith("Failure/Error:") or self._in_source:
            # The source goes on for as long as its lines lie deeper and no blank line comes.
            self._in_source = bool(log.ahead()) and (self._in_source or text == "Failure/Error:")
        elif text == "# --- Caused by: ---":
            self._cause_follows = True
        elif _END.match(text):
            log.enter()
        else:
            return bool(_MINITEST_KIND.match(text))
        return True

    def _error(self, text: str) -> bool:
        log, text = self.log, text.removeprefix("#").strip()
        named = _NAMED.match(text)
        if (draft := log.body) and not draft.message:
            draft.message = text
        elif named and self._cause_follows:
            log.body, self._cause_follows = log.start_cause(named[1], named[3] or ""), False
        elif log.awaited and (self._place or not named):
            log.start(log.awaited, text, *self._place, goes_on=True)
            self._place = []
        elif named and (log.awaited or (not log.body and self._has_frames_below())):
            log.start(named[1], named[2] or named[3] or "", goes_on=True)
        else:
            return False
        return True

    def _has_frames_below(self) -> bool:
        return bool(_FRAME.match((self.log.ahead() or self.log.ahead(2)).strip()))

    @staticmethod
    def tally(log: str, named: bool) -> Tally | None:
        if not (lines := lines_like(r"^\d+ (?:runs, \d+ assertions|examples?), \d+ fail.*", log)):
            return None
        failed = total("failures?|errors(?! occurred)", lines)
        passed = max(0, total("runs|examples?", lines) - failed - total("skips|pending", lines))
        outside = total("errors? occurred", lines)
        return Tally(passed, failed + outside).without_unloaded(outside)


def _frame(path: str, method: str) -> Frame:
    """Ruby 3.4 names the class too, and earlier versions do not."""
    name = re.sub(r"^(?:(?:block|rescue|ensure)(?: \(\d+ levels\))? in )+", "", method)
    return frame_at(path, re.split(r"[#.]", name)[-1], _LIBRARY.search(path))
