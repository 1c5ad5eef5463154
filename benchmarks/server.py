"""This module serves a dashboard on a free port of this machine, for the benchmarks and for the tests in a browser."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from core.base import paths

LEAKLAB = (sys.executable, "-m", "core")


@dataclass(frozen=True)
class Server:
    address: str
    process: subprocess.Popen[bytes]


def reference_command() -> list[str]:
    """Serve `reference_page.py`, which has one slider and one chart. It takes our settings from the working folder."""
    return [sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("reference_page.py"))]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(
    command: Sequence[str | Path] = LEAKLAB, folder: Path = paths.ROOT, port_option: str = "--port"
) -> Iterator[Server]:
    port, headless = free_port(), os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
    process = subprocess.Popen([*command, port_option, str(port)], cwd=folder, env=headless, stdout=2)
    try:
        while not listening(port):
            assert process.poll() is None
            time.sleep(0.02)
        yield Server(f"http://127.0.0.1:{port}", process)
    finally:
        process.terminate()
        process.wait(30)
    assert not listening(port)
