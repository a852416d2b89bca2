"""Ten times the input should take about ten times as long, also when it is made to be awkward."""

import csv
import io
import json
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from benchmarks.data import Tracker
from benchmarks.speed import processor_seconds
from benchmarks.tables import print_header, print_row
from zero_memory.capture.commit_messages import from_commit
from zero_memory.capture.statements import from_agent, from_user
from zero_memory.errors import UnreadableError
from zero_memory.failures.reading import read_signature
from zero_memory.failures.tally import count_tests
from zero_memory.fixes.commit_classifier import CommitFacts, issues_in, kind_of
from zero_memory.fixes.fingerprints import keys_of_code
from zero_memory.fixes.intent import is_revert
from zero_memory.formats import document
from zero_memory.formats.adr import read_adr
from zero_memory.formats.record_file import parse_record
from zero_memory.git.patches import read_patch
from zero_memory.index.analysis import Analyzer
from zero_memory.integrations.hooks.authorship import stated_in, typed_in
from zero_memory.integrations.setup import json_text
from zero_memory.integrations.setup.file_edit import CannotEditError
from zero_memory.model.record import Record
from zero_memory.redaction.redactor import Redactor
from zero_memory.syntax.source import read_source
from zero_memory.text import conflicts, markdown
from zero_memory.transfer.changelog import read_fixes, read_releases
from zero_memory.transfer.incoming import ReadOptions
from zero_memory.transfer.issue_json import read_issues
from zero_memory.transfer.notes import parse_note, read_note
from zero_memory.transfer.rows import parse_json, read_table
from zero_memory.transfer.tracker_csv import read_tracker
from zero_memory.upkeep.duplicates import Duplicates
from zero_memory.upkeep.superseded import superseded_adrs
from zero_memory.web.pages.prose import prose

SMALL, LARGE = 30_000, 300_000
UNITS = (
    *("a", "A", "1", " ", "\n", "a.", "a:", "/a", "-", "`", '"', "\\", "#", "\x1b[", "\x1b]", "\r"),
    *("password=", "password='", "://a:", "eyJ", "sk-", "bearer ", "<private>", "curl -u "),
    *(
        "-----BEGIN PRIVATE KEY-----\n",
        "Error: ",
        "at a ",
        'File "',
        "1 passed ",
        "ok\t",
        "Ran 1 test in ",
    ),
    *("Decision: ", "Decision: a b\n", "remember that ", "Tests: 1", "= "),
    *("key", "key=", "token ", "mysql ", "mysql-", "`a<private>", "```\n", "sid=", "auth=("),
    *("[", "{{", "<%", "<!--", "# a\n", "a\n==\n", "| a |\n|-|\n", "Status: a\n", "a:: b\n"),
    *("## 1.0\n", "- Fix a\n", "- a\n  - b\n", " (#1)", "dup of #1? "),
    *("(", "{", "/*", "'", "def a():\n", "a() {\n", "<a>", "<<<<<<< a\n", "*", "not "),
)
_LOGS = Path(__file__).parent.parent / "tests" / "failures" / "samples"
_ADR_TOPS = ("# A", "## Status")


def _read_cell(text: str) -> object:
    table = read_table('a,b\n"' + text.replace('"', '""') + '",c\n', lambda cells: len(cells) == 2)
    return table and list(table[1])


def _read_notes(text: str) -> None:
    for note in (text, f"tags:: {text}", f"---\ncreated: {{{{date}}}} {text}\n---\nText"):
        with suppress(UnreadableError):
            read_note(parse_note(note.encode()), "a.md", "a")


def _read_issues(texts: list[str]) -> None:
    """As each tracker exports them, each a duplicate of the one before."""
    for header in ("Resolution", "Status,Canceled", "State,Closed At (UTC)"):
        table = io.StringIO()
        table.write(f"ID,Title,Description,Labels,Duplicate of,{header}\n")
        rows = ([n + 1, f"A {t}", t, t, n, "Duplicate"] for n, t in enumerate(texts))
        csv.writer(table, quoting=csv.QUOTE_ALL).writerows(rows)
        read_tracker(table.getvalue(), ReadOptions())
    for key in ("number", "iid"):
        issues = [
            {key: n + 1, "title": f"A {text}", "state": "closed", "labels": [text]}
            | {"comments": [{"body": f"Duplicate of #{n}"}, {"body": text}]}
            for n, text in enumerate(texts)
        ]
        read_issues(parse_json("".join(json.dumps([issue]) for issue in issues)), ReadOptions())


