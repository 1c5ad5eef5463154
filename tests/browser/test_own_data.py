import io
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from core import Transform, audit
from core.cliff.verdict import leak

from ..own.people import MARKER, ODD_NAMES, marked_people, planted_release, unzipped
from .conftest import settle

SCRIPT, IMAGE, FORMULA = ODD_NAMES


def choose(page, label, *options):
    for option in options:
        page.get_by_role("combobox", name=label).click()
        page.get_by_role("option", name=option, exact=True).click()
        page.locator("h1").click()  # which closes the list
        expect(page.get_by_role("option")).to_have_count(0)
        settle(page, "[data-testid=stDataFrame]")


def download(page, label, folder):
    with page.expect_download() as offered:
        page.get_by_role("button", name=re.compile(f"{label}$")).first.click()
    offered.value.save_as(folder / offered.value.suggested_filename)
    return folder / offered.value.suggested_filename


def test_from_an_upload_to_a_report_with_no_cell_let_out(capfd, server, page, home, tmp_path):
    addresses, alerts = [], []
    page.on("request", lambda request: addresses.append(request.url))
    page.on("framenavigated", lambda frame: addresses.append(frame.url))
    page.on("dialog", lambda dialog: alerts.append(dialog.dismiss()))
    page.set_viewport_size({"width": 1366, "height": 1600})  # scrolling closes an open list
    page.goto(f"{server}/your-data")
    table = marked_people().to_csv(index=False, sep=";", decimal=",").encode("utf-8-sig")
    page.locator("input[type=file]").set_input_files({"name": "staff.csv", "mimeType": "text/csv", "buffer": table})
    choose(page, "The model predicts", "left")
    choose(page, "Must stay secret", SCRIPT, FORMULA)
    choose(page, "The attacker knows", IMAGE)
    page.get_by_text("Keep a few records").click()
    page.get_by_role("button", name="Run the audit").click()
    expect(page.locator(".st-key-finding")).to_contain_text(f"Knowing a person's {IMAGE}", timeout=600_000)
    expect(page.locator(".ytick")).to_have_text([SCRIPT, FORMULA])
    report, sheet, export = (download(page, label, tmp_path) for label in ("Report", "CSV", "Export"))
    assert f",'{FORMULA}," in sheet.read_text(encoding="utf-8")

    page.get_by_role("link", name="Explore it").click()
    expect(page.locator(".ll-record")).to_contain_text(SCRIPT)
    settle(page)
    shown = page.get_by_test_id("stMain").inner_text()
    for person in "123456":
        page.get_by_role("button", name=f"Person {person}:").click()
        expect(page.locator(".ll-card > p")).to_contain_text(f"Person {person}")
        settle(page)
        shown += page.locator(".ll-record").inner_text()
    assert MARKER in shown  # its owner does see the records

    logs = "".join(log.read_text(encoding="utf-8") for log in home.rglob("log.txt")) + str(capfd.readouterr())
    assert "Streamlit" in logs
    assert MARKER not in logs + str(addresses) + report.read_text(encoding="utf-8") + sheet.read_text(encoding="utf-8")
    assert MARKER.encode() not in unzipped(export.read_bytes())
    assert not [address for address in addresses if address.endswith("/y")]

    page.get_by_role("link", name="Runs").click()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("0 results")).to_be_visible()
    assert not [path for path in home.rglob("*") if path.is_file() and path.suffix != ".lock"]

    page.context.unroute_all()
    page.context.set_offline(True)
    page.goto(report.as_uri())
    expect(page.locator(".finding")).to_contain_text(SCRIPT)
    expect(page.locator("#chart-0 .ytick")).to_have_text([SCRIPT, FORMULA])
    assert not alerts


@pytest.mark.slow
def test_from_an_upload_to_a_protected_file_and_its_report(server, page, tmp_path):
    (frame, embeddings), file = planted_release(0), io.BytesIO()
    np.save(file, embeddings)
    page.set_viewport_size({"width": 1366, "height": 1600})
    page.goto(f"{server}/your-data")
    table = {"name": "staff.csv", "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()}
    page.locator("input[type=file]").set_input_files(table)
    choose(page, "The model predicts", "task")
    choose(page, "Must stay secret", "secret")
    vectors = {"name": "staff.npy", "mimeType": "application/octet-stream", "buffer": file.getvalue()}
    page.locator("input[type=file]").last.set_input_files(vectors)
    expect(page.get_by_text("The model that embeds the rows")).to_have_count(0)
    page.get_by_role("button", name="Run the audit").click()
    expect(page.locator(".st-key-finding")).to_contain_text("The secret column leaks", timeout=600_000)
    page.get_by_role("spinbutton", name="Limit on the leak").fill("30")
    page.get_by_role("spinbutton", name="Limit on the leak").press("Enter")
    settle(page, ".st-key-protect")
    page.get_by_role("button", name="Protect", exact=True).click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.reload()
    expect(page.get_by_text("The limit is met")).to_be_visible(timeout=600_000)
    labels = ("Protected embeddings", "Transform", "Report to file")
    protected, transform, report = (download(page, label, tmp_path) for label in labels)

    later, theirs = planted_release(1)
    for rows, released in ((frame, np.load(protected)), (later, Transform.load(transform)(theirs))):
        assert leak(audit(rows, sensitive="secret", embeddings=released, seed=7)).high <= 0.3
    page.context.unroute_all()
    page.context.set_offline(True)
    page.goto(report.as_uri())
    expect(page.locator("body")).to_contain_text("At most an advantage of 30.0%. It was met.")
