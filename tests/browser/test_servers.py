"""The dashboard under each way of starting it, from a folder that has none of our settings."""

import sys

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.server import LEAKLAB, serving
from core.base import paths

from .conftest import settle

STREAMLIT = (sys.executable, "-m", "streamlit", "run", paths.ROOT / "app.py", "--browser.gatherUsageStats", "true")
UVICORN = (sys.executable, "-m", "uvicorn", "app:app", "--app-dir", paths.ROOT, "--host", "127.0.0.1")


@pytest.mark.parametrize(
    ("command", "port_option", "owned"), [(STREAMLIT, "--server.port", True), (UVICORN, "--port", False)]
)
def test_our_settings_hold_and_no_statistics_are_sent(page, tmp_path, command, port_option, owned):
    """The fixture `page` fails on any request to another host, which is where the statistics would go."""
    with serving(command, tmp_path, port_option) as server:
        for path in ("privacy-cliff", "cut-layer", "noise-frontier", "unlearning"):
            page.goto(f"{server.address}/{path}")
            settle(page)
        assert page.get_by_test_id("stApp").evaluate("e => getComputedStyle(e).backgroundColor") == "rgb(252, 252, 250)"
        for path, title in {
            "what-held-up": "What held up?",
            "your-data": "And what about our data?",
            "runs": "Runs",
        }.items():
            page.goto(f"{server.address}/{path}")
            expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()
        expect(page.get_by_role("tab", name="Import") if owned else page.get_by_text("is read-only")).to_be_visible()


def test_a_dashboard_on_a_named_host_is_read_only_and_listens_there_alone(page):
    with serving([*LEAKLAB, "--host", "127.0.0.1"]) as server:
        for path in ("your-data", "runs"):
            page.goto(f"{server.address}/{path}")
            expect(page.get_by_text("is read-only")).to_be_visible()
            expect(page.locator("input[type=file]")).to_have_count(0)
        streamlit = psutil.Process(server.process.pid)
        assert {each.laddr.ip for each in streamlit.net_connections() if each.status == "LISTEN"} == {"127.0.0.1"}
