"""Drives an ordinary Firefox through its own protocol. Playwright needs a patched one."""

import json
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager

from helpers import program

_PORT = 2828
_TIMEOUT_SECONDS = 120


class Firefox:
    """An element is named by a CSS selector, and is waited for."""

    def __init__(self, connection):
        self._file = connection.makefile("rwb")
        self._read()
        self.send("NewSession")
        self.send("SetTimeouts", implicit=_TIMEOUT_SECONDS * 500)

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._file.write(b"%d:%s" % (len(message), message))
        self._file.flush()
        _, _, error, result = self._read()
        assert not error, (command, parameters, error["message"])
        return result

    def visit(self, address):
        self.send("Navigate", url=address)

    def click(self, selector):
        self.send("ElementClick", id=self._find(selector))

    def type(self, selector, text):
        self.send("ElementClear", id=self._find(selector))
        self.send("ElementSendKeys", id=self._find(selector), text=text)

    def text(self, selector):
        return self.send("GetElementText", id=self._find(selector))["value"]

    def _find(self, selector):
        [name] = self.send("FindElement", using="css selector", value=selector)["value"].values()
        return name

    def _read(self):
        length = b""
        while (digit := self._file.read(1)).isdigit():
            length += digit
        return json.loads(self._file.read(int(length)))


@contextmanager
def started_firefox():
    """Only for a network namespace of one's own, where its fixed port is free."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [program("firefox-esr"), "--headless", "--marionette", "--profile", profile]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            try:
                with _connected(process) as connection:
                    yield Firefox(connection)
            finally:
                process.terminate()


def _connected(process):
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while True:
        try:
            return socket.create_connection(("127.0.0.1", _PORT), _TIMEOUT_SECONDS)
        except ConnectionRefusedError:
            assert process.poll() is None, "Firefox has ended"
            assert time.monotonic() < deadline, "Firefox does not listen"
            time.sleep(0.1)
