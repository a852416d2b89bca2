"""A failure's signature: what stays the same when paths, lines, addresses and times differ."""

import re
from typing import Any, NamedTuple

from zero_memory.model.record import Fields, digest

# A key is an index term that no text can produce. Its second character is its kind.
KEY_MARK = "§"
_TEST, _TEST_ERROR, _CRASH, _SITE, _MESSAGE = "tecsm"
# How surely a shared key means the same failure. Many places raise the same message, and a test
# can fail for many reasons.
CERTAINTY = {_TEST: 0.4, _TEST_ERROR: 1.0, _CRASH: 1.0, _SITE: 0.8, _MESSAGE: 0.3}
_SPECIFIC_WORDS = 3
_MOST_FAILURES, MOST_TESTS = 5, 20


class Failure(NamedTuple):
    error: str
    message: str = ""
    frames: tuple[str, ...] = ()
    """`file:function`, innermost first, without those of libraries."""
    test: str = ""
    """The one of the signature's tests that failed in this way, if the log says."""
    detail: str = ""
    """The message with its values, such as what was expected and got. It is never stored."""

    def __str__(self) -> str:
        return f"{self.error}: {self.message}" if self.message else self.error


class Signature(NamedTuple):
    failures: tuple[Failure, ...] = ()
    tests: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.failures or self.tests)

    @classmethod
    def from_fields(cls, stored: Any) -> "Signature":
        """Whatever does not have the right shape is passed over."""
        if not isinstance(stored, dict):
            return cls()
        failures = tuple(
            Failure(str(item["error"]), str(item.get("message", "")), _texts(item.get("frames")))
            for item in (stored["failures"] if isinstance(stored.get("failures"), list) else ())
            if isinstance(item, dict) and "error" in item
        )
        return cls(failures, _texts(stored.get("tests")))

    def to_fields(self) -> Fields:
        failures = [
            {
                key: value
                for key, value in zip(Failure._fields, (e, m, list(f)), strict=False)
                if value
            }
            for e, m, f in dict.fromkeys(failure[:3] for failure in self.failures)
        ]
        return {k: v for k, v in {"failures": failures, "tests": list(self.tests)}.items() if v}

    def merged(self, other: "Signature") -> "Signature":
        return Signature(
            tuple(dict.fromkeys(self.failures + other.failures)),
            tuple(dict.fromkeys(self.tests + other.tests)),
        )

    def shortened(self) -> "Signature":
        """As much as a case stores. Failures that differ only in their tests and values are one."""
        stored = tuple(dict.fromkeys(Failure(*failure[:3]) for failure in self.failures))
        return Signature(stored[-_MOST_FAILURES:], self.tests[-MOST_TESTS:])

    def words(self) -> str:
        lines = (f"{failure} {' '.join(failure.frames)}" for failure in self.failures)
        return re.sub(r"<\w+>", " ", "\n".join([*lines, *self.tests]))

    def without_frames(self) -> "Signature":
        return self._replace(failures=tuple(f._replace(frames=()) for f in self.failures))

    def weighted_keys(self) -> dict[str, float]:
        """By which to look for it. A record may quote an error without its frames."""
        keys = self.keys() | self.without_frames().keys()
        return {key: CERTAINTY[key[1]] for key in sorted(keys)}

    def keys(self) -> set[str]:
        found = {_key(_TEST, test) for test in self.tests}
        errors = {failure.error for failure in self.failures} or {""}
        found |= {_key(_TEST_ERROR, test, error) for test in self.tests for error in errors}
        for error, message, frames, *_ in self.failures:
            is_specific = len(re.findall(r"(?<!<)\b[^\W\d]{2,}", message)) >= _SPECIFIC_WORDS
            is_assertion = "assert" in f"{error} {message[:12]}".lower()
            if is_assertion and not (frames and ":" in frames[0]):
                continue  # every failed comparison in a file would look the same
            if frames or is_specific:
                found.add(_key(_CRASH, error, message, *frames[:1]))
            if len(frames) > 1:
                found.add(_key(_SITE, error, *frames[:2]))
            if is_specific:
                found.add(_key(_MESSAGE, error, message))
        return found


def certainty(terms: frozenset[str]) -> float:
    """How surely the keys among these shared terms mean the same failure, from 0 to 1."""
    return max((CERTAINTY[term[1]] for term in terms if term[0] == KEY_MARK), default=0.0)


def _key(kind: str, *parts: str) -> str:
    return KEY_MARK + kind + digest("\0".join(parts).encode(errors="replace"))


def _texts(value: Any) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, list) else ()
