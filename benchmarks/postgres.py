"""A throwaway PostgreSQL on loopback, for the team benchmark and the tests."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psycopg

PASSWORD = "not-to-be-shown"


class Server(NamedTuple):
    port: int

    def url(self, database: str, user: str = "zero") -> str:
        return f"postgresql://{user}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self) -> str:
        name = f"team_{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


def find_programs() -> Path | None:
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    folders = [os.environ.get("PG_BIN", ""), os.environ["PATH"], *debian]
    found = shutil.which("initdb", path=os.pathsep.join(filter(None, folders)))
    return Path(found).parent if found else None


@contextmanager
def running_server(*settings: str) -> Iterator[Server]:
    programs = find_programs()
    if programs is None:
        raise SystemExit("PostgreSQL is not installed. Set PG_BIN to its bin folder.")
    # PostgreSQL refuses to run as root.
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
        probe.close()
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def run(program: str, *arguments: str) -> None:
            command = [programs / program, "--pgdata=data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run(
            "initdb",
            "--username=zero",
            "--pwfile=password",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--locale=C",
            "--no-sync",
        )
        options = [
            f"port={port}",
            "listen_addresses=127.0.0.1",
            "unix_socket_directories=''",
            *settings,
        ]
        run(
            "pg_ctl",
            "start",
            "--log=log",
            f"--options={' '.join(f'-c {option}' for option in options)}",
        )
        try:
            yield Server(port)
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
