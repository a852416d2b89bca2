"""Vitest. Its frames and source excerpts are JavaScript's."""

from zero_memory.failures.findings import Pattern
from zero_memory.failures.log_reader import LogReader, ReportedCase, Tally, lines_like, total

# In a workspace, the project's name comes before the file's.
_TEST = Pattern(r"FAIL +(?:\S+ +)??\S+ > (.+)")
_FILE = Pattern(r"FAIL +.* \[ .* \]$")
_SCRIPT = Pattern(r"\.[cm]?[jt]sx?$")


class Vitest(LogReader):
    hints = ("⎯", "FAIL ")
    command = "vitest"
    passed_name = r"^ *✓ \S+ > (.+?)(?: \d+m?s)?$"
    skipped_mark = r"^ *↓ "

    def read(self, line: str, text: str) -> bool:
        log = self.log
        if text.startswith("FAIL ") and (test := _TEST.match(text)):
            # Tests that failed alike are listed above one error.
            alike = log.current[-50:] if log.awaited else ()
            log.enter(test[1], "Error")
            log.current = alike + log.current
        elif text.startswith("FAIL ") and _FILE.match(text):
            log.enter(awaited="Error")
        elif text.startswith(("⎯", "Test Files ")):
            log.enter()
        else:
            # The list of tests quotes each message, which comes again with its frames.
            return text.startswith("→ ") and log.previous.startswith(("×", "❯", "→"))
        return True

    @staticmethod
    def tally(log: str, named: bool) -> Tally | None:
        if not (
            tests := lines_like(r"^ *Tests +(?:\d+ [a-z].*|no tests)|^No test files found", log)
        ):
            return None
        files = total("failed", lines_like(r"^ *Test Files +\d.*", log))
        passed, failed = total("passed", tests), total("failed", tests)
        return Tally(passed, failed or files).without_unloaded(0 if failed else files)

    @staticmethod
    def reported_name(case: ReportedCase) -> str | None:
        return case.name if _SCRIPT.search(case.classname) else None
