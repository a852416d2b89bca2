"""Reads commits with their diffs from git, and files those that are fixes."""

import re
import subprocess
import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, cast

from zero_memory import git
from zero_memory.fixes import commit_classifier, intent
from zero_memory.fixes.cache import CacheEntry, FixCache
from zero_memory.fixes.commit_classifier import CommitFacts, CommitKind
from zero_memory.fixes.fix import is_read_for_fix, keys_by_file
from zero_memory.fixes.trees import LARGEST_FILE, GitTree, as_text
from zero_memory.git.patches import FilePatch, Hunk, read_patch
from zero_memory.index.analysis import Analyzer
from zero_memory.index.weights import term_weights
from zero_memory.limits import MIB
from zero_memory.model.record import Record, in_key_order
from zero_memory.model.vocabulary import COMMIT
from zero_memory.redaction.redactor import Redactor
from zero_memory.syntax.languages import is_known_language
from zero_memory.syntax.roles import Role, can_hold_a_fix, can_hold_tests, is_run, role_of
from zero_memory.syntax.suites import tests_in
from zero_memory.text import dates, markdown

# No line of a diff or of a message starts with these bytes.
_BOUNDARY = b"\n\0\1"
_OPTIONS = (
    *("--stdin", "--always", "--patch", "--find-renames", "-l200", "--full-index"),
    *("--no-ext-diff", "--no-textconv", "--encoding=UTF-8", "--format=%n%x00%x01%H %at %B%x00"),
)
_CALLED_BINARY = re.compile(rb"\nindex \w+\.\.(\w+)[ \d]*\nBinary files ")
_LARGEST_DIFF = 2 * MIB
_LONGEST_MESSAGE, _LONGEST_TITLE, _LONGEST_CHANGELOG = 8000, 200, 600
_MOST_NAMES = 20
_MOST_PATHS, _MOST_FAILURES = 500, 5
_NO_PATH = ".git"
_SMALL_COMMIT = 100
_LATEST_SECOND = 4_000_000_000
_SIGNATURE = re.compile(r"(?im)^(?:[A-Z][\w-]*-(?:by|to|Id|on)|Cc|git-svn-id): .*\n?")
_REAPPLIED = re.compile(r'Revert "Revert|Reapply "')
_ROOT_CAUSE = re.compile(r"(?ims)^[#* ]*root[ -]cause\b[:* ]*\s*(.+?)(?:\n\s*\n|\nfix:|\Z)")
_DEFINED = re.compile(
    r"\b(?:def|fn|fun|function|func(?: \([^)]*\))?) +(\w+)"
    r"|^[\w\s*&<>\[\],.:]*?\b(?!(?:if|for|while|switch|catch|return)\b)(\w+) ?\([^;=]*\)[\w ,]*\{$"
    r"|^(?!class )\w[\w *&:]*?\b(\w+)\([^;=]*$"
)
# With these, git names the method that a hunk is in, and not only its class.
_DIFF_DRIVERS = "py:python java:java cs:csharp kt:kotlin rs:rust rb:ruby php:php js:zero ts:zero"
_JAVASCRIPT_HEAD = (
    "![ \t](if|for|while|switch|catch|return)[ (]\n^[ \t]*(.*function .*|[a-zA-Z_ ]+\\(.*\\{)$"
)


