"""A process dies with a file half written."""

import os
import pickle
import signal
import sys
from pathlib import Path

import pytest

from core import LeaklabError, run
from core.data.own.uploads import keep, load_upload
from core.runs import jobs, tasks
from core.runs.keeping import delete_result
from core.studies import open_store

from .harness import SPEC, SUBMIT, call, ending, leftovers, rows_of, shown

HOOK = Path(__file__).with_name("hook")


def dying(pattern, size):
    """The environment of a process that is killed after `size` bytes of the file that matches."""
    return os.environ | {"PYTHONPATH": str(HOOK), "FAULT_FILE": pattern, "FAULT_BYTES": str(size)}


def assert_cut(home, pattern, size):
    assert size in [path.stat().st_size for path in home.glob(pattern)]


def kill_the_worker(monkeypatch, home, pattern, size):
    process = tasks.module_process
    with monkeypatch.context() as patch:
        patch.setattr(
            tasks, "module_process", lambda *given: process(*given) | {"env": dying(f"{home}/{pattern}", size)}
        )
        job = jobs.submit(SPEC)
    assert ending(job).state == "interrupted"
    assert_cut(home, pattern, size)
    return job


def test_a_worker_killed_as_it_writes_its_status_keeps_its_result(monkeypatch, home, expected):
    open_store().save(expected)  # so the status to write is the last one
    job = kill_the_worker(monkeypatch, home, "jobs/*/*status.json*", 10)
    assert shown() == rows_of(expected)
    assert ending(jobs.submit(SPEC)).key == expected.key
    assert jobs.list_jobs() == [job]
    assert not leftovers(home)


def test_a_worker_killed_as_it_writes_a_checkpoint_leaves_none(monkeypatch, home, earlier, expected, worker_here):
    kill_the_worker(monkeypatch, home, "checkpoints/*/*.zip*", 500)
    assert not list(home.glob("checkpoints/*/*.zip"))
    assert shown() == rows_of(earlier)
    assert worker_here(SPEC).state == "done"
    assert shown() == rows_of(earlier, expected)
    assert not leftovers(home)


def test_a_worker_killed_as_it_writes_its_result_shows_none_and_resumes(monkeypatch, home, earlier, expected):
    kill_the_worker(monkeypatch, home, "results/*.zip*", 500)
    assert (shown(), open_store().skipped()) == (rows_of(earlier), [])
    monkeypatch.setattr("core.unlearn.engine.compute.run_seeds", lambda *_: pytest.fail("The checkpoint was not used."))
    run(SPEC)
    assert shown() == rows_of(earlier, expected)
    assert not leftovers(home)


def test_a_submitter_killed_as_it_writes_the_spec_leaves_the_job_as_it_was(home, expected):
    open_store().save(expected)
    job = jobs.submit(SPEC)
    ending(job)
    assert call(SUBMIT, env=dying("*spec.json*", 200)).returncode == -signal.SIGXFSZ
    assert_cut(home, "jobs/*/*spec.json*", 200)
    assert [each.spec for each in jobs.list_jobs()] == [SPEC]
    assert job.status().state == "interrupted"
    assert call(SUBMIT).returncode == 0
    assert ending(job).key == expected.key
    assert not leftovers(home)


def test_a_process_killed_as_it_keeps_an_upload_leaves_nothing_that_outlives_the_result(home, tmp_path, ordered):
    (tmp_path / "data.pickle").write_bytes(pickle.dumps(ordered.data))
    code = "import pickle, sys; from core.data.own.uploads import keep; keep(pickle.load(open(sys.argv[1], 'rb')))"
    killed = call([sys.executable, "-c", code, tmp_path / "data.pickle"], env=dying("*/uploads/*", 500))
    assert killed.returncode == -signal.SIGXFSZ
    assert_cut(home, "uploads/*", 500)
    with pytest.raises(LeaklabError, match="is not kept here"):
        load_upload(ordered.spec.dataset)
    keep(ordered.data)
    delete_result(run(ordered.spec).key)
    assert not list((home / "uploads").iterdir())
