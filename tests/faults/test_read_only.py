"""The home folder cannot be written."""

import json
import os
import sys

import pytest

from core.base import paths
from core.runs import jobs
from core.runs.keeping import export_result
from core.studies import open_store

from .harness import LEAKLAB, RUN, SPEC, SUBMIT, assert_refused, call, rows_of, shown

# Root ignores permissions by its capabilities. Without them it is a user like any other, who can still read Python.
UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []


def as_user(*command, **variables):
    return call([*UNPRIVILEGED, *command], env=os.environ | variables)


def set_writable(folder, writable):
    for path in [folder, *folder.rglob("*")]:
        mode = path.stat().st_mode
        path.chmod(mode | 0o200 if writable else mode & ~0o222)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The user's whole home folder, with Leaklab's folders at their usual places in it."""
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    for name in ("LEAKLAB_HOME", "LEAKLAB_DATA", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    yield paths.home()
    set_writable(tmp_path / "user", True)


@pytest.fixture
def seal(tmp_path):
    def seal():
        set_writable(tmp_path / "user", False)
        assert as_user("touch", tmp_path / "user" / "probe").returncode != 0

    return seal


def test_what_is_stored_can_still_be_read(seal, tmp_path, expected, worker_here):
    open_store().save(expected)
    worker_here(SPEC)
    seal()
    assert json.loads(as_user(*LEAKLAB, *RUN).stdout) == [expected.to_json()]
    assert expected.key in as_user(*LEAKLAB, "results").stdout
    assert as_user(*LEAKLAB, "export", expected.key, "-o", tmp_path / "result.zip").returncode == 0
    code = "from core.runs import jobs; print(*(job.status().key for job in jobs.list_jobs()))"
    assert as_user(sys.executable, "-c", code).stdout.split() == [expected.key]


def test_each_write_is_refused_with_its_path(seal, home, tmp_path, earlier, expected):
    (tmp_path / "result.zip").write_bytes(export_result(expected))
    seal()
    for command in (RUN, ["import", tmp_path / "result.zip"], ["delete", earlier.key]):
        assert_refused(as_user(*LEAKLAB, *command), home, "cannot be written (Permission denied)")
    assert f"LeaklabError: {jobs.Job.of(SPEC).folder} cannot be written" in as_user(*SUBMIT).stderr
    assert (shown(), jobs.list_jobs()) == (rows_of(earlier), [])


def test_cifar10_is_not_downloaded_to_a_folder_that_cannot_keep_it(seal):
    seal()
    code = "import core.cli, core.data.images as images; images._download_cifar10 = None; core.cli.main()"
    failed = as_user(sys.executable, "-c", code, "run", "cut", "--set=dataset=cifar10")
    assert_refused(failed, paths.datasets(), "cannot be written (Permission denied)")


def test_the_same_command_completes_with_another_folder_for_results(seal, tmp_path, expected):
    seal()
    (result,) = json.loads(as_user(*LEAKLAB, *RUN, LEAKLAB_HOME=str(tmp_path / "elsewhere")).stdout)
    assert result["rows"] == expected.records()
