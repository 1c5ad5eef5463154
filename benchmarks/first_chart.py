"""From launch to the first chart, for each study page beside a page with one slider and one chart.

An argument names another script to compare with. Needs the `dev` extra and Chromium.
"""

import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from core import paths
from core.studies import STUDIES

LAUNCHES = 3
HEADLESS = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
PLAIN = """
import plotly.graph_objects as go
import streamlit as st
st.plotly_chart(go.Figure(go.Scatter(x=[0, 1], y=[0, st.slider("Plain", 0, 50)])))
"""


def first_chart(browser: Browser, command: list[str], path: str) -> float:
    """The command ends with its option for the port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    page, started = browser.new_page(), time.perf_counter()
    server = subprocess.Popen([*command, str(port)], cwd=paths.ROOT, env=HEADLESS, stdout=subprocess.DEVNULL)
    try:
        while not _listening(port):
            time.sleep(0.02)
        page.goto(f"http://127.0.0.1:{port}/{path}")
        page.wait_for_selector(".scatterlayer .trace", state="attached")
        return time.perf_counter() - started
    finally:
        page.close()
        server.terminate()
        server.wait()


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        plain = Path(sys.argv[1] if sys.argv[1:] else Path(folder) / "plain.py")
        (Path(folder) / "plain.py").write_text(PLAIN)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        launches = {"plain page": ([sys.executable, "-m", "streamlit", "run", str(plain), "--server.port"], "")}
        launches |= {study.title: ([sys.executable, "-m", "core", "--port"], study.path) for study in STUDIES.values()}
        laps = [[first_chart(browser, *launch) for launch in launches.values()] for _ in range(LAUNCHES)]
    medians = [statistics.median(each) for each in zip(*laps, strict=True)]
    for name, seconds in zip(launches, medians, strict=True):
        print(f"{name:16}{seconds:6.2f} s{seconds / medians[0]:6.2f}")


if __name__ == "__main__":
    main()
