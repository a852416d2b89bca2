"""A machine in trouble gives a clear message, or is recovered from."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time

import pytest
from helpers import ZERO, found, limited, program, run, titles, tree, write_case, zero

from zero_memory import Memory
from zero_memory.text import dates

resource = pytest.importorskip("resource")
GIB = 2**30


def unprivileged(*arguments, **options):
    """Root ignores permissions, unless it gives up the right to."""
    drop = (
        [program("setpriv"), "--bounding-set=-dac_override,-dac_read_search"]
        if os.geteuid() == 0
        else []
    )
    return run([*drop, *ZERO, *arguments], **options)


def test_a_write_that_finds_no_room_changes_nothing(examples):
    """A file size limit fails a write midway, as a full disk does."""
    zero("reindex")
    before = tree(examples)
    said = limited(
        "RLIMIT_FSIZE", 100, "mem", "save", "--title", "Big", "--content", "x" * 200, code=1
    ).stderr
    assert "free space" in said
    limited(
        "RLIMIT_FSIZE", 100, "mem", "update", "--topic", "decision/money", "--content", "x", code=1
    )
    assert tree(examples) == before


def test_no_room_for_the_index_still_saves_and_recovers(examples):
    zero("reindex")
    assert (
        "Saved, but not indexed"
        in limited("RLIMIT_FSIZE", 1000, "mem", "save", "--title", "Zebra").stderr
    )
    assert (
        "Free some space" in limited("RLIMIT_FSIZE", 1000, "mem", "search", "zebra", code=1).stderr
    )
    assert (
        "Saved, but not indexed"
        in limited("RLIMIT_FSIZE", 1000, "mem", "save", "--title", "Okapi").stderr
    )
    assert sorted(found("zebra okapi")) == ["Okapi", "Zebra"]


def test_without_an_index_a_topic_is_not_guessed_at(examples):
    before = tree(examples)
    limited(
        "RLIMIT_FSIZE", 1000, "mem", "save", "--topic", "decision/money", "--content", "x", code=1
    )
    assert tree(examples) == before


def test_a_read_only_store_is_searched_and_refuses_writes(examples):
    run(["chmod", "-R", "a-w", examples])
    assert "idempotent" in unprivileged("mem", "search", "webhook").stdout
    assert "Permission denied" in unprivileged("mem", "save", "--title", "T", code=1).stderr
    run(["chmod", "-R", "u+w", examples])


def test_a_closed_folder_is_named_and_not_taken_for_deleted(examples):
    closed = write_case(examples, "closed", "# Zebra\n").parent
    closed.chmod(0)
    assert "1 file is unreadable" in unprivileged("mem", "search", "zebra").stderr
    assert "cases/closed: Permission denied" in unprivileged("export").stderr
    assert unprivileged("doctor", code=1).stdout.count("Permission denied") == 1
    closed.chmod(0o700)
    assert "Zebra" in unprivileged("mem", "search", "zebra").stdout


@pytest.mark.parametrize("was_used", [False, True])
def test_an_unwritable_cache_is_done_without(examples, home, tmp_path, was_used):
    (home / "cache").mkdir()
    if was_used:
        zero("reindex")
    run(["chmod", "-R", "a-w", home / "cache"])
    spare = {"TMPDIR": str(tmp_path)}
    assert unprivileged("mem", "save", "--title", "Zebra", env=spare).stderr == ""
    assert "Zebra" in unprivileged("mem", "search", "zebra", env=spare).stdout
    run(["chmod", "-R", "u+w", home / "cache"])


def test_a_cache_that_is_wiped_under_a_running_program(examples, home, memory):
    memory.search("token")
    shutil.rmtree(home / "cache")
    memory.save("Zebra")
    assert titles(memory.search("zebra")) == ["Zebra"]


def test_a_clock_that_was_set_back(store, home, monkeypatch):
    with monkeypatch.context() as future:
        ahead = time.time_ns() + 10**17
        future.setattr(time, "time_ns", lambda: ahead)
        future.setattr(dates, "now", lambda: "2099-01-01T00:00:00.000Z")
        saved = Memory.open().update(topic="config/fruit", content="apple")
        assert found("apple") == ["Fruit"]
    for path in [*home.rglob("*"), *store.rglob("*")]:
        os.utime(path, ns=(ahead, ahead))
    zero("mem", "update", "--topic", "config/fruit", "--content", "melon")
    assert (found("apple"), found("melon")) == ([], ["Fruit"])
    assert [record.content for record in Memory.open().history(saved.id)] == ["melon", "apple"]


@pytest.mark.parametrize("command", [["mem", "list"], ["export"], ["run", "--", "yes"]])
def test_a_closed_pipe_ends_in_silence(examples, command):
    reading, writing = os.pipe()
    os.close(reading)
    assert (
        subprocess.run([*ZERO, *command], stdout=writing, stderr=subprocess.PIPE, timeout=60).stderr
        == b""
    )


@pytest.mark.long
def test_ctrl_c_during_an_import_leaves_whole_records_and_can_be_resumed(repo, store):
    (repo / "x.csv").write_text(
        "Key,Summary,Resolution\n" + "".join(f"{n},T{n},Fixed\n" for n in range(1000))
    )
    with subprocess.Popen(
        [*ZERO, "import", "x.csv"],
        stderr=subprocess.PIPE,
        # A job in a shell's background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not any(store.glob("cases/*/*.md")):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].strip() == b"Aborted!"
    memory = Memory.open()
    report = memory.import_from(repo / "x.csv")
    assert (report.created + report.unchanged, memory.doctor()) == (1000, [])
    assert report.unchanged


def test_ctrl_c_while_the_modules_load_prints_no_traceback():
    script = """
