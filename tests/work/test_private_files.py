"""What may be private stays out of a case's diff, and a clone's stays out of the user's store."""

import json
import os
import re
import sys

import pytest
from helpers import commit_all, git, new_repository, titles, tree, write_case, zero, zero_json

PRIVATE = [".netrc", "kubeconfig", "clients.csv", "dump.sql", "secrets.py", "tests/users.json"]
SOURCE = ["cart.py", "migrations/002.sql", "tests/test_cart.py"]


def resolve_with(repo, memory, names, **more):
    memory.work.new("Totals are wrong")
    for name in names:
        (repo / name).parent.mkdir(exist_ok=True)
        (repo / name).write_text("Quokka\n" if name in PRIVATE else f"# {name}\n")
    memory.work.run(None, [sys.executable, "-c", "print('ok')"])
    return memory.work.resolve(None, "ConfirmedCodeBug", "A cause", "A fix", **more)


def test_only_source_and_tests_are_taken_and_the_rest_is_listed(repo, memory, listener):
    assert resolve_with(repo, memory, PRIVATE + SOURCE).files == SOURCE
    assert b"Quokka" not in b"".join(tree(memory.root).values())
    [warning] = [each for each in listener.warnings if "left out" in each]
    assert f": {', '.join(sorted(PRIVATE))}. " in warning


def test_a_named_file_is_taken_however_old(repo, memory, listener):
    (repo / "old.toml").write_text("# old.toml\n")
    case = resolve_with(repo, memory, ["rates.yaml"], files=["./rates.yaml", "old.toml"])
    patch = memory.proof_file(case.id, case.proof[-1]["file"])
    assert b"+# rates.yaml" in patch
    assert b"+# old.toml" in patch
    assert not [each for each in listener.warnings if "left out" in each]


SETTINGS = [
    "local_settings.py",
    "shop/settings/base.py",
    "app/config.py",
    "config/database.yml",
    "tests/db.json",
    "src/environment.prod.ts",
    "Web.config",
]
CODE = ["load_config.py", "src/config.rs", "tests/test_config.py", "lib/cart.ex", "README.md"]


def edit_tracked(repo, memory, names):
    for name in names:
        (repo / name).parent.mkdir(exist_ok=True, parents=True)
        (repo / name).write_text("one\n\ntwo\n")
    commit_all()
    memory.work.new("Totals are wrong")
    for name in names:
        (repo / name).write_text("one\n\nQuokka\n")
    memory.work.run(None, [sys.executable, "-c", "print('ok')"])


def resolved_diff(memory, **more):
    case = memory.work.resolve(None, "ConfirmedCodeBug", "A cause", "A fix", **more)
    return memory.proof_file(case.id, case.diff_file).decode()


def test_edits_to_settings_are_left_out_and_listed(repo, memory, listener):
    edit_tracked(repo, memory, SETTINGS + CODE)
    assert re.findall(r"\+\+\+ b/(.*)", resolved_diff(memory)) == sorted(CODE)
    assert any(f": {', '.join(sorted(SETTINGS))}. " in each for each in listener.warnings)


def test_settings_are_taken_as_far_as_they_are_named_or_staged(repo, memory):
    edit_tracked(repo, memory, ["named.yaml", "staged.yaml"])
    git("add", "staged.yaml")
    (repo / "staged.yaml").write_text("one\n\nQuokka\nWombat\n")
    patch = resolved_diff(memory, files=["named.yaml"])
    assert (patch.count("+Quokka"), patch.count("Wombat")) == (2, 0)


def test_the_diff_does_not_depend_on_gits_settings(repo, memory):
    (repo / ".gitattributes").write_text("*.py -diff\n")
    (repo / "logo.png").write_bytes(b"\0old")
    edit_tracked(repo, memory, ["cart.py", os.fsdecode(b"caf\xe9.py")])
    (repo / "logo.png").unlink()
    settings = "context=0 noprefix=true suppressBlankEmpty=true external=false"
    for setting in settings.split():
        git("config", *f"diff.{setting}".split("="))
    patch = resolved_diff(memory)
    assert patch.count(".py\n@@ -1,3 +1,3 @@\n one\n \n-two\n+Quokka\n") == 2
    assert "logo" not in patch


def test_work_keeps_neither_the_home_folder_nor_the_login_name(repo, home, memory, monkeypatch):
    monkeypatch.setenv("LOGNAME", "quokka")
    (home / "python").symlink_to(sys.executable)
    (home / "server.log").write_text(f"Cannot open {home}/data.\n")
    show = "import os, sys; print(sys.argv, os.environ['HOME'], '/tmp/pytest-of-' + 'quo' 'kka/0')"
    memory.work.new("Totals are wrong", f'File "{home}/shop/cart.py", line 2')
    memory.work.note(None, f"It reads {home}.")
    memory.work.attach(None, home / "server.log")
    event = memory.work.run(None, [f"{home}/python", "-c", show, f"-I{home}/include", f"-L{repo}"])
    memory.work.resolve(None, "ConfirmedCodeBug", f"{home}/data is missing")
    stored = b"".join(tree(memory.root).values()).decode()
    assert str(home) not in stored
    assert "quokka" not in stored
    assert "Cannot open /home/user/data." in stored
    assert event["command"][3:] == ["-I{home-folder}/include", "-L{project}"]
    assert [check.status for check in memory.verify()] == ["holds"]


def test_a_long_list_is_cut(repo, memory, listener):
    resolve_with(repo, memory, [f"{number:02}.log.txt" for number in range(13)])
    assert any("09.log.txt and 3 more." in each for each in listener.warnings)


@pytest.fixture
def theirs(repo, tmp_path):
    folder = tmp_path / "theirs"
    new_repository(folder)
    write_case(folder / "zero-memory", "a", "# Shared\n")
    write_case(folder / "zero-memory" / "personal", "b", "# Theirs\n")
    return folder


@pytest.mark.parametrize("part", [".", "zero-memory", "zero-memory/cases"])
def test_a_clones_personal_records_are_taken_only_on_request(theirs, memory, part):
    commit_all(cwd=theirs)
    assert "Skipped 1: personal, from a source that git" in zero("import", theirs / part).stdout
    assert titles(memory.list()) == ["Shared"]
    report = zero_json("import", theirs / part, "--personal")
    assert (report["created"], report["personal"], report["unchanged"]) == (1, 1, 1)
    assert titles(memory.list(scope="personal")) == ["Theirs"]


def test_an_untracked_folders_personal_records_are_counted_apart(theirs):
    printed = zero("import", theirs).stdout
    assert printed.startswith("Imported 2 records.\nOf these, 1 personal record: in your own")
    assert zero_json("import", theirs)["personal"] == 0


def test_a_tracked_export_is_treated_as_a_clone(theirs, memory):
    records = [{"id": "c", "title": "Theirs", "scope": "personal"}]
    (theirs / "all.json").write_text(json.dumps({"format": 1, "records": records}))
    git("add", "all.json", cwd=theirs)
    assert memory.import_from(theirs / "all.json").skipped.total() == 1
    assert memory.import_from(theirs / "all.json", personal=True).personal == 1
