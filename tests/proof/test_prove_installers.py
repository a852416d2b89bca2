"""`zero prove` and `zero verify` on projects whose test target installs and builds."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from fix_helpers import commit, write
from helpers import SCRIPTS, ZERO, git, program, run, tree, zero, zero_json

from zero_memory.proof.scratch import Scratch

pytestmark = pytest.mark.long

BROKEN = "def share(total, people):\n    return total / people\n"
FIXED = BROKEN.replace(":\n", ":\n    if people == 0:\n        return 0\n")
TEST = """import unittest

from bill import share


class ShareTest(unittest.TestCase):
    def test_nobody(self):
        self.assertEqual(share(6, 0), 0)
"""
# A build backend in the project itself needs no index.
BACKEND = """import os, zipfile

def build_editable(folder, config_settings=None, metadata_directory=None):
    name, info = "shop-1-py3-none-any.whl", "shop-1.dist-info"
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        wheel.writestr("shop.pth", os.path.abspath("src"))
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\\nName: shop\\nVersion: 1\\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr(f"{info}/RECORD", "shop.pth,,\\n" + "".join(
            f"{info}/{part},,\\n" for part in ("METADATA", "WHEEL", "RECORD")))
    return name
"""
PYPROJECT = """[project]
name = "shop"
version = "1"
requires-python = ">=3.11"

