"""Home folders that earlier releases wrote open whole. These fixtures are never written anew."""

import json
import zipfile
from collections import Counter

import numpy as np
import pytest
import safetensors.numpy

from core import load
from core.data.own import uploads
from core.data.own.limits import File
from core.lessons.reading import read_lesson
from core.lessons.steps import fill
from core.reports.report import report
from core.runs import jobs, keeping, kept
from core.studies import open_store, scene_of

from ..pages.app import opened, text
from ..pages.test_pages import assert_every_tab_draws
from .test_format import FIXTURES, members

RESULTS = {
    "1300f74": {
        "a catalogue table": "cliff-3830272531b38b11",
        "own embeddings": "cliff-d016ace3e1924533",
        "a protection": "cliff-78f38ef2eeed2aa2",
        "a trained cut": "cut-6c87f6ed0acb7eb6",
        "a cut of an own network": "cut-41a40cc4a388e1ae",
        "trained noise": "noise-787568605160e264",
        "noise in an own network": "noise-344860036f10feb6",
        "logistic regression": "unlearn-cce4f0c3206ba63b",
        "a finished job": "unlearn-5fbba35fe2a27834",
        "a check of forgetting": "unlearn-08df8ac47396d1c7",
    },
    "0.1.0": {"an audit of 0.1.0": "unlearn-a66dce879ba7392e"},
}
each_result = pytest.mark.parametrize(
    ("release", "key"),
    [pytest.param(release, key, id=name) for release, keys in RESULTS.items() for name, key in keys.items()],
)


@pytest.fixture
def release():
    return "1300f74"


@pytest.fixture(autouse=True)
def earlier(home, release):
    with zipfile.ZipFile(FIXTURES / f"home-{release}.zip") as archive:
        archive.extractall(home)


def numbers(rows):
    """A metric may be renamed and a copy may go, but no number may be lost or changed."""
    return {tuple(row.get(name) for name in ("value", "low", "high", "n")) for row in rows}


@each_result
def test_a_result_keeps_every_number_picture_and_weight(home, key):
    result, held = load(key), members(home / "results" / f"{key}.zip")
    assert numbers(json.loads(held["rows.json"])) <= numbers(result.records())
    assert Counter(result.images.values()) == Counter(held[name] for name in held if name.startswith("images/"))
    weights = held.get("weights.safetensors")
    np.testing.assert_equal(result.weights, safetensors.numpy.load(weights) if weights else {})
    assert scene_of(result).summary().finding
    assert key in report([result], records=True)


@each_result
def test_a_result_can_be_exported_deleted_and_imported_again(key):
    rows, exported = load(key).rows, keeping.export_result(load(key), records=True)
    keeping.delete_result(key)
    assert open_store().get(key) is None
    assert keeping.import_result(File("sent.zip", exported)).rows == rows


@each_result
def test_a_result_opens_on_its_page(key):
    assert_every_tab_draws(load(key).study, key)


@pytest.mark.parametrize("release", RESULTS)
def test_every_result_job_and_upload_is_listed(leaklab, home, release):
    assert {entry.key for entry in open_store().find() if not entry.bundled} == set(RESULTS[release].values())
    assert open_store().skipped() == []
    assert {job.folder for job in jobs.list_jobs()} == {mark.parent for mark in home.glob("jobs/*/listed")}
    assert [uploads.load_upload(each.dataset).name for each in kept.uploads()] == [
        path.stem for path in sorted(home.glob("uploads/*.zip"))
    ]
    assert "damaged" not in text(opened("runs.py"))


def test_the_cancelled_jobs_run_again(worker_here):
    cancelled = [job for job in jobs.list_jobs() if job.status().state == "cancelled"]
    assert [worker_here(job.spec, job.origin).state for job in cancelled] == ["done", "done"]


def test_the_transform_writes_the_rows_that_it_wrote_then(leaklab, home):
    folder = home / "release"
    line = f"transform {folder}/protected.transform.safetensors --embeddings {folder}/later.npy -o {folder}/now.npy"
    assert leaklab(line)[0] == 0
    np.testing.assert_allclose(np.load(folder / "now.npy"), np.load(folder / "later-protected.npy"), atol=1e-5)


def test_the_lesson_shows_the_numbers_that_it_showed_then(home):
    tuned, published = fill(read_lesson(home / "lessons" / "tuning.md"), open_store())
    assert ("56 in 100" in tuned.text, "is 0 in 100" in published.text) == (True, True)
