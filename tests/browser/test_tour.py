"""The tour with a clicker, and addresses after any clicks."""

import random
import re

import pytest
from playwright.sync_api import expect

from core.reports import tour
from core.studies import STUDIES

from .conftest import drag_to_the_end, on_show, serious_faults, settle, visiting


@pytest.mark.parametrize("host", ["dashboard", "site"])
def test_a_clicker_goes_through_the_tour_whose_slides_fit_and_whose_sliders_work(page, host, request):
    page.goto(f"{request.getfixturevalue('site')}/index.html" if host == "site" else request.getfixturevalue("server"))
    start = page.get_by_role("link", name="the five-minute tour")
    expect(page.locator(".ll-promise")).to_have_count(4)
    assert page.get_by_role("link", name="Unlearning").last.bounding_box()["y"] < 740
    start.click()
    slides, title = tour.slides(), page.get_by_role("heading", level=1)
    for index, slide in enumerate(slides):
        expect(title).to_have_text(slide.title)
        if slide.scene:
            label = slide.scene.controls[slide.scene.slider].label
            expect(page.get_by_role("slider", name=label)).to_be_visible()
            expect(page.locator(".ll-explorer[data-ready]")).to_be_attached()
            expect(page.locator(".ll-advice")).to_be_in_viewport(ratio=1, timeout=10_000)
            page.get_by_role("slider").press("Home")
            before = on_show(page)
            drag_to_the_end(page, label)
            page.mouse.up()
            assert all(then != now for then, now in zip(before, on_show(page), strict=True))
            expect(page.get_by_role("slider")).not_to_be_focused()
        if host == "site":
            assert not serious_faults(page)
        else:
            settle(page, ".st-key-clicker .ll-clicker")
        page.keyboard.press("PageDown" if index % 2 else "ArrowRight")
    page.keyboard.press("PageUp")
    expect(title).to_have_text(slides[-2].title)
    page.reload()
    expect(title).to_have_text(slides[-2].title)


def view(page):
    settle(page, ".ll-explorer[data-ready], .st-key-lesson-card [data-testid=stForm]")
    controls = page.evaluate(
        "[...document.querySelectorAll('[data-key]')].map((each) => each.ariaPressed ?? each.value)"
    )
    return page.get_by_test_id("stMain").inner_text().split(), controls


def click_something(page, chance):
    """Use a page's link, a menu, a tab, a switch, the slider, a button of the picture, an option or the lesson."""
    explorer, kind = page.locator(".ll-explorer"), chance.choice("pmmttsddbbool")
    targets = {
        "p": page.get_by_test_id("stHeader").get_by_role("link", name=chance.choice([*STUDIES.values()]).title),
        "m": page.locator(".st-key-heading").get_by_role("combobox"),
        "t": page.get_by_role("tab"),
        "s": page.get_by_test_id("stButtonGroup").locator("button"),
        "d": explorer.get_by_role("slider"),
        "b": explorer.locator(".ll-scene [data-key]"),
        "o": explorer.get_by_role("button", name="Options"),
        "l": page.get_by_role("button", name="Lesson"),
    }[kind]
    if page.get_by_role("button", name="Show me").count():
        kind, targets = "", page.get_by_role("button", name="Show me")
    if not targets.count() or (kind == "o" and not page.locator(".ll-options button").count()):
        return
    target = targets.nth(chance.randrange(targets.count()))
    target.press(chance.choice(["Home", "End", "ArrowRight"])) if kind == "d" else target.click()
    if kind in ("m", "o"):
        options = (
            page.get_by_role("listbox").get_by_role("option") if kind == "m" else page.locator(".ll-options button")
        )
        expect(options.first).to_be_visible()
        options.nth(chance.randrange(min(options.count(), 6))).click()
        page.keyboard.press("Escape")


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 4))])
def test_after_any_clicks_the_copied_address_restores_the_view(server, browser, page, seed):
    chance = random.Random(seed)
    page.goto(f"{server}/{[*STUDIES.values()][seed].path}")
    for _ in range(3):
        for _ in range(6):
            view(page)
            click_something(page, chance)
            page.wait_for_timeout(400)
        with visiting(browser) as other:
            page.wait_for_timeout(1000)
            view(page)
            other.goto(page.url)
            for _ in range(20):  # The browser loads each kind of widget when it first meets one.
                if (restored := without_a_guess(view(other))) == (original := without_a_guess(view(page))):
                    break
                other.wait_for_timeout(500)
            assert restored == original, page.url


def without_a_guess(seen):
    """An address does not hold a lesson's guess."""
    text, controls = seen
    return re.sub(r"You guessed \S+ ", "", " ".join(text)), controls