class Commit:
    def __init__(self, entry: bytes) -> None:
        head, _, self.diff = entry.partition(b"\0")
        self.hash, seconds, message = f"{head.decode(errors='replace')} ".split(" ", 2)
        self.seconds = min(int(seconds), _LATEST_SECOND) if seconds.isdigit() else 0
        self.message = message.strip()[:_LONGEST_MESSAGE]
        self.subject, _, self.body = self.message.partition("\n")

    @property
    def patch(self) -> str:
        return self.diff.decode(errors="replace").strip("\n")

    @cached_property
    def files(self) -> list[FilePatch]:
        return read_patch(self.patch)

    @cached_property
    def code_files(self) -> list[FilePatch]:
        return [file for file in self.files if can_hold_a_fix(file.path) and file.size]

    @cached_property
    def kind(self) -> CommitKind:
        if not self.code_files:
            return CommitKind.OTHER
        if intent.is_revert(self.message):
            # What was reverted usually comes back in a better form.
            is_fix = self._added_tests and self.size <= _SMALL_COMMIT
            return (
                CommitKind.GUARDED
                if is_fix and not _REAPPLIED.match(self.subject)
                else CommitKind.MENTIONED
            )
        has_code = any(is_run(file.path) for file in self.code_files)
        return commit_classifier.kind_of(
            CommitFacts(
                self.subject, self.body, self._changelog, self.size, self.has_test, has_code
            )
        )

    @property
    def size(self) -> int:
        return sum(file.size for file in self.code_files)

    @cached_property
    def has_test(self) -> bool:
        is_in_test_file = any(
            role_of(file.path) is Role.TEST and "\n+" in file.text.partition("\n@@")[2]
            for file in self.files
        )
        return is_in_test_file or bool(self._added_tests)

    def as_record(self) -> Record:
        redact = Redactor()
        title = markdown.one_line(redact(self.subject), _LONGEST_TITLE)
        body = redact(_SIGNATURE.sub("", self.body)).strip()
        cause = _ROOT_CAUSE.search(body)
        hunks = (hunk for file in self.code_files for hunk in file.hunks)
        functions = map(_function_of, islice(hunks, _MOST_NAMES))
        fields = {
            "id": self.hash,
            "title": title or "(no message)",
            "type": COMMIT,
            "commit": self.hash,
            "created": dates.stamp(datetime.fromtimestamp(self.seconds, UTC)),
            "root_cause": cause and markdown.one_line(cause[1]),
            "files": [file.path for file in self.code_files][:_MOST_NAMES],
            "functions": list(dict.fromkeys(filter(None, functions))),
            "tests": redact(self._added_tests[:_MOST_NAMES]),
            "issues": commit_classifier.issues_in(f"{title}\n{body}\n{self._changelog}"),
            "changelog": redact.output(self._changelog),
        }
        return Record(in_key_order(fields), body)

    @cached_property
    def _added_tests(self) -> list[str]:
        found = []
        for file in self.files:
            if can_hold_tests(file.path):
                added, removed = (
                    [name for _, name in tests_in(file.marked(mark))] for mark in "+-"
                )
                found += [f"{file.path}::{name}" for name in added if name not in removed]
        return found

    @cached_property
    def _changelog(self) -> str:
        """A release adds a whole section, which is not about this commit."""
        files = (file for file in self.files if role_of(file.path) is Role.CHANGELOG)
        lines = (line for file in files for line in file.marked("+").split("\n"))
        text = " ".join(line.strip(" \t-*") for line in lines if len(line.split()) > 1)
        return text if len(text) <= _LONGEST_CHANGELOG else ""


class PendingCommits:
    """Commits on their way into the cache. They are written together, or not at all."""

    def __init__(self, root: Path, cache: FixCache, analyzer: Analyzer) -> None:
        self._root = root
        self._cache = cache
        self._analyzer = analyzer
        self._hashes: list[str] = []
        self._entries: list[CacheEntry] = []
        self._reverts: list[list[str]] = []

    def __len__(self) -> int:
        return len(self._hashes)

    def add(self, commit: Commit) -> None:
        self._hashes.append(commit.hash)
        undone = intent.undone_by(self._root, commit.message)
        self._reverts += [[target, commit.hash] for target in undone]
        if commit.kind is CommitKind.OTHER:
            return
        record = commit.as_record()
        named = [name for key in ("functions", "tests", "issues") for name in record.texts(key)]
        searched = "\n".join([record.content, record.text("changelog"), *named])
        terms = term_weights(Record(record.fields, searched), self._analyzer)
        keys = keys_by_file(commit.files) if commit.kind is CommitKind.GUARDED else {}
        data = {
            "fields": record.fields,
            "content": record.content,
            "headers": [file.header for file in commit.files if is_read_for_fix(file.path)],
        }
        self._entries.append(CacheEntry(commit.hash, commit.seconds, data, keys, terms))

    def write(self) -> None:
        with self._cache.writing():
            self._cache.add(self._entries)
            for revert in self._reverts:
                self._cache.rows("INSERT OR IGNORE INTO reverts VALUES (?, ?)", *revert)
            self._cache.rows(
                "UPDATE commits SET unread = 0 WHERE hash IN (SELECT value FROM json_each(?))",
                self._hashes,
            )
        self._hashes, self._entries, self._reverts = [], [], []


def read_commit(root: Path, commit: str) -> Commit | None:
    """A clone may lack its largest files, and the source can be read without them."""
    found = list(read_commits(root, [commit]))
    if not found and git.commit_named(root, f"{commit}^"):
        paths = git.differing_files(root, f"{commit}^", commit)
        sources = [p for p in paths if is_known_language(p) or role_of(p) is Role.CHANGELOG]
        if paths and len(sources) < _MOST_PATHS:
            found = list(read_commits(root, [commit], sources or [_NO_PATH]))
    return found[0] if found else None


