"""A result belongs to its inputs, as a new user finds out on the pages "Your data" and "Runs"."""

import io
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.server import serving
from core import audit
from core.data.own import uploads
from core.runs import jobs, keeping, tasks

from ..faults.harness import holding as holding_lock
from ..own.people import holding, people, prepared
from .conftest import settle
from .test_own_data import choose, download

PEOPLE = people()
TABLE = PEOPLE.to_csv(index=False)
VECTORS = {"leaky.npy": holding(PEOPLE.diagnosis), "noise.npy": holding(PEOPLE.diagnosis)[:, 3:]}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEAKLAB_HOME", str(home := tmp_path_factory.mktemp("served")))
        with serving() as started:
            yield started.address, home


@pytest.fixture
def visitor(page, served, monkeypatch):
    """The tests share one server, and each starts with an empty home folder."""
    address, home = served
    monkeypatch.setenv("LEAKLAB_HOME", str(home))
    for file in (each for each in home.rglob("*") if each.is_file()):
        file.unlink()
    page.set_viewport_size({"width": 1366, "height": 1600})  # scrolling closes an open list
    page.goto(f"{address}/your-data")
    return page


def give(page, name, content, place=0):
    page.locator("input[type=file]").nth(place).set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content}
    )
    expect(page.get_by_test_id("stFileUploader").nth(place)).to_contain_text(name)


def give_vectors(page, name):
    np.save(content := io.BytesIO(), VECTORS[name])
    give(page, name, content.getvalue(), 1)


def fill(page, name):
    give(page, name, TABLE.encode())
    expect(page.get_by_text("Choose the column that the model predicts")).to_be_visible()
    choose(page, "The model predicts", "left")
    choose(page, "Must stay secret", "diagnosis")
    page.get_by_text("Your own embeddings").click()
    give_vectors(page, "leaky.npy")
    settle(page, "[data-testid=stDataFrame]")


def press(page, label):
    page.get_by_role("button", name=re.compile(f"{re.escape(label)}$")).first.click()


def visit(page, title):
    page.get_by_role("link", name=title).first.click()


@pytest.mark.slow
def test_each_finding_names_its_own_files_and_an_outdated_one_is_marked(visitor, tmp_path):
    page, finding, outdated = visitor, visitor.locator(".st-key-finding"), visitor.get_by_text("your earlier choices")
    for vectors in VECTORS.values():  # The page's workers then find these, and need not load torch.
        audit(PEOPLE, "left", sensitive="diagnosis", embeddings=vectors)
    for name in ("people.csv", "clientB.csv"):
        fill(page, name)
        press(page, "Run the audit")
        expect(finding).to_contain_text(name)
    report = download(page, "Report", tmp_path).read_text(encoding="utf-8")
    assert ("clientB.csv" in report, "people.csv" in report) == (True, False)

    expect(outdated).to_have_count(0)
    give_vectors(page, "noise.npy")
    expect(outdated).to_be_visible()
    press(page, "Run the audit")
    expect(finding).to_contain_text("The finding")
    expect(outdated).to_have_count(0)
    choose(page, "The attacker knows", "age")
    expect(finding).to_contain_text("The earlier finding")

    visit(page, "Runs")
    expect(page.locator("[class*=st-key-result-] b")).to_have_text([re.compile(r"clientB\.csv.*\.npy")] * 2)
    assert len(set(page.locator("[class*=st-key-result-] b").all_inner_texts())) == 2
    page.get_by_role("tab", name="Compare two").click()
    expect(page.get_by_role("row", name=re.compile(r"embeddings \w+\.npy \w+\.npy"))).to_be_visible()

    visit(page, "Your data")
    expect(page.get_by_text("noise.npy")).to_be_visible()
    expect(page.get_by_test_id("stMultiSelect")).to_contain_text(["diagnosis", "age"])
    expect(page.get_by_role("button", name="Run the audit")).to_be_enabled()
    expect(outdated).to_be_visible()


def test_a_refusal_offers_its_remedy_and_the_next_file_is_read_afresh(visitor):
    page, setting = visitor, visitor.get_by_text("is read with the encoding cp1252")
    table = PEOPLE.rename(columns={"city": "Größe"}).to_csv(index=False)
    give(page, "old.csv", table.encode("cp1252"))
    expect(page.get_by_text("is not text in the encoding utf-8.")).to_be_visible()
    expect(page.get_by_text("--encoding")).to_have_count(0)
    press(page, "Windows text (cp1252)")
    expect(setting).to_be_visible()
    visit(page, "Runs")
    expect(page.get_by_role("tab", name="Import")).to_be_visible()
    visit(page, "Your data")
    expect(setting).to_be_visible()
    choose(page, "The model predicts", "Größe")
    give(page, "new.csv", table.encode())
    expect(setting).to_have_count(0)
    choose(page, "The model predicts", "Größe")


def test_a_failed_job_looks_failed_and_its_upload_shows_until_the_last_job_goes(visitor):
    page, data = visitor, prepared(PEOPLE, "unlearn")
    uploads.keep(data.data)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jobs.Job, "_spawn", lambda job, _: job.publish(tasks.Status("failed", message="It went wrong.")))
        for seed in (0, 1):
            jobs.submit(data.spec.model_copy(update={"seed": seed}))
    visit(page, "Runs")
    lines = page.locator("[class*=st-key-job-]")
    expect(lines.locator(".stMarkdownBadge")).to_contain_text(["Failed"] * 2)
    assert len(set(lines.locator("b").all_inner_texts())) == 2
    page.get_by_role("tab", name="Kept data").click()
    for left in ("Kept for 2 unfinished jobs", "Kept for 1 unfinished job"):
        expect(page.get_by_text(left)).to_be_visible()
        press(page, "Delete")
    expect(page.get_by_text("No data of yours is kept")).to_be_visible()


@pytest.mark.slow
def test_a_start_straight_after_a_cancel_runs(visitor):
    page, spec = visitor, prepared(PEOPLE, sensitive=["diagnosis"], embeddings=VECTORS["leaky.npy"]).spec
    fill(page, "people.csv")
    with holding_lock(spec):
        press(page, "Run the audit")
        press(page, "Cancel")
        press(page, "Run the audit")
        settle(page, "[data-testid=stProgress]")
        expect(page.get_by_text("Waiting for another process")).to_be_visible()
        assert not jobs.Job.of(spec).cancel_asked
        press(page, "Cancel")
        expect(page.locator(".stMarkdownBadge")).to_contain_text("Cancelled")


@pytest.mark.slow
def test_an_import_says_what_it_did(visitor):
    page = visitor
    result = audit(PEOPLE, "left", embeddings=VECTORS["leaky.npy"], records=2, strong_epochs=2)
    bare, full = (keeping.export_result(result, records) for records in (False, True))
    keeping.delete_result(result.key)
    visit(page, "Runs")
    page.get_by_role("tab", name="Import").click()
    expect(page.get_by_text("Exported results")).to_be_visible()
    give(page, "bare.zip", bare)
    expect(page.get_by_text(result.key)).to_be_visible()
    give(page, "full.zip", full)
    expect(page.get_by_text("full.zip added its records")).to_be_visible()
