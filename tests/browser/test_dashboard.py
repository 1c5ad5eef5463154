import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from .conftest import settle, start_run

PAGES = [
    ("privacy-cliff", "k=2", "Known attributes (K)", "age and education", "k=3"),
    ("cut-layer", "cut=3", "Cut layer", "At cut 3", "cut=4"),
    ("noise-frontier", "sigma=0.5", "Noise (sigma)", "sigma 0.5", "sigma=1"),
    ("unlearning", "rate=10%25", "Unlearning rate", "(10%)", "rate=20%25"),
]


def slider_mark(page):
    """Where the chart visibly marks the slider: a band on a line chart, and a ring on the frontier."""
    return page.evaluate(
        """() => [...document.querySelectorAll('.st-key-main .shapelayer path')]
            .filter(part => getComputedStyle(part).visibility == 'visible')
            .map(part => part.getAttribute('d')).join('|')"""
    )


@pytest.mark.parametrize(("path", "setting", "label", "sentence", "moved"), PAGES)
def test_a_deep_link_opens_and_its_slider_changes_the_sentence_and_the_chart(
    server, page, path, setting, label, sentence, moved
):
    page.goto(f"{server}/{path}?{setting}")
    answer, chart = page.locator(".st-key-answer"), page.locator(".st-key-main")
    expect(answer).to_contain_text(sentence)
    settle(page)
    for box in (chart.bounding_box(), page.locator(".ll-scene").bounding_box()):
        assert box["y"] + box["height"] <= 768
    before = slider_mark(page)
    page.get_by_role("group", name=label, exact=True).get_by_role("slider").press("ArrowRight")
    expect(answer).not_to_contain_text(sentence)
    expect(page).to_have_url(re.compile(re.escape(moved)))
    for _ in range(300):
        if slider_mark(page) not in ("", before):
            break
        page.wait_for_timeout(100)
    assert slider_mark(page) not in ("", before)
    assert slider_mark(page).count("|") == before.count("|") <= 2  # one mark, beside at most two baselines


def test_the_overview_links_to_a_study(server, page):
    page.goto(server)
    page.get_by_test_id("stMain").get_by_role("link", name="Noise frontier").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("What does noise buy, and what does it cost?")


@pytest.mark.parametrize(
    "path", ["unlearning", *(pytest.param(path, marks=pytest.mark.slow) for path, *_ in PAGES[:3])]
)
def test_run_it_yourself_ends_with_the_new_result_on_show(server, page, path):
    start_run(page, f"{server}/{path}")
    expect(page).to_have_url(re.compile("result="), timeout=600_000)
    key = re.search(r"result=([\w-]+)", page.url)[1]
    expect(page.get_by_text(key)).to_be_visible()
    expect(page.get_by_role("combobox", name="Result")).to_have_value(re.compile("quick run.*yours"))
    expect(page.get_by_test_id("stException")).to_have_count(0)


def test_a_run_survives_a_refresh_and_can_be_cancelled(server, page):
    start_run(page, f"{server}/noise-frontier")
    page.reload()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled")).to_be_visible()


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """The server's folder for temporary files. A file that comes and goes still changes its time."""
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    return tmp_path / "tmp"


def test_an_own_photo_comes_back_and_touches_no_disk(page, temporary, server, home):
    content = io.BytesIO()
    Image.fromarray(np.random.default_rng(0).integers(256, size=(900, 900, 3), dtype=np.uint8)).save(content, "PNG")
    assert content.tell() > 2e6  # past the size at which the web server would spool it to a file
    page.goto(f"{server}/cut-layer?tab=Try+your+own+photo")
    settle(page)
    upload, before = page.locator("input[type=file]"), temporary.stat().st_mtime_ns
    upload.set_input_files({"name": "me.png", "mimeType": "image/png", "buffer": content.getvalue()})
    expect(page.get_by_alt_text(re.compile(r"^Cut \d: .* dB"))).to_have_count(8)
    assert temporary.stat().st_mtime_ns == before
    assert not [path for path in home.rglob("*") if path.is_file()]
    upload.set_input_files({"name": "notes.png", "mimeType": "image/png", "buffer": b"no picture"})
    expect(page.get_by_role("alert")).to_contain_text("That file is not a whole")
