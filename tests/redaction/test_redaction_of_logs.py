"""Redaction leaves the real output of test runners as it is, also of tests about secrets."""

import os
import sys
from pathlib import Path

import pytest
from helpers import PROJECT, missing, program, run

from zero_memory.redaction.redactor import Redactor

SAMPLES = PROJECT / "tests" / "failures" / "samples"
# Read before each test gets an empty home.
TOOLCHAINS = {
    "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup")),
    "GOCACHE": os.environ.get("GOCACHE", os.path.expanduser("~/.cache/go-build")),
}
SUITE = """
describe("password", () => { it("base64url", () => {}); it.skip("secret", () => {}); });
describe("token", () => { it("oauth2Refresh", () => {}); it("api key v2token", () => {}); });
"""
FILES = {
    "package.json": "{}",
    "password2.test.js": SUITE,
    "token2.cjs": f"const {{ describe, it }} = require('node:test');{SUITE}",
    "test_password.py": """
import unittest
class Token(unittest.TestCase):
    def test_base64url(self): pass
    def test_api_key(self): pass
    @unittest.skip("needs2fa")
    def test_secret(self): pass
""",
    "go.mod": "module example.invalid/token\ngo 1.19\n",
    "token_test.go": """package token
import "testing"
func TestParseV2Token(t *testing.T) {
    for _, name := range []string{"base64url", "password=sha256sum", "api_key_utf8"} {
        t.Run(name, func(t *testing.T) {})
    }
}
""",
    "Cargo.toml": '[package]\nname = "token"\nversion = "0.1.0"\n',
    "src/lib.rs": "mod password { #[test] fn base64url() {} #[test] fn api_key() {} }",
}


@pytest.mark.parametrize(
    "sample",
    sorted(path for path in SAMPLES.glob("*/*") if path.name != "expected.yaml"),
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_a_recorded_log_is_left_alone(sample):
    log = sample.read_text("utf-8")
    assert Redactor().output(log) == log


@pytest.mark.long
@pytest.mark.parametrize(
    "command",
    [
        "python -m pytest -vv -rA --durations=0",
        "python -m unittest -v",
        "go test -v -cover",
        "go test -json",
        "cargo test --offline --verbose",
        "node --test --test-reporter=tap token2.cjs",
        "node --test --test-reporter=spec token2.cjs",
        "jest --verbose",
        "vitest run --globals --reporter=verbose",
        "mocha --reporter=list password2.test.js",
    ],
)
def test_a_passing_run_is_left_alone(tmp_path, bare_pytest, command):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    name, *arguments = command.split()
    done = run([runner(name), *arguments], cwd=tmp_path, env=TOOLCHAINS)
    log = done.stdout + done.stderr
    assert "base64url" in log
    assert Redactor().output(log) == log


def runner(name):
    if name in ("jest", "vitest", "mocha"):
        path = Path(os.environ.get("JS_BIN", ""), name)
        return path if path.is_file() else missing(f"{name} (set JS_BIN to a folder that has it)")
    return sys.executable if name == "python" else program(name)
