"""C and C++: the sanitizers, Valgrind, failed assertions, exceptions, GoogleTest and CTest."""

import re

from zero_memory.failures.findings import Frame, LogReading, Pattern, frame_at
from zero_memory.failures.log_reader import LogReader, Tally, lines_like

_SANITIZER = Pattern(r"(?:ERROR|WARNING): (\w+Sanitizer: .+?)(?: \(pid=\d+\))?$")
_UNDEFINED = Pattern(r"(\S+?):\d+:\d+: runtime error: (.+)")
_FRAME = Pattern(r"#(\d+) +(?:0x[0-9a-f]+ +)?(?:in )?(.*)")
_PLACE = Pattern(r"(.*) (\S+?):\d+(?::\d+)?$")
_MODULE = Pattern(r" ?\(BuildId: \w+\)| ?\((\S+)\+0x[0-9a-f]+\)")
_VALGRIND = Pattern(
    r"==\d+== (?:((?:Invalid|Mismatched|Conditional jump|Use of uninit).*)"
    r"| +(at|by) 0x\w+: (.*) \((?:in )?(\S+?)(?::\d+)?\)$)"
)
_ASSERTION = Pattern(r"\S+: (\S+):\d+: (.*): Assertion [`'](.*)' failed")
_TERMINATED = Pattern(r"terminate called after throwing an instance of '(?:\w+::)*(\w+)")
_GOOGLE_TEST = Pattern(r"\[ +(RUN|OK|FAILED) +\] ([\w/]+\.[\w/]+)")
_GOOGLE_FAILURE = Pattern(r"(\S+):\d+: Failure$")
_RUNTIME = Pattern(
    r"sanitizer|compiler-rt|sysdeps/|csu/|nptl/|^/usr/(?:include|lib)|^/lib|/include/c\+\+/"
    r"|vg_replace|\.so(?:\.\d+)*$"
)
_RUNTIME_FUNCTION = Pattern(r"__|_start$|std::|testing::|operator (?:new|delete)")
_DEPENDENCY = Pattern(r"/(?:_deps|third_party|vendor|external|\.conan2?|vcpkg\w*)/")


class Native(LogReader):
    hints = (
        "Sanitizer",
        "runtime error: ",
        "' failed",
        "terminate called",
        "  FAILED  ",
        "    at 0x",
        ": Failure",
    )
    dry_run = r" --gtest_list_tests\b|\bctest\b.* (?:-N|--show-only)\b"
    passed_name = r"^\[ +OK \] ([\w/]+\.[\w/]+)"
    skipped_mark = r"^\[ +SKIPPED \]"

    def __init__(self, log: LogReading) -> None:
        super().__init__(log)
        self._stacks = 2
        """Only a report's first stack says where it happened."""

    def read(self, line: str, text: str) -> bool:
        log = self.log
        if "Sanitizer: " in text:
            if report := _SANITIZER.search(text):
                log.start("error", report[1])
                self._stacks = 0
            return bool(report) or text.startswith("SUMMARY: ")
        if text[0] == "#" and (frame := _FRAME.match(text)):
            self._add(frame[1] == "0", _sanitizer_frame(frame[2]))
        elif text[0] == "=" and (said := _VALGRIND.match(text)):
            if said[1]:
                log.start("error", said[1])
                self._stacks = 0
            else:
                self._add(said[2] == "at", _frame(said[4], said[3]))
        elif "runtime error: " in text and (said := _UNDEFINED.match(text)):
            # Its stack is only printed on request, so it must not change the signature.
            log.start("error", said[2], _frame(said[1], ""))
            self._stacks = 2
        elif "Assertion " in text and (said := _ASSERTION.match(text)):
            log.start("AssertionError", said[3], _frame(said[1], said[2]))
        elif thrown := _TERMINATED.match(text):
            log.start(thrown[1], log.ahead().partition("what():")[2].strip())
        else:
            return self._google_test(text)
        return True

    def _add(self, is_first: bool, frame: Frame) -> None:
        self._stacks += is_first
        if self._stacks == 1 and (draft := self.log.last):
            self.log.add_frame(frame)
            draft.more = []

    def _google_test(self, text: str) -> bool:
        log = self.log
        if text[0] == "[" and (test := _GOOGLE_TEST.match(text)):
            log.enter()
            log.tests += [test[2]] if test[1] == "FAILED" else []
            log.current = (test[2],) if test[1] == "RUN" else ()
        elif text.endswith(": Failure") and (place := _GOOGLE_FAILURE.match(text)):
            log.start("AssertionError", "", _frame(place[1], ""), goes_on=True)
        elif log.body and log.previous.endswith(": Failure"):
            log.body.message = text
        else:
            return False
        return True

    @staticmethod
    def tally(log: str, named: bool) -> Tally | None:
        passed = lines_like(r"^\[  PASSED  \] (\d{1,9}) tests?\.", log)
        failed = lines_like(r"^\[  FAILED  \] (\d{1,9}) tests?,", log)
        if passed:
            return Tally(sum(map(int, passed)), sum(map(int, failed)))
        by_ctest = lines_like(r"^ *\d+/\d+ Test +#\d+: (.*)", log)
        ran = [line for line in by_ctest if "***Skipped" not in line and "(Disabled)" not in line]
        return Tally(0, 0) if (by_ctest or "No tests were found!!!" in log) and not ran else None


def _sanitizer_frame(text: str) -> Frame:
    """Without debug information, a frame has the program's name in place of a file's."""
    modules = [found[1] for found in _MODULE.compiled.finditer(text) if found[1]]
    text = _MODULE.compiled.sub("", text)
    if place := _PLACE.match(text):
        return _frame(place[2], place[1])
    return _frame(modules[0] if modules else "", text.removesuffix(" <null>"))


def _frame(path: str, function: str) -> Frame:
    name = re.sub(r"<[^<>]*>", "", function.replace("(anonymous namespace)", "")).partition("(")[0]
    name = name.rpartition(" ")[2]
    foreign = _RUNTIME.search(path) or _RUNTIME_FUNCTION.match(name)
    return frame_at(path, name.rpartition("::")[2], foreign, _DEPENDENCY.search(path))
