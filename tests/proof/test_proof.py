"""What counts as verified."""

import sys

import pytest
from helpers import GITHUB_TOKEN, commit_all, git, program, tree, zero

from zero_memory import Memory
from zero_memory.errors import NoProofError, UnreadableError
from zero_memory.failures.tally import count_tests

CHECK = [sys.executable, "-c", "import sys; sys.exit(open('state').read() != 'fixed')"]


def printing(text, code=0):
    return [sys.executable, "-c", f"print({text!r}); raise SystemExit({code})"]


def report(repo, *cases):
    body = "".join(f'<testcase name="t">{case}</testcase>' for case in cases)
    (repo / "junit.xml").write_text(f'<testsuite tests="9" failures="0">{body}</testsuite>')
    return repo / "junit.xml"


@pytest.fixture
def work(memory):
    memory.work.new("Totals are wrong")
    return memory.work


def resolve(work, outcome="ConfirmedCodeBug", **more):
    return work.resolve(None, outcome, "A cause", "A fix", **more)


def test_fail_then_pass_is_recorded(repo, work):
    for state in ("broken", "fixed"):
        (repo / "state").write_text(state)
        work.run(None, CHECK)
    case = resolve(work)
    passing, failing = case.proof[:2]
    assert case.verified
    assert (passing["verified_by"], passing["failed_before"], failing["exit_code"]) == (
        "run",
        True,
        1,
    )


def test_pass_then_fail_is_no_proof(repo, work):
    for state in ("fixed", "broken"):
        (repo / "state").write_text(state)
        work.run(None, CHECK)
    with pytest.raises(NoProofError, match=r"latest run.*zero work run"):
        resolve(work)


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ("==== 1 failed, 2 passed, 1 skipped, 1 xfailed, 1 error in 0.04s ====", (2, 2)),
        ("3 skipped in 0.01s", (0, 0)),
        ("1 passed, 6 deselected in 0.01s", (1, 0)),
        ("ss.     [100%]", (1, 0)),
        ("Ran 2 tests in 0.0s\n\nOK (skipped=2)", (0, 0)),
        (
            "test result: ok. 0 passed; 0 failed; 2 filtered out\ntest result: ok. 3 passed;",
            (3, 0),
        ),
        ("ok  \tex/b\t0.004s [no tests to run]\n?   \tex/c\t[no test files]", (0, 0)),
        ("ok  \tex/b\t(cached)", (1, 0)),
        ("--- SKIP: TestA (0.00s)\nok  \tex/b\t0.1s", (0, 0)),
        ("Tests:       4 skipped, 4 total", (0, 0)),
        ("Test Suites: 1 failed, 1 passed\nTests:       1 passed, 1 total", (1, 1)),
        ("[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 2", (0, 0)),
        ("[INFO] Tests are skipped.", (0, 0)),
        ("# pass 2\n# fail 0", (2, 0)),
        ("Ran 1 test in 0.0s\n\nOK (expected failures=1)", (0, 0)),
        ("--- PASS: TestA (0.00s)\nok  \tex/b\t0.1s [no tests to run]", (0, 0)),
        ("ok 1 - /my shop/a.test.js\nok 2 - b.test.js\n# pass 2\n# fail 0", (0, 0)),
        ("✔ a.test.js (9.1ms)\n✔ adds (1.0ms)\nℹ pass 2\nℹ fail 0", (1, 0)),
        ("> Task :compileTestJava NO-SOURCE\n> Task :test NO-SOURCE\nBUILD SUCCESSFUL", (0, 0)),
        (":app:testDebugUnitTest SKIPPED\nBUILD SUCCESSFUL", (0, 0)),
        ("> Task :docs:test NO-SOURCE\n> Task :core:test\nBUILD SUCCESSFUL", None),
        ("> Task :processTestResources NO-SOURCE\n> Task :test UP-TO-DATE", None),
        ("[INFO] --- surefire:3.2.5:test (default-test) @ shop ---\n[INFO] BUILD SUCCESS", (0, 0)),
        ("No test matches the given testcase filter `X` in /srv/Shop.dll", (0, 0)),
        ("Test project /srv/shop\nNo tests were found!!!", (0, 0)),
        ("1/1 Test #1: cart ......***Skipped   0.00 sec", (0, 0)),
        ("1/1 Test #1: cart ......   Passed    0.00 sec", None),
        ("1..0", (0, 0)),
        ("1..1\nok 1 adds # skip", (0, 0)),
        ("1..1\nok 1 adds", None),
        ("make: 'test' is up to date.", (0, 0)),
        ("make[1]: Nothing to be done for 'all'.\nall good", None),
        ("200 OK", None),
    ],
)
def test_runners_are_read(log, expected):
    assert count_tests(["make", "test"], log) == expected


@pytest.mark.parametrize("option", ["--collect-only", "--version", "-qq"])
def test_real_pytest_that_ran_nothing_proves_nothing(repo, work, option):
    (repo / "test_a.py").write_text("import pytest\n@pytest.mark.skip\ndef test_a(): pass\n")
    assert work.run(None, [sys.executable, "-m", "pytest", option])["exit_code"] == 0
    with pytest.raises(NoProofError, match="ran no test"):
        resolve(work)


