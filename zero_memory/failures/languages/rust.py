"""Rust's panics and `cargo test`. What rustc says is read with the other compilers."""

from zero_memory.failures.findings import LogReading, Pattern, frame_at
from zero_memory.failures.log_reader import LogReader, ReportedCase, Tally, lines_like, total

_FAILED = Pattern(
    r"test (\S+|\S+ - \S+)(?: \(line \d+\)| - should panic)? \.\.\. FAILED"
    r"|(\S+) --- FAILED|FAIL \[ *[\d.]+s\] .* (\S+)$"
)
_SECTION = Pattern(r"---- (.+?)(?: \(line \d+\))? stdout ----$")
_PANIC = Pattern(r"thread '([^']*)'.*panicked at (?:'(.*)', )?(\S+?):\d+:\d+")
_BACKTRACE = Pattern(r"at \S+\.rs:\d+(?::\d+)?$|\d+: +(?:0x[0-9a-f]+ - )?<?\w+.*::")
_END = ("note: ", "stack backtrace:", "failures:", "test result:", "error: ", "test ")


class Rust(LogReader):
    hints = ("panicked at", " FAILED", " stdout ----", "FAIL [")
    command = "cargo test|cargo nextest run"
    passed_name = r"^test (\S+)(?: - should panic)? \.\.\. ok$"
    skipped_mark = r"\.\.\. ignored"

    def __init__(self, log: LogReading) -> None:
        super().__init__(log)
        self._panicked = False

    def read(self, line: str, text: str) -> bool:
        log = self.log
        if "FAIL" in text and (test := _FAILED.match(text)):
            log.tests.append(test[1] or test[2] or test[3])
        elif section := _SECTION.match(text):
            log.enter()
            log.current = (section[1],)
        elif "panicked at" in text and (panic := _PANIC.search(text)):
            self._panic(panic[1], panic[2] or "", panic[3])
        elif text in ("failures:", "successes:"):
            log.enter()
        elif self._panicked and _BACKTRACE.match(text):
            pass  # frames are only printed on request, so they must not change the signature
        elif (draft := log.body) and draft.error == "panic":
            if text.startswith(_END) and draft.message:
                log.body = None
            elif not draft.message:
                draft.message = text
            else:
                draft.add(text)
            if not log.ahead() or not (log.current or log.ahead().startswith(" ")):
                log.body = None
        else:
            return False
        return True

    def _panic(self, thread: str, message: str, path: str) -> None:
        # A test's thread has the test's name, which is all that a panic says of the function.
        test = thread.rpartition("::")[2] if "::" in thread else ""
        frame = frame_at(path, test, "/rustc/" in path, ".cargo" in path)
        draft = self.log.start("panic", message, frame, goes_on=not message)
        draft.tests, self._panicked = draft.tests or (thread,), True

    @staticmethod
    def tally(log: str, named: bool) -> Tally | None:
        lines = lines_like(r"^ +Summary \[ *[\d.]+s\] .*", log)  # nextest, which quotes the others
        lines = lines or lines_like(r"^test result: .*", log)
        return Tally(total("passed", lines), total("failed", lines)) if lines else None

    @staticmethod
    def reported_name(case: ReportedCase) -> str | None:
        return case.name if "panicked at" in case.text else None
