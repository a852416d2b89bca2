"""JSON as we print it, also in pieces, for a list that is too long to hold."""

import json
import re
from collections.abc import Iterator, Mapping

_UNPRINTABLE = re.compile(r"[\x7f-\x9f\ud800-\udfff]")


def json_text(value: object, *, ascii_only: bool = False) -> str:
    text = json.dumps(value, indent=2, ensure_ascii=ascii_only)
    return _UNPRINTABLE.sub(lambda odd: f"\\u{ord(odd[0]):04x}", text)


def json_pieces(fields: Mapping[str, object], *, ascii_only: bool = False) -> Iterator[str]:
    """The `json_text` of an object, in which an iterator stands for a list."""

    def indented(value: object, depth: int) -> str:
        return json_text(value, ascii_only=ascii_only).replace("\n", "\n" + "  " * depth)

    yield "{"
    for position, (key, value) in enumerate(fields.items()):
        yield f"{',' if position else ''}\n  {indented(key, 1)}: "
        if isinstance(value, Iterator):
            before = "["
            for item in value:
                yield f"{before}\n    {indented(item, 2)}"
                before = ","
            yield "[]" if before == "[" else "\n  ]"
        else:
            yield indented(value, 1)
    yield "\n}\n"
