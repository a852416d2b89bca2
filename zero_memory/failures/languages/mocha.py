"""Mocha. A test's name is its full title, as `--grep` takes it."""

from zero_memory.failures.findings import LogReading, Pattern, indent
from zero_memory.failures.log_reader import LogReader, ReportedCase, Tally, lines_like, total

_FAILING = Pattern(r"\d+ failing$")
_HEADER = Pattern(r"(\d+)\) (.+)")
# Each further title is two deeper. The error, at three, is not.
_FIRST_INNER = 5


class Mocha(LogReader):
    hints = (" failing",)
    command = "_?mocha"
    dry_run = r"mocha\b.* --dry-run\b"
    passed_name = r"^ +✔ (.+?)(?: \(\d+ms\))?$"
    skipped_mark = r"^ {2,}- "

    def __init__(self, log: LogReading) -> None:
        super().__init__(log)
        self._next = 0
        self._titles_end = -1

    def read(self, line: str, text: str) -> bool:
        if _FAILING.match(text):
            self._next = 1
            self.log.enter()
        elif self._next and (header := _HEADER.match(text)) and header[1] == str(self._next):
            self._next += 1
            self.log.enter(self._name(header[2], indent(line)), "Error")
        else:
            return self.log.number <= self._titles_end
        return True

    def _name(self, first: str, depth: int) -> str:
        titles = [first]
        while indent(line := self.log.ahead(len(titles))) == depth + _FIRST_INNER:
            titles.append(line.strip())
            depth += 2
        self._titles_end = self.log.number + len(titles) - 1
        return " ".join(titles).removesuffix(":")

    @staticmethod
    def tally(log: str, named: bool) -> Tally | None:
        if lines := lines_like(r"^  \d+ (?:passing|failing)\b", log):
            return Tally(total("passing", lines), total("failing", lines))
        return Tally(0, 0) if " Exception during run: " in log else None

    @staticmethod
    def reported_name(case: ReportedCase) -> str | None:
        return f"{case.classname} {case.name}".strip() if case.suite == "Mocha Tests" else None
