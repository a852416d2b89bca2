"""Go's panics, its compiler and `go test`."""

import json
import re
from contextlib import suppress

from zero_memory.failures.findings import LogReading, PartialFailure, Pattern, frame_at, indent
from zero_memory.failures.log_reader import LogReader, ReportedCase, Tally, lines_like

_VERDICT = Pattern(r"--- (FAIL|PASS|SKIP): (\S+)|=== (?:RUN|CONT|NAME) +(\S+)")
_PLACE = Pattern(r"(\S+\.go):\d+(?: \+0x[0-9a-f]+.*)?$")
_PANIC = Pattern(r"(?:panic|fatal error): (.*?)(?: \[recovered.*)?$")
_TEST_MESSAGE = Pattern(r"(\w+_test\.go):\d+:(?: (.+)|$)")
_COMPILER = Pattern(r"(?:vet: )?(\S+\.go):\d+:\d+: (?!too many errors)(.+)")
_RUNTIME = Pattern(r"(?:runtime|testing)\.|panic$")
_DEPENDENCY = Pattern(r"/pkg/mod/|/vendor/|/(?:go|go-[\d.]+|libexec|x64)/src/[a-z]+/")
_EVENT = r'"Action":"[\w-]+","Package":'


class Go(LogReader):
    hints = (".go:", "--- FAIL", "panic: ", "fatal error: ")
    command = "go test"
    dry_run = r"\bgo test\b.* --?(?:list[ =]|count[ =]0\b)"
    passed_name = r"^ *--- PASS: (\S+)"
    skipped_mark = "--- SKIP:"

    def __init__(self, log: LogReading) -> None:
        super().__init__(log)
        self._messages: list[PartialFailure] = []
        self._message_depth: int | None = None
        self._passed: set[str] = set()

    def read(self, line: str, text: str) -> bool:
        log = self.log
        if self._message_depth is not None and indent(line) > self._message_depth:
            self._continue(text)
            return True
        self._message_depth = None
        if text[0] in "-=" and (verdict := _VERDICT.match(text)):
            log.enter(verdict[2] if verdict[1] == "FAIL" else "")
            log.current = (verdict[3],) if verdict[3] else log.current
            self._passed |= {verdict[2]} if verdict[1] in ("PASS", "SKIP") else set()
        elif line.startswith(("FAIL\t", "ok  \t")):
            log.enter()
        elif panic := _PANIC.match(text):
            if not log.previous.startswith("panic: "):
                log.start("panic", panic[1])
        else:
            return ".go:" in text and self._place(line, text)
        return True

    def finish(self) -> None:
        # With -v, what passing tests log looks just like a failure.
        passed = self._passed - set(self.log.tests)
        for draft in self._messages:
            draft.hidden = not passed.isdisjoint(draft.tests)

    def _place(self, line: str, text: str) -> bool:
        log = self.log
        if place := _PLACE.match(text):
            function = log.previous.rpartition("(")[0].rpartition("/")[2]
            foreign = not function or _RUNTIME.match(function) or "created by " in log.previous
            name = function.removesuffix("[...]").rpartition(".")[2]
            log.add_frame(frame_at(place[1], name, foreign, _DEPENDENCY.search(place[1])))
            if log.last:
                log.last.more = []  # goroutines and their arguments differ from run to run
        elif said := _TEST_MESSAGE.match(text):
            frames = [frame_at(said[1])] if said[2] else []
            self._messages.append(log.start("FAIL", said[2] or "", *frames))
            self._message_depth = indent(line)
        elif said := _COMPILER.match(text):
            log.start("error", said[2], frame_at(said[1]))
        else:
            return False
        return True

    def _continue(self, text: str) -> None:
        draft = self._messages[-1]
        if not draft.message and text.startswith("Error:"):  # testify
            draft.error, draft.message, draft.more = "Error", text[6:].strip(), []
        else:
            draft.add(text)

    @staticmethod
    def unwrapped(log: str) -> str:
        """`go test -json` prints each line of output as an event."""
        if not re.search(_EVENT, log):
            return log
        parts = []
        for line in log.splitlines(keepends=True):
            if '"Action":' not in line:
                parts.append(line)
            elif output := re.search(r'"Output":("(?:[^"\\]|\\.)*+")', line):
                with suppress(ValueError):
                    parts.append(json.loads(output[1]))
        return "".join(parts)

    @staticmethod
    def tally(log: str, named: bool) -> Tally | None:
        """Without -v, Go names only packages, and each that passed counts as one test."""
        if re.search(_EVENT, log):
            actions = lines_like(r'"Action":"(pass|fail)"[^{}\n]{0,300}"Test":', log)
            return Tally(actions.count("pass"), actions.count("fail"))
        if not (packages := lines_like(r"^(?:ok|FAIL|\?) *\t.*", log)):
            return None
        failed = sum(line.startswith("FAIL") for line in packages)
        failed = max(failed, len(lines_like(r"^--- FAIL:", log)))
        passed = sum(line[0] == "o" and "[no tests to run]" not in line for line in packages)
        # A test is listed as passed even if a filter matched none of its subtests.
        if (passed or failed) and (verdicts := lines_like(r"^ *--- (PASS|SKIP):", log)):
            passed = verdicts.count("PASS")
        unbuilt = sum(line.endswith(("[build failed]", "[setup failed]")) for line in packages)
        return Tally(passed, failed).without_unloaded(unbuilt)

    @staticmethod
    def reported_name(case: ReportedCase) -> str | None:
        return case.name if ".go:" in case.text else None
