"""This module starts a piece of Leaklab as a process of its own, which keeps torch out of the dashboard's."""

import os
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from . import paths
from .errors import LeaklabError

REFUSED = 2  # exit status


def module_process(module: str, *arguments: object) -> dict[str, Any]:
    """Return the arguments for `subprocess.Popen` or `subprocess.run`. The module is named relative to `core`."""
    # The child starts in another folder, where a relative LEAKLAB_HOME would mean another place.
    folders = {"LEAKLAB_HOME": str(paths.home()), "LEAKLAB_DATA": str(paths.datasets())}
    command = [sys.executable, "-m", f"core.{module}", *map(str, arguments)]
    return {"args": command, "cwd": paths.ROOT, "env": os.environ | folders}


def ask(module: str, request: bytes, failure: str, seconds: float | None = None) -> bytes:
    """Send a request by pipe to a module that calls `answer`. A crash is reported with the words of `failure`."""
    done = subprocess.run(**module_process(module), input=request, capture_output=True, timeout=seconds)
    if done.returncode == REFUSED:
        raise LeaklabError(done.stdout.decode())
    if done.returncode:
        sys.stderr.write(done.stderr.decode(errors="replace"))
        raise LeaklabError(f"{failure}; the server's log says why.")
    return bytes(done.stdout)


def answer(reply: Callable[[bytes], bytes]) -> None:
    try:
        sys.stdout.buffer.write(reply(sys.stdin.buffer.read()))
    except LeaklabError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(REFUSED)
