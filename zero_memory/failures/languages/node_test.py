"""`node --test`, in its spec and TAP forms, and other runners that print TAP."""

import re

from zero_memory.failures.findings import LogReading, Pattern, indent
from zero_memory.failures.languages.javascript import read_frame
from zero_memory.failures.languages.plain import named_error
from zero_memory.failures.log_reader import LogReader, Tally, lines_like

_TAP = Pattern(r"not ok \d+ (- )?(.+?)( # (?:TODO|SKIP).*)?$")
_SPEC = Pattern(r"✖ (?!failing tests|\d+ problems? \()(.+?)(?: \([\d.]+ms\))?( # .*)?$")
_FILE = r"\S+\.[cm]?[jt]sx?"
_PATH = rf"(?:(?:/|[A-Z]:\\).* )?{_FILE}"
_KEY = Pattern(r"(\w+):(?: (.*))?$")


class NodeTest(LogReader):
    hints = ("not ok ", "✖ ")
    command = r"node(?: -\S+)* --test"
    passed_name = r"^ *(?:ok \d+ - |✔ )(?!.*# (?:SKIP|TODO)|.*ms\) # )(.+?)(?: \([\d.]+ms\))?$"
    skipped_mark = r"# SKIP|# TODO|^ *﹣ "

    def __init__(self, log: LogReading) -> None:
        super().__init__(log)
        self._block_end = -1
        self._comment = ""
        self._suites: set[tuple[int, str]] = set()

    def read(self, line: str, text: str) -> bool:
        log = self.log
        if log.number <= self._block_end:
            return True
        if text.startswith("not ok ") and (test := _TAP.match(text)):
            block = self._block()
            if not test[3] and block.get("failureType") != ["subtestsFailed"]:
                # tape numbers assertions, and names the test in a comment above them.
                self._tap(test[2] if test[1] else self._comment or test[2], block)
        elif text.startswith("✖ ") and (test := _SPEC.match(text)):
            explained = indent(log.ahead()) > indent(line)
            is_suite = (indent(line), test[1]) in self._suites and not explained
            name = "" if is_suite or test[2] or re.fullmatch(_FILE, test[1]) else test[1]
            log.enter(name, "Error" if name and explained else "")
        elif text.startswith(("▶ ", "✔ ", "ℹ ", "﹣ ", "test at ")):
            self._suites.add((indent(line), text[2:]))
            log.enter()
        elif line.startswith("# "):
            self._comment = text[2:]
            # What a file printed before it could run its tests.
            if text[1:].lstrip().startswith("at ") and (frame := read_frame(text[1:].lstrip())):
                log.add_frame(frame)
                return True
            return text.startswith("# Subtest: ")
        else:
            return False
        return True

    def _block(self) -> dict[str, list[str]]:
        """The keys of the YAML below a test, each with its lines."""
        log, count = self.log, 2
        block: dict[str, list[str]] = {}
        if log.ahead().strip() != "---":
            return block
        depth, lines = indent(log.ahead()), list[str]()
        while log.number + count < len(log.lines):
            line = log.ahead(count)
            if line and (indent(line) < depth or line[depth:] == "..."):
                break
            if key := _KEY.match(line[depth:].removeprefix("  ") if not block else line[depth:]):
                depth = indent(line)
                lines = block[key[1]] = [] if key[2] in (None, "|-", "|") else [_unquoted(key[2])]
            elif line:
                lines.append(line.strip())
            count += 1
        self._block_end = log.number + count - 1
        return block

    def _tap(self, name: str, block: dict[str, list[str]]) -> None:
        log, stack = self.log, block.get("stack", [])
        if re.fullmatch(_FILE, name):
            return
        log.enter(name)
        if said := block.get("error") or block.get("message"):
            log.start((block.get("name") or ["Error"])[0], said[0]).more = said[1:]
        elif stack and (error := named_error(stack[0])):
            log.start(*error).more = block.get("expected", []) + block.get("actual", [])
        for frame in filter(None, map(read_frame, stack)):
            log.add_frame(frame)
        if block:
            log.enter()

    @staticmethod
    def tally(log: str, named: bool) -> Tally | None:
        counts = dict(re.findall(r"^[#ℹ] (pass|fail) (\d{1,9})$", log, re.MULTILINE))
        if len(counts) < 2:
            return _tap_without_tests(log)
        # A file in which no test ran is counted as one that passed.
        empty = lines_like(rf"^(?:ok \d+ - |✔ ){_PATH}(?: \([\d.]+ms\))?$", log)
        passed = max(0, int(counts["pass"]) - len(empty))
        unloaded = set(lines_like(rf"^(?:not ok \d+ - |✖ )({_FILE})(?: \(.*)?$", log))
        return Tally(passed, int(counts["fail"])).without_unloaded(len(unloaded))


def _tap_without_tests(log: str) -> Tally | None:
    """There is a plan, as Bats prints one, and each test in it was skipped."""
    has_plan = lines_like(r"^1\.\.\d+(?: #.*)?$", log)
    ran = lines_like(r"^(?:not )?ok\b(?!.*# (?i:skip|todo))", log)
    return Tally(0, 0) if has_plan and not ran else None


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] in "'\"`" else value