[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""
IGNORED = "__pycache__\n.venv\nnode_modules\nbuild\nstamp\nuv.lock\npackage-lock.json\n"


@pytest.fixture(autouse=True)
def _offline(repo, monkeypatch):
    program("make")
    for name in ("PYTHONPATH", "VIRTUAL_ENV"):
        monkeypatch.delenv(name, raising=False)
    for name in ("PIP_NO_INDEX", "UV_OFFLINE", "PYTHONDONTWRITEBYTECODE", "npm_config_offline"):
        monkeypatch.setenv(name, "true")
    zero("init")


def makefile(install, test, source):
    """A new checkout is newer than the stamp, so the copy installs or builds again."""
    return f"test: stamp\n\t{test}\nstamp: {source}\n\t{install}\n\ttouch stamp\n"


def python_project(install, python):
    recipe = makefile(install, f"{python} -m unittest -v", "pyproject.toml")
    files = {"Makefile": recipe, "pyproject.toml": PYPROJECT, "backend.py": BACKEND}
    commit("Start", files | {".gitignore": IGNORED, "src/bill.py": BROKEN})
    commit("Fix the crash on an empty table", {"src/bill.py": FIXED, "test_bill.py": TEST})


def state(folder):
    """Each file's bytes and each link's target, but for the store and the mark of consent."""
    links = {str(path): path.readlink() for path in folder.rglob("*") if path.is_symlink()}
    own = ("zero-memory/", ".git/zero-memory-clone")
    return links | {name: data for name, data in tree(folder).items() if not name.startswith(own)}


def check_untouched(*folders, env=None):
    options = {"env": env or {}}
    run(["make", "test"], **options)
    write({"draft.txt": "staged"})
    git("add", "draft.txt")
    before = [state(folder) for folder in folders]
    proved = zero("prove", "--json", "--no-commit", "--", "make", "test", **options)
    assert [result["status"] for result in json.loads(proved.stdout)["results"]] == ["proven"]
    assert [state(folder) for folder in folders] == before
    assert [result["status"] for result in zero_json("verify", **options)["results"]] == ["holds"]
    assert [state(folder) for folder in folders] == before


def activated(folder):
    return {"VIRTUAL_ENV": str(folder), "PATH": f"{folder}/bin{os.pathsep}{os.environ['PATH']}"}


def make_large(folder):
    """A hole takes no room."""
    (site,) = folder.glob("lib/*/site-packages")
    with (site / "weights.bin").open("wb") as file:
        file.truncate(101 << 20)


def test_pip_in_the_project(repo):
    python_project(".venv/bin/pip install -e .", ".venv/bin/python")
    run([sys.executable, "-m", "venv", ".venv"])
    check_untouched(repo)


def test_pip_in_a_large_active_environment(repo, tmp_path):
    python_project("pip install -e .", "python")
    run([sys.executable, "-m", "venv", tmp_path / "env"])
    make_large(tmp_path / "env")
    check_untouched(repo, tmp_path / "env", env=activated(tmp_path / "env"))


@pytest.fixture
def _uv():
    if not shutil.which("uv", path=SCRIPTS):
        program("uv")


@pytest.mark.usefixtures("_uv")
def test_uv_finds_no_system_python_but_the_copy(repo, monkeypatch):
    commit("Start", {"bill.py": BROKEN})
    monkeypatch.setenv("PATH", f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}")
    with Scratch.of(repo, "HEAD", repo.parent) as scratch:
        line = "uv pip list --system 2>&1 | grep 'environment at: .*zero-prove-'"
        assert scratch.run(["sh", "-c", line], ".", 120).exit_code == 0


@pytest.mark.usefixtures("_uv")
@pytest.mark.parametrize("place", ["shop/.venv", "elsewhere"])
@pytest.mark.parametrize("is_large", [False, True])
def test_uv(repo, tmp_path, place, is_large):
    python_project("uv sync", "uv run python")
    run(["uv", "venv", "--python", sys.executable, tmp_path / place])
    if is_large:
        make_large(tmp_path / place)
    settings = {"UV_PROJECT_ENVIRONMENT": str(tmp_path / place)} if place == "elsewhere" else {}
    check_untouched(repo, tmp_path / place, env=settings)


def test_npm_with_a_workspace_and_a_dependency_that_is_built(repo, tmp_path):
    program("npm")
    stamped = "node -e \"require('fs').writeFileSync('built', process.cwd())\""
    same = {"name": "same", "version": "1.0.0", "scripts": {"install": stamped}}
    write({"../same/package.json": json.dumps(same)})
    write({"../same/index.js": "module.exports = require('node:assert').equal;\n"})
    run(["npm", "pack"], cwd=tmp_path / "same")
    needs = {"same": f"file:{tmp_path}/same/same-1.0.0.tgz"}
    broken = "exports.share = (total, people) => {\n  return total / people;\n};\n"
    install = "npm install --no-audit && cd node_modules/same && npm run install"
    start = {
        ".gitignore": IGNORED,
        "Makefile": makefile(install, "node --test", "package.json"),
        "package.json": json.dumps({"workspaces": ["packages/*"], "dependencies": needs}),
        "packages/bill/package.json": json.dumps({"name": "@shop/bill", "version": "1.0.0"}),
        "packages/bill/index.js": broken,
    }
    commit("Start", start)
    test = (
        "const { share } = require('@shop/bill');\nconst test = require('node:test');\n\n"
        "test('nobody', () => {\n  require('same')(share(6, 0), 0);\n});\n"
    )
    fixed = broken.replace("{\n", "{\n  if (people === 0) return 0;\n")
    commit("Fix the bill for nobody", {"packages/bill/index.js": fixed, "test/bill.test.js": test})
    check_untouched(repo)


def test_make_with_a_build_too_large_to_copy(repo):
    build = "mkdir -p build && cp src/bill.py build"
    recipe = makefile(build, "PYTHONPATH=build python -m unittest -v", "src/bill.py")
    commit("Start", {".gitignore": IGNORED, "Makefile": recipe, "src/bill.py": BROKEN})
    commit("Fix the crash on an empty table", {"src/bill.py": FIXED, "test_bill.py": TEST})
    run(["make", "test"])
    built = Path("build/bill.py").stat().st_mtime_ns
    with Path("build/objects.a").open("wb") as file:
        file.truncate(1100 << 20)
    done = zero("prove", "--", "make", "test")
    assert "proven: 1" in done.stderr
    assert f"without {repo / 'build'}" in done.stderr
    assert Path("build/bill.py").stat().st_mtime_ns == built


def test_from_an_alias_in_a_linked_worktree(repo, tmp_path):
    commit("Start", {".gitignore": IGNORED, "bill.py": BROKEN})
    commit("Fix the crash on an empty table", {"bill.py": FIXED, "test_bill.py": TEST})
    git("worktree", "add", "--quiet", "-b", "feature", tmp_path / "feature")
    git("config", "alias.prove", f"!{' '.join(ZERO)} prove --no-commit -- python -m unittest")
    before = state(repo)
    assert "proven" in git("prove", cwd=tmp_path / "feature")
    assert state(repo) == before