@pytest.mark.parametrize(
    ("command", "log"),
    [
        ("npx mocha --dry-run", "  2 passing (1ms)"),
        ("bundle exec rspec --dry-run", "2 examples, 0 failures"),
        ("go test -list . ./...", "TestA\nok  \tex/b\t0.1s"),
        ("./mvnw -q test -DskipTests", ""),
        ("ctest -N", "Total Tests: 2"),
    ],
)
def test_a_dry_run_runs_no_test(command, log):
    assert count_tests(command.split(), log) == (0, 0)


@pytest.mark.parametrize("reporter", ["tap", "spec", "dot"])
def test_real_node_that_ran_nothing_proves_nothing(repo, work, reporter):
    (repo / "a.test.js").write_text("require('node:test')('adds', () => {});\n")
    (repo / "b.test.js").write_text("")
    options = ["--test", f"--test-reporter={reporter}", "--test-name-pattern=nosuchtest"]
    assert work.run(None, [program("node"), *options])["exit_code"] == 0
    with pytest.raises(NoProofError, match="ran no test"):
        resolve(work)


def test_a_pipe_that_hides_a_failure_proves_nothing(work):
    work.run(None, printing("1 failed, 1 passed in 0.1s"))
    with pytest.raises(NoProofError):
        resolve(work)


@pytest.mark.parametrize("cases", [(), ("<skipped/>",), ("", "<failure/>"), ("", "<error/>")])
def test_a_report_needs_passes_and_no_failures(repo, work, cases):
    work.attach(None, report(repo, ""))
    work.attach(None, report(repo, *cases))
    with pytest.raises(NoProofError):
        resolve(work)
    work.attach(None, report(repo, "", "<flakyFailure/>", "<skipped/>"))
    assert resolve(work).proof[0]["verified_by"] == "junit"


def test_a_broken_report_is_refused(repo, work):
    (repo / "junit.xml").write_text("<testsuite><testcase>")
    with pytest.raises(UnreadableError, match="invalid XML"):
        work.attach(None, repo / "junit.xml")


@pytest.mark.parametrize("name", ["fix.patch", "run.log"])
def test_a_diff_or_a_log_does_not_verify_a_code_change(repo, work, name):
    (repo / name).write_text("1 passed in 0.1s\n")
    work.attach(None, repo / name, attest=True)
    with pytest.raises(NoProofError):
        resolve(work)


def test_a_finding_takes_an_attested_file_and_says_so(repo, work):
    commit_all()
    (repo / "shot.png").write_bytes(b"\x89PNG\0")
    work.attach(None, repo / "shot.png")
    with pytest.raises(NoProofError, match="--attest"):
        resolve(work, "Unreproducible")
    work.attach(None, repo / "shot.png", attest=True)
    case = resolve(
        work, "Unreproducible", checked="Safari", not_found="A lost cookie", conditions="iOS 19"
    )
    assert (case.proof[0]["type"], case.proof[0]["verified_by"]) == ("screenshot", "attested")
    for said in (
        "Attested by the user",
        "Safari",
        "A lost cookie",
        "iOS 19",
        git("rev-parse", "HEAD")[:12],
    ):
        assert said in case.content


def test_a_finding_takes_a_run_that_found_nothing(work):
    work.run(None, ["sh", "-c", "no-such-program"])
    with pytest.raises(NoProofError, match="could not run"):
        resolve(work, "IntendedBehavior")
    work.run(None, printing("no match", code=1))
    assert resolve(work, "IntendedBehavior").proof[0]["verified_by"] == "run"


def test_logs_commands_and_diffs_are_redacted(repo, store, work):
    (repo / "client.py").write_text(f"key = '{GITHUB_TOKEN}'\n")
    work.run(None, printing(GITHUB_TOKEN))
    work.attach(None, repo / "client.py")
    work.note(None, GITHUB_TOKEN)
    assert resolve(work).files == ["client.py"]
    assert GITHUB_TOKEN.encode() not in b"".join(tree(store).values())


def test_checksums_catch_edits_and_survive_line_end_conversion(repo, tmp_path, memory, work):
    work.run(None, printing("one\ntwo"))
    case = resolve(work)
    commit_all()
    git("clone", "--quiet", "--config", "core.autocrlf=true", repo, tmp_path / "windows")
    log = tmp_path / "windows" / "zero-memory" / "cases" / case.id / case.proof[0]["file"]
    assert log.read_bytes() == b"one\r\ntwo\r\n"
    clone = Memory.open(tmp_path / "windows")
    assert clone.doctor() == []
    log.write_text("all passed\n")
    assert [problem.kind for problem in clone.doctor()] == ["changed_proof"]


def test_nothing_private_is_swept_into_a_case(repo, home, memory, work):
    memory.save("Zanzibar", scope="personal")
    zero("export", "--personal", "--output", "backup.json")
    zero("export", "--personal", "--format", "markdown", "--output", "backup")
    (repo / ".env").write_text("SALT=Zanzibar\n")
    (repo / "a.java").write_text("// <private> members\n")
    (repo / "z.java").write_text("// the fix\n")
    work.run(None, [*printing("ok"), "--password", "hunter2abc9"])
    case = resolve(work)
    assert case.files == ["a.java", "z.java"]
    assert b"the fix" in memory.proof_file(case.id, case.proof[-1]["file"])
    assert b"hunter2" not in b"".join((tree(memory.root) | tree(home)).values())


def test_output_that_only_resembles_a_runners():
    assert count_tests(["./policy.sh"], '{"Action": "s3:GetObject"}') is None
    assert count_tests(["pytest", "-s"], "1 failed in 0.1s\n.\n1 passed in 0.3s\n") == (1, 0)
