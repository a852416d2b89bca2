import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
import yaml
from helpers import SOAK, commit_all, git, new_repository, tree, write_case
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from zero_memory import Memory
from zero_memory.errors import ConflictError, UnreadableError
from zero_memory.formats import yaml_reader, yaml_writer
from zero_memory.redaction.redactor import Redactor

AWKWARD = [
    "---",
    "\n",
    "\r\n",
    "\r",
    ": ",
    " #",
    "'",
    '"',
    "\\",
    "\t",
    " ",
    "- ",
    "|",
    "\ufeff",
    "\x85",
    "\u2028",
    "\0",
]
AWKWARD += [
    "null",
    "no",
    "1.0",
    "2026-01-01",
    "<<<<<<< a\n",
    "=======\n",
    ">>>>>>> b\n",
    "```",
    "*a",
    "&a",
    "[",
    "{",
]
TEXT = st.lists(st.one_of(st.sampled_from(AWKWARD), st.text(max_size=8)), max_size=8).map("".join)
WORDS = st.lists(
    st.sampled_from(["cache", "stale", "token", "N+1", "UserList", "día"]), min_size=1, max_size=4
).map(" ".join)


@settings(max_examples=600 if SOAK else 60)
@given(title=TEXT, content=TEXT, later=TEXT, session=TEXT)
def test_any_text_survives_a_save_an_update_and_an_export(tmp_path, title, content, later, session):
    assume(
        title.strip()
        and Redactor()([title, content, later, session]) == [title, content, later, session]
    )
    folder = Path(tempfile.mkdtemp(dir=tmp_path))
    with Memory.open(folder / "first") as memory, Memory.open(folder / "second") as copy:
        saved = memory.save(title, content, session=session)
        assert saved.title.split() == title.split()
        assert (saved.content, saved.text("session_id")) == (content, session)
        updated = memory.update(saved.id, content=later, tags=["x"])
        assert (updated.title, updated.content) == (saved.title, later)
        (folder / "x.json").write_text(json.dumps(memory.export()))
        copy.import_from(folder / "x.json")
        assert tree(copy.root) == tree(memory.root)


NEARLY_PLAIN = st.lists(
    st.sampled_from([*AWKWARD, *"aaZ09 :#,?@é", "yes", "1e3", "0x1F", "1:30", "T09:30:00.000Z"]),
    max_size=5,
).map("".join)


@settings(max_examples=10_000 if SOAK else 1000)
@given(
    st.dictionaries(
        st.sampled_from(["title", "created", "id", "no", "x_y"]), NEARLY_PLAIN | st.booleans()
    )
)
def test_we_and_pyyaml_read_the_front_matter_that_we_wrote(fields):
    header = yaml_writer.write_header(fields)
    as_text = {
        key: value if isinstance(value, str) else str(value).lower()
        for key, value in fields.items()
    }
    assert yaml_reader.read_header(header).fields == as_text
    plain = {key: value for key, value in fields.items() if key != "created"}
    assert plain.items() <= (yaml.safe_load(header) or {}).items()


class Store(RuleBasedStateMachine):
    """Whatever happens to the files, the index that followed them equals one built anew."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.repo = new_repository(self.folder / "shop")
        self.root = self.repo / "zero-memory"
        self.memory = Memory.open(self.root)
        self.memory.init()
        commit_all(cwd=self.repo)
        git("branch", "side", cwd=self.repo)

    def teardown(self):
        self.memory.close()
        shutil.rmtree(self.folder)

    def pick(self, records, number):
        return sorted(records, key=lambda record: (record.title, record.content))[
            number % len(records)
        ].id

    @rule(title=WORDS, content=WORDS, topic=st.sampled_from([None, "a/one", "a/two"]))
    def save(self, title, content, topic):
        try:
            assert self.memory.save(title, content, topic=topic).content == content
        except UnreadableError:
            assert self.memory.doctor()

    @precondition(lambda self: self.memory.list())
    @rule(number=st.integers(0, 9), content=WORDS)
    def update(self, number, content):
        self.memory.update(self.pick(self.memory.list(), number), content=content)

    @precondition(lambda self: self.memory.list())
    @rule(number=st.integers(0, 9))
    def delete(self, number):
        self.memory.delete(self.pick(self.memory.list(), number))

    @precondition(lambda self: self.memory.deleted())
    @rule(number=st.integers(0, 9))
    def restore(self, number):
        try:
            self.memory.restore(self.pick(self.memory.deleted(), number))
        except ConflictError:
            assert any(record.topic_key for record in self.memory.list())

    @rule(name=st.sampled_from("xy"), text=st.one_of(WORDS, st.sampled_from(['---\na: "', None])))
    def hand_edit(self, name, text):
        if text:
            write_case(self.root, name, text)
        else:
            shutil.rmtree(self.root / "cases" / name, ignore_errors=True)
        self.start_again()

    @rule(branch=st.sampled_from(["main", "side"]))
    def switch(self, branch):
        commit_all(cwd=self.repo)
        git("switch", "--quiet", branch, cwd=self.repo)
        self.start_again()

    def start_again(self):
        """As the next command does. A running one has two seconds to notice."""
        self.memory.close()
        self.memory = Memory.open(self.root)

    @invariant()
    def equals_a_rebuild(self):
        def answers(memory):
            hits = [
                memory.search(query, 50, explain=True) for query in ("cache token", "user dia N+1")
            ]
            return hits, memory.list(), memory.stats()

        followed, cache = answers(self.memory), os.environ["XDG_CACHE_HOME"]
        os.environ["XDG_CACHE_HOME"] = tempfile.mkdtemp(dir=self.folder)
        try:
            with Memory.open(self.root) as rebuilt:
                assert answers(rebuilt) == followed
        finally:
            os.environ["XDG_CACHE_HOME"] = cache


TestStore = pytest.mark.long(Store.TestCase)
TestStore.settings = settings(max_examples=100 if SOAK else 10, stateful_step_count=25)