def _read_code(text: str) -> None:
    for path in ("a.py", "a.c", "a.js", "a.rb"):
        for scope in read_source(path, text).scopes.values():
            _ = scope.tokens
        keys_of_code(path, text)


def _read_diff(text: str) -> object:
    added = text.replace("\n", "\n+")
    top = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n+"
    return [patch.hunks for whole in (text, top + added) for patch in read_patch(whole)]


def _read_commit(text: str) -> object:
    kind = kind_of(CommitFacts(text[:200], text, text, 10, True, True))
    return kind, issues_in(text), is_revert(text), from_commit(f"Fix a\n\n{text}")


def _review(text: str) -> object:
    fields = {"type": "decision", "title": f"Use {text[:200]}"}
    records = [Record(fields | {"id": name}, text) for name in "ab"]
    return superseded_adrs(records), Duplicates(records, Analyzer()).find()


def _render(text: str) -> object:
    """Of half the text, since a page shows more than 200,000 characters without parsing them."""
    return [prose(text[: len(text) // 2], from_jira) for from_jira in (False, True)]


def _read_settings(text: str) -> None:
    with suppress(CannotEditError):
        json_text.parse(text)


READERS: dict[str, Callable[[str], object]] = {
    "Redaction": lambda text: Redactor()(text),
    "Failure signatures": read_signature,
    "Test summaries": partial(count_tests, ["make"]),
    "Writing and reading a record": lambda text: parse_record(
        document.render({"title": text[: len(text) // 3]}, text), "x"
    ),
    "Search terms": lambda text: Analyzer().counts(text),
    "Capture": lambda text: (from_agent(text), from_user(text)),
    "Markdown": lambda text: (markdown.section(text, "a"), list(conflicts.marked(text))),
    "Source code": _read_code,
    "Diffs": _read_diff,
    "Commit messages": _read_commit,
    "Prompts and replies": lambda text: (typed_in(text), stated_in(text)),
    "Hosts' settings": _read_settings,
    "Review": _review,
    "Pages": _render,
    "CSV": _read_cell,
    "ADRs": lambda text: [read_adr(f"{top}\n{text}".encode(), "1-a.md") for top in _ADR_TOPS],
    "Notes": _read_notes,
    "Changelogs": lambda text: [
        read_fixes(read_releases(f"## 1.0\n\n{top}{text}"), "a", Counter()) for top in ("", "- ")
    ],
    "One long issue": lambda text: _read_issues([text]),
    "Many issues": lambda text: _read_issues([text[:300]] * (len(text) // 300)),
}


def run(trackers: list[Tracker], _: Path) -> None:
    print_header(
        f"{LARGE:,} against {SMALL:,} characters",
        "Reader",
        "Bug reports",
        "Slowest awkward text",
        "Its time",
    )
    reports = "\n".join(report["description"] for report in trackers[-1].corpus)[:SMALL]
    logs = [path.read_text("utf-8", "replace")[:SMALL] for path in _LOGS.rglob("*.log")]
    for name, read in READERS.items():
        units = [*UNITS, *logs] if read is read_signature else UNITS
        usual = _times(read, reports)
        slowest = max((_times(read, unit) for unit in units), key=lambda times: times[1])
        print_row(
            name,
            f"{usual[1] / usual[0]:.1f}×",
            f"{slowest[1] / slowest[0]:.1f}×",
            f"{slowest[1] * 1000:.0f} ms",
        )


def _times(read: Callable[[str], object], unit: str) -> list[float]:
    """The better of two tries, whose texts differ so that no cache can answer the second."""
    texts = (unit * (size // len(unit)) for size in (SMALL, LARGE))
    return [
        min(processor_seconds(partial(read, text + end)) for end in ("", "\n")) for text in texts
    ]
