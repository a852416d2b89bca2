"""Our parsers answer any input with a result or with one of our own errors."""

import json
from contextlib import suppress

import pytest
from crashes import LOGS
from helpers import EXAMPLES
from hypothesis import given
from hypothesis import strategies as st
from samples import EXPECTED, sample, table

from zero_memory import Memory, ZeroMemoryError
from zero_memory.capture.commit_messages import from_commit
from zero_memory.capture.statements import from_agent, from_user
from zero_memory.config import StoreConfig
from zero_memory.failures.reading import read_signature
from zero_memory.failures.tally import count_tests
from zero_memory.formats.adr import read_adr
from zero_memory.formats.record_file import parse_record
from zero_memory.index.analysis import Analyzer
from zero_memory.index.weights import term_weights
from zero_memory.integrations.hooks.events import read_event
from zero_memory.redaction.redactor import Redactor
from zero_memory.text import dates

PIECES = [
    *"\n\r\t :#'\"\\[]{},;|>&*!-?%@\0\x85\ufeff",
    "---\n",
    "\n  ",
    "<<<<<<< a\n",
    ">>>>>>> b\n",
    "9999-12-31T23:59-12:00",
]
PIECES += [
    "0001-01-01",
    "signature: ",
    "proof: ",
    "tags: ",
    "? ",
    "9" * 5000,
    "password=",
    "<private>",
    "E   ",
    "at ",
]
CASES = [path.read_text() for path in sorted(EXAMPLES.glob("*/*.md"))]
KEYS = [
    *("id", "title", "type", "content", "markdown", "attachments", "text", "scope", "tags"),
    *("proof", "created", "body", "state", "labels", "number", "comments", "sync_id"),
    *("topic_key", "created_at", "tool_name", "tool_input", "tool_response", "command"),
]
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["CLOSED", "Bash", "Edit", "a", "\udc80", "a" * 300])
    | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4)
    ),
    max_leaves=12,
)
OBJECTS = st.dictionaries(st.sampled_from(KEYS), JSON, max_size=5)


@st.composite
def damaged(draw, samples):
    text = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(1, 5))):
        start = draw(st.integers(0, len(text)))
        piece = draw(st.sampled_from(PIECES) | st.text(max_size=3))
        text = text[:start] + piece + text[start + draw(st.integers(0, 20)) :]
    return text


@given(damaged(CASES).map(str.encode) | st.binary())
def test_record_files(data):
    with suppress(ZeroMemoryError):
        record, document, _ = parse_record(data, "x")
        json.dumps([record.to_json(), record.timestamp, term_weights(record, Analyzer())])
        read_adr(data, "0001-x.md")
        edited = document.edited({"tags": ["new"]})
        try:
            again = parse_record(edited, "x").record
        except ZeroMemoryError as error:
            pytest.fail(f"the edit broke the file: {error}")
        assert (again.fields, again.content) == (record.fields | {"tags": ["new"]}, record.content)


@given(damaged([StoreConfig("shop").render()]))
def test_configs(tmp_path, text):
    (tmp_path / "config.toml").write_bytes(text.encode())
    with suppress(ZeroMemoryError):
        assert Analyzer(StoreConfig.load(tmp_path / "config.toml").language).counts("word")


@given(
    damaged([table(), table(delimiter=";")])
    | OBJECTS.map(
        lambda row: json.dumps({"format": 1, "records": [{"id": "a", "title": "T"} | row]})
    )
    | OBJECTS.map(
        lambda row: json.dumps({"observations": [{"id": 1, "title": "T", "content": "c"} | row]})
    )
    | OBJECTS.map(lambda row: json.dumps([{"number": 1, "title": "T", "state": "CLOSED"} | row]))
    | JSON.map(json.dumps)
)
def test_imports(tmp_path, text):
    (tmp_path / "input").write_bytes(text.encode())
    with suppress(ZeroMemoryError), Memory.open(tmp_path / "store") as memory:
        assert json.dumps(memory.import_from(tmp_path / "input", dry_run=True).to_json())


@given(
    damaged(
        [log for log, _, _ in LOGS.values()]
        + [sample(name) for name in EXPECTED]
        + ["1 failed, 2 passed in 0.1s", "Ran 2 tests in 0s\n\nOK"]
    )
)
def test_logs(text):
    assert all(key[0] == "§" for key in read_signature(text).keys())  # noqa: SIM118
    assert count_tests(["pytest"], text) is not None
    clean = Redactor()(text)
    assert Redactor()(clean) == clean


@given(
    damaged(
        [
            "Fix it\n\nRoot cause: a b c\nFix: d\n\n"
            "## Key learnings\n- one two three four\nRemember that: x y"
        ]
    )
)
def test_statements(text):
    assert all(s.title.strip() for read in (from_agent, from_user, from_commit) for s in read(text))


@given(damaged(["14 March 2026", "30/Sep/21 17:20", "2026-01-02T03:04:05Z"]))
def test_dates(text):
    with suppress(ValueError):
        assert dates.parse(dates.tidy(text)).year == dates.parse(text).year


@given(OBJECTS)
def test_hook_events(payload):
    assert read_event(payload | {"hook_event_name": "PostToolUse"}).kind == "tool"
