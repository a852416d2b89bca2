"""Short hashes of the word sequences that a change gains and loses.

They pick out, from thousands of fixes, the few that a change may touch, wherever their code has
moved. Reading a fix properly takes a hundred times as long, so only those few are read.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable

from zero_memory.git.patches import Hunk
from zero_memory.syntax.languages import PYTHON, Language, language_of
from zero_memory.syntax.tokens import without_comments

Gram = tuple[str, ...]

# Round brackets, commas, quotes and semicolons are left out, because formatters change them.
_WORD = re.compile(r"\w+|[=!]==?|[<>]=|&&|\|\||->|[-+*/%&|^~<>=!?\[]")
_KEYS_OF_HUNK = 24
_LINES_AROUND = 4
_GAINED, _LOST, _REARRANGED, _TEST = "+", "-", "~", "test "


def keys_of_hunk(path: str, hunk: Hunk) -> list[int]:
    """A sample, by which to file a fix. There are none if only comments or spaces change."""
    language = language_of(path)
    old, new = (without_comments("\n".join(hunk.marked(marks)), language) for marks in (" -", " +"))
    before, after = _grams(old), _grams(new)
    if before != after:
        return [*_sample(_GAINED, after - before), *_sample(_LOST, before - after)]
    is_same = _shape(old, language) == _shape(new, language)
    return [] if is_same else _sample(_REARRANGED, after)


def keys_of_change(texts: Iterable[tuple[str, str, str]]) -> set[int]:
    """Those of the fixes that a change may undo, given each file's path, old text and new."""
    before, after = Counter[Gram](), Counter[Gram]()
    for path, old_text, new_text in texts:
        language = language_of(path)
        old, new = (_lines(without_comments(text, language)) for text in (old_text, new_text))
        before.update(_grams(_without_common(old, new)))
        after.update(_grams(_without_common(new, old)))
    return {
        *_keys(_GAINED, before - after),
        *_keys(_LOST, after - before),
        *_keys(_REARRANGED, before),
    }


def keys_of_code(path: str, text: str) -> set[int]:
    """Those of the fixes that may live in a piece of code, or that it may lack."""
    grams = _grams(without_comments(text, language_of(path)))
    return {key for kind in (_GAINED, _LOST, _REARRANGED) for key in _keys(kind, grams)}


def key_of_test(name: str) -> int:
    return _keys(_TEST, [(name,)])[0]


def likeness(text: str, other: str) -> float:
    """The share of the word sequences in `text` that `other` has too."""
    grams = _grams(text)
    return len(grams.keys() & _grams(other).keys()) / (len(grams) or 1)


def _grams(code: str) -> Counter[Gram]:
    words = _WORD.findall(code.lower())
    words += [""] * (4 - len(words)) if words else []
    return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))


def _shape(code: str, language: Language) -> list[str] | str:
    return _lines(code) if language is PYTHON else "".join(code.split())


def _lines(code: str) -> list[str]:
    return list(filter(None, map(str.rstrip, code.split("\n"))))


def _without_common(lines: list[str], others: list[str]) -> str:
    """Only the lines near a difference. Each counts with its neighbours, so a new order is one."""
    own, other = (
        list(zip(["", *side], [*side, ""], [*side[1:], "", ""], strict=False))
        for side in (lines, others)
    )
    counts, other_counts = Counter(own), Counter(other)
    differing = (place for place, three in enumerate(own) if counts[three] != other_counts[three])
    near = {n for place in differing for n in range(place - _LINES_AROUND, place + _LINES_AROUND)}
    return "\n".join(lines[n] for n in sorted(near) if 0 <= n < len(lines))


def _keys(kind: str, grams: Iterable[Gram]) -> list[int]:
    return [zlib.crc32((kind + " ".join(gram)).encode(errors="replace")) for gram in grams]


def _sample(kind: str, grams: Iterable[Gram]) -> list[int]:
    return sorted(_keys(kind, grams))[:_KEYS_OF_HUNK]
