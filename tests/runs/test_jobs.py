import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from core import NoiseSpec, load, run
from core.runs import jobs, tasks
from core.studies import open_store

from ..faults.harness import SPEC, SUBMIT, call, ending, holding, wait_until

LONG = NoiseSpec(rounds=500)


@pytest.fixture
def workers(monkeypatch):
    """Every process that a job starts. None outlives the test."""
    started, popen = [], subprocess.Popen

    def recorded(*arguments, **options):
        started.append(popen(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(tasks.subprocess, "Popen", recorded)
    yield started
    for worker in started:
        worker.kill()


def test_a_job_outlives_the_process_that_started_it(tmp_path):
    expected = run(SPEC, store=open_store([tmp_path]))
    with holding(SPEC):
        assert call(SUBMIT).returncode == 0
        (job,) = jobs.list_jobs("unlearn")
        assert (job.spec, job.status().state) == (SPEC, "running")
        open_store().save(expected)  # The worker finds it, and need not load the engine. tests/faults has one compute.
    assert load(ending(job).key).rows == expected.rows
    job.dismiss()
    assert not jobs.list_jobs("unlearn")


def test_one_spec_gets_one_worker_which_shows_progress_and_can_be_cancelled(workers):
    with ThreadPoolExecutor(6) as pool:
        (job,) = set(pool.map(jobs.submit, [LONG] * 6))
    assert len(workers) == 1
    assert "Training" in wait_until(lambda: (status := job.status()).done > 0 and status).message
    job.cancel()
    assert ending(job).state == "cancelled"
    assert workers[0].wait(30) == 0


def test_a_killed_worker_shows_as_interrupted_and_can_start_again(workers):
    job = jobs.submit(LONG)
    workers[0].kill()
    assert ending(job).state == "interrupted"
    assert jobs.submit(LONG).status().state == "running"
    assert len(workers) == 2


def test_a_job_has_ended_only_once_its_worker_lets_go():
    job = jobs.Job.of(LONG)
    job.publish(tasks.Status("cancelled"))
    with job.alive_lock():
        assert job.status().state == "running"
    assert job.status().state == "cancelled"


def test_a_failed_job_says_why(worker_here):
    status = worker_here(NoiseSpec(clients=50, skew=100, train_images=100))
    assert status.state == "failed"
    assert "'skew'" in status.message


def test_a_start_straight_after_a_cancel_is_not_lost(workers):
    jobs.submit(LONG).cancel()
    job = jobs.submit(LONG)
    assert (len(workers), workers[0].wait(30), job.cancel_asked, job.status().state) == (2, 0, False, "running")
