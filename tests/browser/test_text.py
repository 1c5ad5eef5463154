import pandas as pd
import pytest
from playwright.sync_api import expect

from core import CutSpec, run

from ..cliff.test_notes import notes_table
from .conftest import settle
from .test_own_data import choose, download

SENTENCE = "<b>Zebedee</b> καλημέρα 4821"


def test_a_typed_sentence_is_read_back_at_every_cut_and_is_kept_nowhere(language_folder, server, page, home):
    result = run(CutSpec(network=language_folder, sentences=8, attacker_tokens=1000, device="cpu"))
    addresses, box, read = [], page.get_by_label("Your own sentence"), page.locator(".ll-rebuilt mark")
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(f"{server}/cut-layer?result={result.key}")
    settle(page)
    box.fill(SENTENCE)
    box.press("Enter")
    expect(read).to_have_text(SENTENCE.split())
    page.get_by_role("slider").press("Home")
    expect(page.locator(".ll-cut")).to_be_visible()
    expect(read).to_have_text(SENTENCE.split())
    settle(page)
    box.fill("卡" * 300)
    box.press("Enter")
    expect(page.get_by_test_id("stToast").filter(has_text="the limit is 200")).to_be_visible()
    expect(read).to_have_text(SENTENCE.split())
    assert "Zebedee" not in str([*addresses, page.url])
    assert not [path for path in home.rglob("*") if path.is_file() and b"Zebedee" in path.read_bytes()]


@pytest.mark.slow
def test_a_typed_note_is_read_back_at_every_noise(server, page):
    box, read = page.get_by_label("Your own sentence"), page.locator(".ll-rebuilt :is(mark, del)")
    page.goto(f"{server}/privacy-cliff?dataset=banking77")
    settle(page)
    box.fill("I need a refund")
    box.press("Enter")
    expect(read.filter(has_text="refund").first).to_be_visible(timeout=600_000)
    page.get_by_role("slider").press("End")
    expect(page.locator(".ll-sent")).to_contain_text("with noise added")
    expect(read).to_have_count(8)
    expect(page.locator(".ll-private")).to_contain_text("I need a refund")


@pytest.mark.slow
def test_from_a_file_of_notes_to_the_report_and_the_protected_file(server, page, tmp_path):
    table = notes_table(600)[["ticket", "name", "note"]]
    table.loc[:2, "note"] = ["", "my card " * 12_500, "我的卡丢了 καλημέρα"]
    page.set_viewport_size({"width": 1366, "height": 2000})
    page.goto(f"{server}/your-data")
    file = {"name": "notes.csv", "mimeType": "text/csv", "buffer": table.to_csv(index=False).encode()}
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_text("Notes in a vector store").click()
    choose(page, "Names or numbers in the text", "name")
    page.get_by_role("button", name="Run the audit").click()
    expect(page.locator(".st-key-finding")).to_contain_text("finds", timeout=600_000)
    report = download(page, "Report", tmp_path).read_text(encoding="utf-8")
    assert "row 2" in report
    assert table["name"][5] not in report
    page.get_by_role("spinbutton", name="Limit on the leak (%)").fill("30")
    page.get_by_role("button", name="Protect", exact=True).click()
    expect(page.get_by_role("button", name="Protected embeddings")).to_be_visible(timeout=600_000)
    written = pd.read_parquet(download(page, "Protected embeddings", tmp_path))
    assert (list(written), set(written["row"])) == (["row", "chunk", "embedding"], set(table.index))
    assert "edaction" in download(page, "Report to file", tmp_path).read_text(encoding="utf-8")
