"""Keeps the user's home folder and login name out of what Work stores in the repository."""

import getpass
import re
from contextlib import suppress
from pathlib import Path

HOME = "/home/user"
"""An absolute path, so that a stored log is read as the live one is."""
_END_OF_NAME = r"(?![\w-]|\.\w)"
# A login name may be any word, such as `test` or `node`, so it counts only after these.
_BEFORE_LOGIN = (
    r"""(pytest-of-|hsperfdata_|[/\\](?:home|Users)[/\\]+"""
    r"""|\b(?:USER|USERNAME|LOGNAME|user\.name)(?:=|["']: ["']|" value="))"""
)


def without_home(text: str, stand_in: str = HOME) -> str:
    for spelling in _spellings_of_home():
        text = re.sub(re.escape(spelling) + _END_OF_NAME, stand_in, text)
    return text


def anonymous(text: str) -> str:
    """Without the home folder, and with `user` for the login name."""
    text = without_home(text)
    with suppress(KeyError, OSError):  # a container's user may have no name
        login = getpass.getuser()
        if login in text:
            text = re.sub(_BEFORE_LOGIN + re.escape(login) + _END_OF_NAME, r"\1user", text)
    return text


def _spellings_of_home() -> list[str]:
    """Longest first. A top folder, such as /root or /app, names nobody and is a common word."""
    spellings = set()
    for home in (Path.home(), Path.home().resolve()):
        if len(home.parts) > 2:
            spellings |= {str(home), home.as_posix(), str(home).replace("\\", "\\\\")}
    return sorted(spellings, key=len, reverse=True)
