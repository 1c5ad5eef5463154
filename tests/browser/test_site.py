"""The static site, opened from disk with the network off."""

import pytest
from playwright.sync_api import expect

from core import audit
from core.reports.site import write_site
from core.studies import STUDIES

from ..own.people import MARKER, people
from .conftest import drag_to_the_end, on_show, serious_faults, settle, visiting

COLUMN = "</script><b>"


@pytest.mark.parametrize("theme", ["light", pytest.param("dark", marks=pytest.mark.slow)])
def test_every_page_works_from_disk_and_axe_finds_nothing_serious(browser, site, theme):
    with visiting(browser, offline=True, color_scheme=theme) as page:
        problems = []
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.goto(f"{site}/index.html")
        assert not serious_faults(page)
        for study in STUDIES.values():
            page.get_by_role("navigation").get_by_role("link", name=study.title).click()
            expect(page.locator(".ll-explorer[data-ready] .scatterlayer .trace").first).to_be_attached()
            assert not serious_faults(page)
            before = on_show(page)
            drag_to_the_end(page, page.get_by_role("slider").get_attribute("aria-label"))
            assert all(then != now for then, now in zip(before, on_show(page), strict=True))
            page.mouse.up()
            answer = page.locator(".ll-answer").inner_text()
            page.reload()
            expect(page.locator(".ll-answer")).to_have_text(answer)
        page.goto(f"{site}/cut-layer.html")
        page.get_by_role("button", name="Cat").click()
        expect(page.get_by_alt_text("Cat, as rebuilt")).to_be_visible()
        assert not problems


def test_a_columns_name_stays_text_in_the_site_and_on_the_page(page, server, tmp_path):
    table = people().assign(**{COLUMN: lambda frame: [f"{MARKER} {row % 3}" for row in range(len(frame))]})
    result = audit(table, "left", sensitive=COLUMN, known="age", queries=50, strong_epochs=1, epochs=1, records=2)
    write_site(tmp_path / "site", [result])
    assert not any(MARKER.encode() in file.read_bytes() for file in (tmp_path / "site").iterdir())
    write_site(tmp_path / "site", [result], records=True)
    page.goto((tmp_path / "site" / "privacy-cliff.html").as_uri())
    expect(page.locator(".ll-scene")).to_contain_text(COLUMN)
    expect(page.get_by_text("This page holds records from your data.")).to_be_visible()
    page.goto(f"{server}/privacy-cliff?result={result.key}")
    settle(page)
    expect(page.locator(".ll-scene")).to_contain_text(COLUMN)
