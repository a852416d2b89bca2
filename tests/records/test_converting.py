"""A store with files that are not UTF-8 is named, loses nothing, and can be converted."""

from pathlib import Path

import pytest
from helpers import found, tree, write_case, zero, zero_json

from zero_memory.errors import InvalidInputError, UnreadableError

COMMAND = "zero doctor --encoding NAME"
TEXT = "---\r\ntitle: Исправлена корзина\r\n---\r\n\r\nОшибка округления\r\n"


def write(store, name, data):
    path = write_case(store, name, "")
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r", "shift_jis", "utf-16-le", "utf-16-be"])
def test_a_record_is_refused_with_the_command_that_converts_it(store, memory, encoding):
    path = write(store, "cart", TEXT.encode(encoding))
    assert COMMAND in zero("mem", "search", "корзина").stderr
    assert COMMAND in zero("doctor", code=1).stdout
    with pytest.raises(UnreadableError, match=COMMAND):
        memory.update("cart", tags="shop")
    assert path.read_bytes() == TEXT.encode(encoding)

    assert str(path) in zero("doctor", "--encoding", encoding).stderr
    assert path.read_bytes() == TEXT.encode()
    assert list(tree(path.parent / "history").values()) == [TEXT.encode(encoding)]
    assert found("корзина") == ["Исправлена корзина"]
    converted = tree(store)
    assert memory.doctor(encoding=encoding) == []
    assert tree(store) == converted


def test_work_sessions_history_and_deleted_records_are_converted_too(store, memory):
    item = memory.work.new("Корзина")
    memory.work.note(item.id, "Округление")
    memory.work.run(item.id, ["echo", "готово"])
    case = memory.work.resolve(item.id, "IntendedBehavior", "Так задумано")
    memory.update(case.id, tags="shop")
    gone = memory.delete(memory.save("Удалено", "Текст").id)
    before = tree(store)
    markdown = list(store.rglob("*.md"))
    for path in markdown:
        path.write_bytes(path.read_text().encode("cp1251"))
    legacy = tree(store)

    problems = memory.doctor()
    assert sorted(Path(problem.path) for problem in problems) == sorted(markdown)
    assert all(COMMAND in problem.remedy for problem in problems)
    assert COMMAND in zero("mem", "history", case.id).stdout
    assert memory.doctor(encoding="cp1251") == []
    assert before.items() <= tree(store).items()
    assert set(legacy.values()) <= set(tree(store).values())
    assert [each.root_cause for each in memory.history(case.id)] == ["Так задумано"] * 2
    assert memory.restore(gone.id).title == "Удалено"


@pytest.mark.parametrize("form", ["json", "markdown"])
def test_an_export_carries_it_before_and_after(store, memory, tmp_path, form):
    write(store, "cart", TEXT.encode("cp1251"))
    for stage in ("before", "after"):
        export, copy = tmp_path / f"{stage}.export", tmp_path / stage
        zero("export", "--format", form, "--output", export)
        zero("--store", copy, "import", export)
        assert tree(copy / "cases") == tree(store / "cases")
        memory.doctor(encoding="cp1251")


@pytest.mark.parametrize(
    ("data", "encoding", "said"),
    [
        (TEXT.encode("cp1251"), "ascii", "is not ascii"),
        (b"---\ntitle: Caf\xe9\n---\n", "utf-16-le", "front matter"),
        (b"\xe9" * 600_000, "cp1252", "1 MiB"),
    ],
    ids=["wrong", "garbled", "too large"],
)
def test_what_cannot_be_converted_is_left_and_named(store, data, encoding, said):
    write(store, "cart", data)
    before = tree(store)
    assert said in zero("doctor", "--encoding", encoding, code=1).stderr
    assert tree(store) == before


def test_a_personal_record_stays_out_of_an_export_in_any_encoding(store, memory):
    write(store, "mine", "---\nscope: personal\n---\n\nCafé\n".encode("cp1252"))
    assert memory.export()["other_folders"] == []


def test_unicode_files_are_not_touched(store):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        write(store, encoding, TEXT.encode(encoding))
    before = tree(store)
    assert zero_json("doctor", "--encoding", "cp1252")["results"] == []
    assert tree(store) == before


@pytest.mark.parametrize("name", ["klingon", "", "base64"])
def test_an_unknown_encoding_is_refused(memory, name):
    with pytest.raises(InvalidInputError, match="Unknown encoding"):
        memory.doctor(encoding=name)
