"""A stored file is cut short, or a byte of it changes."""

import json
import os
import zipfile

import numpy as np
import pytest
import torch

from core import LeaklabError, load, run
from core.data import acs
from core.data.cifar10 import cifar10_path
from core.data.images import load_images
from core.data.own.uploads import keep, upload_path
from core.results import archive
from core.runs import jobs
from core.runs.identity import engine_fingerprint
from core.runs.runner import checkpoint_folder
from core.studies import open_store

from .harness import RUN, SPEC, assert_refused, ending, rows_of, shown


def cut(path, share=0.5):
    os.truncate(path, int(path.stat().st_size * share))


def alter_the_rows(path):
    """The header stays whole, so the damage shows only when the file is opened."""
    with zipfile.ZipFile(path) as packed:
        place = packed.getinfo("rows.json").header_offset + 100
    content = bytearray(path.read_bytes())
    content[place] ^= 0xFF
    path.write_bytes(content)


HARMS = {"emptied": lambda path: cut(path, 0), "halved": cut, "altered": alter_the_rows}


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_result_is_named_skipped_and_computed_again(leaklab, caplog, earlier, expected, harm):
    open_store().save(expected)
    HARMS[harm](path := open_store().path(expected.key))
    listed = {each["key"] for each in json.loads(leaklab("results", "--where=dataset=heart", "--json").stdout)}
    assert listed & {earlier.key, expected.key} == {earlier.key}
    assert str(path) in caplog.text
    with pytest.raises(LeaklabError, match=f"{path.name}.* is damaged"):
        load(expected.key)
    assert leaklab(*RUN).returncode == 0
    assert shown() == rows_of(earlier, expected)


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_checkpoint_is_named_and_computed_again(caplog, expected, harm):
    path = checkpoint_folder(expected.key) / "seeds.zip"
    conditions = {"code": engine_fingerprint(), "torch": str(torch.__version__), "device": "cpu"}
    archive.write(path, {"seconds": 1, "conditions": conditions}, expected)
    HARMS[harm](path)
    assert run(SPEC).rows == expected.rows
    assert f"Skipped {path}" in caplog.text


@pytest.fixture
def finished(expected, worker_here):
    open_store().save(expected)
    worker_here(SPEC)
    return jobs.Job.of(SPEC)


def test_a_job_with_a_cut_spec_is_named_skipped_and_can_start_again(caplog, finished, expected):
    cut(finished.folder / "spec.json")
    assert not jobs.list_jobs()
    assert f"Skipped {finished.folder / 'spec.json'}" in caplog.text
    assert ending(jobs.submit(SPEC)).key == expected.key
    assert jobs.list_jobs() == [finished]


def test_a_job_with_a_cut_status_names_it_and_can_start_again(finished, expected):
    cut(finished.folder / "status.json")
    assert finished.status().state == "failed"
    assert f"{finished.folder / 'status.json'} is damaged" in finished.status().message
    assert ending(jobs.submit(SPEC)).key == expected.key


def test_a_cut_upload_is_named_and_a_new_one_replaces_it(ordered):
    keep(ordered.data)
    cut(path := upload_path(ordered.spec.dataset))
    with pytest.raises(LeaklabError, match=f"{path.name} is damaged; upload"):
        run(ordered.spec)
    assert not shown()
    keep(ordered.data)
    assert rows_of(run(ordered.spec)) == shown()


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_cut_cifar10_is_named(leaklab, share):
    images, labels = np.zeros((4, 32, 32, 3), np.uint8), np.arange(4)
    cifar10_path().parent.mkdir()
    np.savez(cifar10_path(), x_train=images, y_train=labels, x_test=images, y_test=labels)
    assert len(load_images("cifar10").x_test) == 4
    cut(cifar10_path(), share)
    assert_refused(leaklab("run", "cut", "--set=dataset=cifar10"), cifar10_path(), "is damaged; delete it")


def test_a_cut_census_file_is_named(tmp_path):
    task, path = acs.TASKS["acs_employment"], tmp_path / "acs_pums_2018_person.csv"
    columns = [*task.features.split(), task.target]
    path.write_text("\n".join([",".join(columns), *[",".join("1" * len(columns))] * 3]))
    assert len(acs.read_task("acs_employment", path)) == 3
    cut(path, 0.95)
    with pytest.raises(LeaklabError, match=f"{path.name} .*cut short"):
        acs.read_task("acs_employment", path)
