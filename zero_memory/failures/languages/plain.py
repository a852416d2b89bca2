"""What all languages share: `SomeError: message`, `Caused by`, and lines that just say "error"."""

import re

from zero_memory.failures.findings import PartialFailure, Pattern
from zero_memory.failures.log_reader import LogReader, Tally

_ERROR = Pattern(
    r"(?<![\w.$])(?:[\w$]++\.)*+((?:[A-Z][\w$]*)?(?:Error|Exception))(?: \[\w+\])?(?:: (.*)|$)"
)
_HEADLINE = Pattern(r"(?:[\w$]++(?:\.|::|\\))*+([A-Z][a-z]+[A-Z]\w*)(?: \[\w+\])?(?:: (.*)|:?$)")
_CAUSE = Pattern(r"(?:(?:Caused by|\[cause\]|cause): )+(?=[\w\[])|---> (?:\(Inner [^)]*\) )?")
_CAUSE_ABOVE = ("Cause:", "Caused by", "Caused by:")
_PLAIN_ERROR = Pattern(r"\b(?:error|fatal)(?:\[\w+\]| \w+\d)?[:\]] +(.+)", re.IGNORECASE)
# A closing line says that some step failed, or where to read on, and not what went wrong.
_CLOSING = Pattern(
    r"exit(?:ed with)?[ -](?:code|status)|non-zero (?:exit|code)|exited.with.error"
    r"|could not compile|aborting due to|could not build wheels|failed (?:building|to build)"
    r"|^(?:\w+ ){0,2}(?:job|build|command|script|tests?|step|task|compilation) failed\b"
    r"|failed to run custom build|^execution failed for task|^\W*\[?help \d"
    r"|^(?:to see the full|re-run |for more information|see |please refer|a complete log)",
    re.IGNORECASE,
)
_IDLE_MAKE = Pattern(r"\s*g?make\S*: (?:Nothing to be done for \S+|\S+ is up to date\.)\s*$")
_MAVEN_GOAL = Pattern(r"^Failed to execute goal .*?on project \S+")
_EMPTY_WORDS = Pattern(
    r"(?:[\W\d_]++|(?:an?|the|is|are|was|were|has|have|with|in|of|some|one|or|more|there|see|above|found"
    r"|errors?|fail(?:ed|ures?|ing)?|fatal|build|compilation|(?:sub)?tests?|run|targets?|generated"
    r"|occurred|exiting|abort(?:ed|ing)|stopp(?:ed|ing)|terminated|skipped|time|elapsed)\b)*+$",
    re.IGNORECASE,
)


class Plain(LogReader):
    hints = ("rror", "RROR", "xception", "atal", "ATAL", " at ", "●", "FAIL", "ailing", "✖", "Fail")

    def read(self, line: str, text: str) -> bool:
        log = self.log
        cause = _CAUSE.match(text) if text[0] in "Cc[-" else None
        if text in _CAUSE_ABOVE:
            log.body = None
        elif (cause or log.previous in _CAUSE_ABOVE) and (
            error := named_error(text[cause.end() if cause else 0 :])
        ):
            log.start_cause(*error)
        elif log.awaited:
            kind, message = named_error(text) or (log.awaited, text)
            log.start(kind, message, goes_on=True)
        elif log.body:
            log.body.add(text)
        elif ("Error" in text or "Exception" in text) and (found := _ERROR.search(text)):
            if "://" not in text[: found.start()].rpartition(" ")[2]:
                log.start(found[1], found[2] or "")
        elif error := self._above_frames(text):
            log.start(*error)
        else:
            log.pass_over(text)
            lower = text.lower()
            if ("error" in lower or "fatal" in lower) and (plain := _PLAIN_ERROR.search(text)):
                log.plain.append(PartialFailure("error", plain[1], log.number, log.current))
        return True

    def _above_frames(self, text: str) -> tuple[str, str] | None:
        """An error's type can have any name, and then only the frames below tell that it is one."""
        last = self.log.last
        if not self.log.ahead().lstrip().startswith("at ") or (last and not last.frames):
            return None
        return named_error(text.removeprefix("Unhandled exception. "))

    def finish(self) -> None:
        self.log.plain = [draft for draft in self.log.plain if not says_nothing(draft.message)]
        for draft in self.log.drafts:
            if draft.error in ("Error", "error") and not (draft.frames or draft.tests):
                draft.hidden = draft.hidden or says_nothing(draft.message)

    @staticmethod
    def tally(log: str, named: bool) -> Tally | None:
        """`make test` does nothing, and succeeds, if a folder has the target's name."""
        return Tally(0, 0) if _IDLE_MAKE.match(log) else None


def named_error(text: str) -> tuple[str, str] | None:
    """The type and the message, of a line that is known to be an error."""
    text = text.removeprefix("Uncaught ")
    if text.startswith("[") and text.rstrip(" {,").endswith("]"):
        text = text.rstrip(" {,")[1:-1]  # as Node.js prints an error that has no frames
    found = _ERROR.match(text) or _HEADLINE.match(text)
    return (found[1], found[2] or "") if found else None


def says_nothing(message: str) -> bool:
    message = _MAVEN_GOAL.compiled.sub("", message)  # the reason, if there is one, follows it
    return bool(_CLOSING.search(message) or _EMPTY_WORDS.match(message))
