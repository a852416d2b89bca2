"""A fix, whether a case or a commit: its words, and the code and tests that it brought."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from zero_memory.fixes.cache import file_name
from zero_memory.fixes.trees import as_text
from zero_memory.git import Blobs
from zero_memory.git.patches import FilePatch, applied
from zero_memory.limits import SOURCE_BYTES
from zero_memory.matching.edits import Edit, edits_between, edits_in_fragment, essentials
from zero_memory.model.fixes import Finding, FixStatus
from zero_memory.model.record import Record
from zero_memory.model.signature import Signature
from zero_memory.model.vocabulary import COMMIT
from zero_memory.redaction.redactor import MARK, Redactor
from zero_memory.syntax.roles import Role, can_hold_a_fix, can_hold_tests, is_read_for_fix, role_of
from zero_memory.syntax.source import WHOLE_FILE, short_name
from zero_memory.syntax.suites import test_bodies, test_name
from zero_memory.text import markdown

_NO_STORY = re.compile(r"(?i)# .*|(?:close|fix|resolve|ref|see)\w*:? +\S*[#/]\d+\.?")
_MOST_TESTS = 20
_STORY = 400


class Code(NamedTuple):
    edits: list[Edit]
    tests: list[str]
    """Those that it added or changed, as `FILE::NAME`, or as a file where no name is known."""

    @classmethod
    def from_json(cls, stored: list[Any]) -> Self:
        return cls(list(map(Edit.from_json, stored[0])), stored[1])

    @classmethod
    def of(cls, files: Iterable[FilePatch], blobs: Blobs) -> Self:
        edits, tests = [], []
        for file in files:
            if not is_read_for_fix(file.path):
                continue
            # What was redacted cannot be compared with the code.
            hunks = [h for h in file.hunks if not any(MARK in line for line in h.marked("+-"))]
            old, new = (
                blobs.read(name, SOURCE_BYTES) if name else None
                for name in (file.old_blob, file.new_blob)
            )
            old_text = as_text(old or b"")
            new_text = as_text(new) if new is not None else applied(hunks, old_text, loosely=True)
            has_whole_file = old is not None or not file.old_path
            if can_hold_a_fix(file.path) and has_whole_file and new_text is not None:
                edits += edits_between(file.path, old_text, new_text)
            elif can_hold_a_fix(file.path):
                for hunk in hunks:
                    sides = ("\n".join(hunk.marked(marks)) for marks in (" -", " +"))
                    edits += edits_in_fragment(file.path, *sides)
            if can_hold_tests(file.path) and file.new_path:
                tests += _tests(file.path, old_text, new_text or file.marked("+"))
        named = [test for test in tests if "::" in test]
        return cls(edits, Redactor()((named or tests)[:_MOST_TESTS]))

    @property
    def is_final(self) -> bool:
        """Otherwise git lacked a file, and may have it after a fetch."""
        return all(edit.scope != WHOLE_FILE for edit in self.edits)


@dataclass(frozen=True)
class Fix:
    name: str
    """By which it is filed: a commit's hash, or the version of a case."""
    record: Record
    code: Code
    commit: str = ""
    is_case: bool = False

    @cached_property
    def essentials(self) -> list[Edit]:
        """A case's diff has all that was edited meanwhile. Its fix is in the files it names."""
        edits, record = essentials(self.code.edits), self.record
        if not self.is_case:
            return edits
        failure = Signature.from_fields(record.fields.get("signature")).words()
        text = "\n".join([record.title, record.root_cause, record.fix_summary, failure])
        words = set(re.findall(r"[\w.-]*\w", text))
        files = {e.path for e in edits if words & {file_name(e.path), short_name(e.scope)}}
        return [edit for edit in edits if edit.path in files] or edits

    @property
    def tests(self) -> list[str]:
        """A case knows which tests failed, and those come first."""
        failed = Signature.from_fields(self.record.fields.get("signature")).tests
        names = {test_name(test) for test in failed}
        added = (test for test in self.code.tests if test_name(test) not in names)
        return [*failed, *(test for test in added if "::" in test or not failed)]

    def finding(self, status: FixStatus) -> Finding:
        return replace(finding_of(self.record, status), commit=self.commit, tests=(*self.tests,))


def finding_of(record: Record, status: FixStatus) -> Finding:
    lines = (line for _, line in markdown.prose_lines(f"\n{record.content}".partition("\n## ")[0]))
    story = " ".join(line for line in lines if not _NO_STORY.fullmatch(line.strip()))
    return Finding(
        record.id,
        record.title,
        record.type,
        *status,
        date=record.date[:10],
        root_cause=markdown.one_line(record.root_cause, _STORY),
        story=markdown.one_line(story or record.text("changelog"), _STORY),
        issues=(*record.texts("issues"),),
        outcome=record.outcome,
        ruled_out=(*record.texts("ruled_out"),),
        kind=record.text("kind") if record.type == COMMIT else "",
        reverted_by=record.text("reverted_by"),
    )


def _tests(path: str, old_text: str, new_text: str) -> list[str]:
    """The new ones and then those that changed, or else the file."""
    # The last test of a suite has the suite's closing brackets too, until another follows it.
    old, new = (
        [(name, body.rstrip("});\n\t ")) for name, body in test_bodies(text)]
        for text in (old_text, new_text)
    )
    known, unchanged = {name for name, _ in old}, set(old)
    changed = [name for name, body in new if (name, body) not in unchanged]
    names = sorted(changed, key=known.__contains__)
    if names or role_of(path) is not Role.TEST:
        return [f"{path}::{name}" for name in dict.fromkeys(names)]
    return [path] if old_text != new_text else []
