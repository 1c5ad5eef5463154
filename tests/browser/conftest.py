import os
import re
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.server import serving

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def browser():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@contextmanager
def visiting(browser, **options):
    """A new visitor on a laptop's screen. A request to any other host is stopped, and fails the test."""
    context, foreign = browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options), []

    def stop(route):
        foreign.append(route.request.url)
        route.abort()

    context.route(lambda url: urlsplit(url).hostname != "127.0.0.1", stop)
    context.set_default_timeout(60_000)
    yield context.new_page()
    context.close()
    assert not foreign


@pytest.fixture
def page(browser):
    with visiting(browser) as page:
        yield page


@pytest.fixture
def server():
    """The address of a dashboard that nobody has visited."""
    with serving() as started:
        yield started.address


def settle(page, last=".st-key-main .scatterlayer .trace"):
    expect(page.locator(last).first).to_be_attached()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def start_run(page, address):
    page.goto(address)
    settle(page)
    page.get_by_text("Run it yourself").click()
    page.get_by_role("button", name=re.compile("Run$")).click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