import signal, sys
from zero_memory.cli import launch
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, _: event == "import" and signal.raise_signal(signal.SIGINT))
launch.main()
"""
    assert run([sys.executable, "-c", script], code=1).stderr == "Aborted!\n"


def test_a_second_ctrl_c_ends_a_server_that_waits_for_a_request_quietly(repo):
    with subprocess.Popen([*ZERO, "serve", "--port=0"], stderr=subprocess.PIPE) as server:
        port = int(re.search(rb"127.0.0.1:(\d+)", server.stderr.readline())[1])
        with socket.create_connection(("127.0.0.1", port)) as client:
            client.sendall(
                b"POST /api/records HTTP/1.1\r\nHost: localhost\r\n"
                b"Expect: 100-continue\r\nContent-Length: 9\r\n\r\n"
            )
            assert b"100 Continue" in client.recv(100)
            while server.poll() is None:
                server.send_signal(signal.SIGINT)
                time.sleep(0.3)
        assert b"Traceback" not in server.stderr.read()


def test_input_past_the_limits_is_refused_under_a_memory_cap(repo, store):
    def capped(*arguments, **options):
        return limited("RLIMIT_AS", GIB // 2, *arguments, code=1, **options)

    huge = write_case(store, "huge", "# Huge\n")
    os.truncate(huge, 8 * GIB)
    write_case(store, "deep", "---\na: " + "[" * 500_000 + "\n---\n")
    write_case(
        store,
        "bomb",
        "---\nk0: &k0 [x]\n"
        + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n},' * 99}]\n" for n in range(15))
        + "---\n",
    )
    report = capped("doctor").stdout
    assert all(limit in report for limit in ("limit of 1 MiB", "20 levels", "aliases multiply"))
    assert "512 MiB" in capped("import", huge.rename(repo / "huge.csv")).stderr
    assert (
        "1 MiB" in capped("mem", "save", "--title", "T", "--content", "-", stdin="x" * 2**21).stderr
    )
    zero("work", "new", "--title", "T")
    assert "25 MiB" in capped("work", "attach", "huge.csv").stderr
    (repo / "huge.csv").unlink()


@pytest.mark.long
def test_a_flood_of_output_is_recorded_under_a_memory_cap(repo):
    zero("work", "new", "--title", "T")
    command = f"ulimit -v {GIB // 1024}; exec zero work run -- "
    command += f"sh -c 'yes a line of output | head -c {GIB}' >/dev/null"
    assert "exited 0" in run(["sh", "-c", command]).stderr
