"""An upload stays while a job or a result is of it, whichever release stored them."""

import zipfile
from unittest.mock import Mock, patch

import pytest

from core import LeaklabError, load
from core.base import paths
from core.data.own import uploads
from core.results.store import Store
from core.runs import jobs, keeping, kept, tasks, worker
from core.runs.runner import checkpoint_folder

from ..own.people import people, prepared

BRIEF = {"repeats": 1, "rounds": 2, "shadows": 0, "tune": False, "rates": 0.2}
# Release 0.1.0 wrote this home folder. One table has a result and a cancelled job; a set of images has a cancelled job.
EARLIER_HOME = paths.ROOT / "tests" / "fixtures" / "home-0.1.0.zip"
EARLIER_RESULT, EARLIER_CHECKPOINTS = "unlearn-a66dce879ba7392e", "noise-4f31736ad5aa7a03"
SPAWN = jobs.Job._spawn


@pytest.fixture(autouse=True)
def no_process(monkeypatch):
    """A job that starts shows as cancelled, until `finish` does its worker's work here."""
    monkeypatch.setattr(jobs.Job, "_spawn", lambda job, _: job.publish(tasks.Status("cancelled")))


def finish(job):
    worker.Worker(job, worker.computing(job)).work()
    return load(job.status().key)


def submitted(name="people.csv", **settings):
    audit = prepared(people(), "unlearn", settings=BRIEF | settings)
    origin = audit.data.origin.model_copy(update={"name": name})
    uploads.keep(uploads.OwnData(audit.data.content, origin))
    return jobs.submit(audit.spec, origin)


def kept_for():
    return [upload.kept_for for upload in kept.uploads()]


def left_in(home):
    return [path for path in home.rglob("*") if path.is_file() and path.suffix != ".lock"]


def test_a_cancelled_job_keeps_its_data_when_anothers_result_is_deleted(home, caplog):
    cancelled, other = submitted(), finish(submitted(rounds=3))
    assert kept_for() == ["1 unfinished job and 1 result"]
    keeping.delete_result(other.key)
    assert "is kept" in caplog.text
    with pytest.raises(LeaklabError, match="needs this upload"):
        kept.uploads()[0].delete()
    key = finish(jobs.submit(cancelled.spec, cancelled.origin)).key
    assert kept_for() == ["1 result"]
    keeping.delete_result(key)
    assert not left_in(home)


def test_nothing_of_a_stopped_job_can_be_read_by_others(home, monkeypatch):
    job = submitted()
    monkeypatch.setattr(Store, "save", Mock(side_effect=ZeroDivisionError))
    with patch("subprocess.Popen"):
        SPAWN(job, "runs.worker")
    worker.Worker(job, worker.computing(job)).work()
    written = [path for path in left_in(home) if path.stat().st_size or path == job.log]
    assert {path.relative_to(home).parts[0] for path in written} == {"checkpoints", "jobs", "uploads"}
    assert job.log in written
    assert not [path for path in written if path.stat().st_mode & 0o077]


def test_jobs_that_share_an_upload_each_keep_their_files_name():
    first, second = submitted("people.csv"), submitted("clientB.csv", rounds=3)
    assert [finish(job).provenance.origin.name for job in (first, second)] == ["people.csv", "clientB.csv"]
    assert finish(submitted("clientC.csv")).provenance.origin.name == "clientC.csv"


def test_a_job_that_is_asked_for_again_while_it_runs_takes_the_new_name():
    job = submitted("people.csv")
    job.publish(tasks.Status("running"))
    with job.alive_lock():
        submitted("clientB.csv")
    assert finish(job).provenance.origin.name == "clientB.csv"


@pytest.fixture
def earlier(home):
    with zipfile.ZipFile(EARLIER_HOME) as archive:
        archive.extractall(home)
    checkpoint_folder(EARLIER_CHECKPOINTS).mkdir(parents=True)
    (checkpoint_folder(EARLIER_CHECKPOINTS) / "training.zip").touch()  # The real piece is too large to keep here.
    return {job.spec.study: job for job in jobs.list_jobs()}


def test_the_jobs_of_release_0_1_0_are_listed_and_are_deleted_with_their_uploads(earlier, home):
    assert {study: job.origin.name for study, job in earlier.items()} == {"noise": "waves.zip", "unlearn": "people.csv"}
    assert earlier["noise"] != jobs.Job.of(earlier["noise"].spec)  # Its study has a new revision.
    assert all(uploads.load_upload(each.dataset).name == each.dataset for each in kept.uploads())
    keeping.delete_result(EARLIER_RESULT)
    assert kept_for() == ["1 unfinished job"] * 2
    for job in earlier.values():
        keeping.delete_job(job)
    assert not left_in(home)


@pytest.mark.slow
def test_the_jobs_of_release_0_1_0_run_again_and_leave_nothing_behind(earlier, home):
    results = [finish(jobs.submit(job.spec, job.origin)) for job in earlier.values()]
    assert [job.status().key for job in jobs.list_jobs()] == [result.key for result in results]
    for key in (EARLIER_RESULT, *(result.key for result in results)):
        keeping.delete_result(key)
    assert not left_in(home)
