"""Python environments that import the user's packages, and take new ones themselves."""

import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_SCRIPTS = "Scripts" if os.name == "nt" else "bin"
# Only the interpreter knows where it is: its name on the PATH may be a version manager's shim.
_CREATE = """
import sys
sys.path = [folder for folder in sys.path if folder]
import json, os, site, sysconfig, venv
venv.create(sys.argv[1], symlinks=os.name != "nt")
sites = [site.getusersitepackages()] * bool(site.ENABLE_USER_SITE) + site.getsitepackages()
print(json.dumps([sys.executable, sys.prefix, sysconfig.get_path("scripts"), sites]))
"""
# With --system, uv passes over every virtual environment on the PATH, unless it is given one.
_UV = """#!/bin/sh
case " $* " in *" --system "*) export UV_PYTHON="$(command -v python3)" ;; esac
exec {} "$@"
"""


class Layer(NamedTuple):
    scripts: Path
    base: Path
    """The prefix of the installation that it lies over."""


def is_venv(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg")


def is_interpreter_link(path: Path) -> bool:
    is_named = path.name.startswith(("python", "pypy"))
    return is_named and path.is_symlink() and is_venv(path.parent.parent)


def names_environment(file: Path) -> bool:
    """Whether it is an environment's script, or a part of an editable install."""
    return _is_path_file(file) or (file.parent.name == _SCRIPTS and is_venv(file.parent.parent))


def _is_path_file(file: Path) -> bool:
    is_finder = file.name.startswith(("__editable__", "_editable_")) and file.suffix == ".py"
    return is_finder or file.suffix in (".pth", ".egg-link")


def layer_site(site: Path, over: Sequence[Path], moved: Callable[[str], str]) -> None:
    """Installers leave alone what is outside their environment, and shadow it instead."""
    for folder in reversed(over):
        for file in filter(_is_path_file, folder.glob("*")):
            text = os.fsdecode(file.read_bytes())
            if moved(text) != text:
                (site / file.name).write_bytes(os.fsencode(moved(text)))
    # These files are read in order of name, so the editable installs above come first.
    lines = [f"import site; site.addsitedir({str(folder)!a})\n" for folder in over]
    (site / "~layer.pth").write_text("".join(lines))


def layer_over(python: str, cwd: Path, folder: Path, moved: Callable[[str], str]) -> Layer | None:
    """A virtual environment in `folder`. None if this Python does not run, or cannot make one."""
    command = [python, "-B", "-c", _CREATE, str(folder)]
    try:
        done = subprocess.run(
            command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, check=True
        )
        executable, prefix, scripts, sites = json.loads(done.stdout.splitlines()[-1])
    except (OSError, subprocess.CalledProcessError, ValueError, IndexError):
        return None
    layer_site(next(folder.rglob("site-packages")), [Path(site) for site in sites], moved)
    for script in [*Path(scripts).glob("*"), *Path(executable).parent.glob("*")]:
        with suppress(PermissionError):
            _adopt(script, executable, folder / _SCRIPTS)
    return Layer(folder / _SCRIPTS, Path(prefix))


def _adopt(script: Path, executable: str, scripts: Path) -> None:
    """Give the layer its own `pip` or `pytest`, if this is a script of the Python below."""
    copy = scripts / script.name
    # A link from elsewhere is a program that may look for its other files beside itself.
    if not script.is_file() or script.resolve().parent != script.parent.resolve() or copy.exists():
        return
    with script.open("rb") as source:
        if source.read(2) != b"#!":
            return
        interpreter = source.readline().strip()
        if os.path.realpath(os.fsdecode(interpreter)) != os.path.realpath(executable):
            return
        copy.write_bytes(b"#!%s\n%s" % (os.fsencode(scripts / "python"), source.read()))
    shutil.copymode(script, copy)


def wrap_uv(uv: str, wrapper: Path) -> None:
    wrapper.write_bytes(os.fsencode(_UV.format(shlex.quote(uv))))
    wrapper.chmod(0o755)
