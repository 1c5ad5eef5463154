"""The disk is full, which a limit on the size of files stands for."""

import sys
from unittest.mock import Mock

import pytest

from core import run
from core.runs import jobs
from core.studies import open_store

from .harness import LEAKLAB, RUN, SPEC, SUBMIT, assert_refused, call, ending, leftovers, rows_of, shown

LIMITED = """import os, resource, sys
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
os.execv(sys.argv[2], sys.argv[2:])"""


def with_room_for(size, command):
    return call([sys.executable, "-c", LIMITED, str(size), *command])


def test_a_result_that_does_not_fit_leaves_the_stored_one(leaklab, home, expected, monkeypatch):
    open_store().save(expected)
    path = open_store().path(expected.key)
    stored = path.read_bytes()
    with monkeypatch.context() as patch:  # The checkpoint is larger than the result, so it is written beforehand.
        patch.setattr(type(open_store()), "save", Mock(side_effect=InterruptedError))
        with pytest.raises(InterruptedError):
            run(SPEC, again=True)
    failed = with_room_for(len(stored) // 2, [*LEAKLAB, *RUN, "--again"])
    assert_refused(failed, path, "File too large", "make room")
    assert (path.read_bytes(), leftovers(home)) == (stored, [])
    assert leaklab(*RUN, "--again").returncode == 0
    assert shown() == rows_of(expected)


def test_a_job_whose_checkpoint_does_not_fit_says_so(leaklab, home, earlier, expected):
    assert with_room_for(1000, SUBMIT).returncode == 0
    status = ending(jobs.Job.of(SPEC))
    assert status.state == "failed"
    assert "seeds.zip cannot be written (File too large)" in status.message
    assert (shown(), leftovers(home)) == (rows_of(earlier), [])
    assert leaklab(*RUN).returncode == 0
    assert shown() == rows_of(earlier, expected)


def test_a_job_that_cannot_be_written_down_is_not_listed(home, expected):
    open_store().save(expected)
    assert "status.json cannot be written" in with_room_for(0, SUBMIT).stderr
    assert (jobs.list_jobs(), leftovers(home)) == ([], [])
    assert call(SUBMIT).returncode == 0
    assert ending(jobs.Job.of(SPEC)).key == expected.key


@pytest.mark.parametrize(("command", "name"), [("export", "result.zip"), ("report", "report.html")])
def test_a_file_that_does_not_fit_leaves_the_earlier_one(leaklab, tmp_path, earlier, command, name):
    path = tmp_path / name
    path.write_text("earlier")
    assert_refused(with_room_for(500, [*LEAKLAB, command, earlier.key, "-o", path, "--force"]), path, "File too large")
    assert (path.read_text(), leftovers(tmp_path)) == ("earlier", [])
    assert leaklab(command, earlier.key, "-o", path, "--force").returncode == 0
    assert path.stat().st_size > 500
