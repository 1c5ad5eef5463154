"""The dashboard dies during a job that it started."""

import os
import signal
import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect

from benchmarks.server import free_port, listening
from core.base import paths
from core.runs import jobs

from ..browser.conftest import browser, page  # noqa: F401
from .harness import LEAKLAB, SPEC, ending, holding, rows_of, shown, wait_until


@contextmanager
def doomed_server():
    """Its whole process group is killed at the end, as when its terminal or its service is."""
    port, environment = free_port(), os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
    server = subprocess.Popen([*LEAKLAB, "--port", str(port)], cwd=paths.ROOT, env=environment, start_new_session=True)
    try:
        wait_until(lambda: listening(port))
        yield f"http://127.0.0.1:{port}"
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
    wait_until(lambda: not listening(port))


def test_a_job_outlives_the_server_and_the_next_server_shows_its_result(page, earlier, expected):  # noqa: F811
    with holding(SPEC):
        job = jobs.submit(SPEC)  # cancelled, so that the page offers this small spec with one button
        job.cancel()
        assert ending(job).state == "cancelled"
        with doomed_server() as address:
            page.goto(f"{address}/unlearning")
            page.get_by_role("button", name="Run again").click()
            wait_until(lambda: "Waiting for another process" in job.status().message)
        assert shown() == rows_of(earlier)
    assert ending(job).state == "done"
    assert shown() == rows_of(earlier, expected)
    with doomed_server() as address:
        page.goto(f"{address}/unlearning")
        page.get_by_role("button", name="Show the result").click()
        expect(page.get_by_text(expected.key)).to_be_visible()