def read_all(root: Path, hashes: Sequence[str]) -> Generator[Commit | None, None, None]:
    """One for each hash, and None where git cannot show it. It gives up after many of those."""
    place = failures = 0
    while place < len(hashes) and failures < _MOST_FAILURES:
        with closing(read_commits(root, hashes[place:])) as commits:
            for commit in commits:
                place, failures = place + 1, 0
                yield commit
        if place < len(hashes):
            alone = read_commit(root, hashes[place])
            place, failures = place + 1, 0 if alone else failures + 1
            yield alone


def read_commits(
    root: Path, hashes: Sequence[str], paths: Sequence[str] = (), force_text: bool = False
) -> Generator[Commit, None, None]:
    """In the order given. It ends early at a commit whose files git does not have."""
    with tempfile.TemporaryDirectory() as folder:
        wanted, attributes = Path(folder, "commits"), Path(folder, "attributes")
        wanted.write_text("".join(f"{name}\n" for name in hashes), newline="\n")
        drivers = (pair.split(":") for pair in _DIFF_DRIVERS.split())
        attributes.write_text("".join(f"*.{suffix} diff={name}\n" for suffix, name in drivers))
        settings = (
            f"core.attributesFile={attributes}",
            f"diff.zero.xfuncname={_JAVASCRIPT_HEAD}",
            f"core.bigFileThreshold={LARGEST_FILE}",
            "core.quotepath=on",
        )
        arguments = [word for setting in settings for word in ("-c", setting)]
        options = [*_OPTIONS, "--text"] if force_text else _OPTIONS
        with (
            closing(git.Blobs(root)) as blobs,
            wanted.open("rb") as listed,
            git.start(
                root, *arguments, "diff-tree", *options, "--", *paths, stdin=listed
            ) as process,
        ):
            try:
                for commit in map(Commit, _entries(process)):
                    yield commit if force_text else _with_hidden_text(commit, blobs)
            finally:
                process.kill()


def _with_hidden_text(commit: Commit, blobs: git.Blobs) -> Commit:
    """An attribute such as `-diff` makes git call a file binary, whatever is in it."""
    called_binary = _CALLED_BINARY.findall(commit.diff)
    if not any(as_text(blobs.read(blob.decode(), LARGEST_FILE) or b"") for blob in called_binary):
        return commit
    paths = git.differing_files(blobs.folder, f"{commit.hash}^", commit.hash)
    sides = GitTree(blobs, commit.hash), GitTree(blobs, f"{commit.hash}^")
    texts = [path for path in paths[:_MOST_PATHS] if any(side.text(path) for side in sides)]
    again = list(read_commits(blobs.folder, [commit.hash], texts, force_text=True))
    return again[0] if again else commit


def _entries(process: "subprocess.Popen[bytes]") -> Iterator[bytes]:
    """A diff that is too large to be a fix is dropped as it arrives, and its message is kept."""
    output, pending, is_dropping = cast(IO[bytes], process.stdout), b"", False
    while chunk := output.read(MIB // 16):
        *entries, pending = (pending + chunk).split(_BOUNDARY)
        for entry in filter(bytes.strip, entries):
            yield entry.partition(b"\0")[0] if is_dropping or len(entry) > _LARGEST_DIFF else entry
            is_dropping = False
        if len(pending) > _LARGEST_DIFF:
            head = pending.partition(b"\0")[0][: MIB // 16]
            pending, is_dropping = head + b"\0" + pending[-len(_BOUNDARY) :], True
    if pending and process.wait() == 0:
        yield pending.partition(b"\0")[0] if is_dropping else pending


def _function_of(hunk: Hunk) -> str:
    """The nearest head above the first change, unless that function has ended since."""
    first = next((n for n, line in enumerate(hunk.lines) if line[0] != " " and line[1:].strip()), 0)
    for line in reversed(hunk.lines[: first + 1]):
        if "(" in line and (head := _DEFINED.search(line[1:_LONGEST_TITLE])):
            return head[head.lastindex or 0]
        if line[1:2].strip() not in ("", "{", "#", ")"):
            return ""
    head = _DEFINED.search(hunk.heading)
    return head[head.lastindex or 0] if head else ""
