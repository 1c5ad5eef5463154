"""A run that takes a moment, and the ways to start and to watch it."""

import subprocess
import sys
import time

from filelock import FileLock

from core.base import paths
from core.runs.identity import Identity
from core.runs.runner import checkpoint_folder
from core.studies import make_spec, open_store

SETTINGS = {"device": "cpu", "dataset": "heart", "repeats": 1, "rates": 0.2, "rounds": 2, "shadows": 0, "tune": False}
SPEC = make_spec("unlearn", SETTINGS)
RUN = ["run", "unlearn", "--json", *(f"--set={name}={value}" for name, value in SETTINGS.items())]
LEAKLAB = [sys.executable, "-m", "core"]
# As the dashboard submits a job, in a process that can be given a fault.
SUBMIT = [sys.executable, "-c", f"import core.runs.jobs; core.runs.jobs.submit(core.UnlearnSpec(**{SETTINGS}))"]
DEADLINE = 180  # seconds


def call(command, **options):
    return subprocess.run(command, cwd=paths.ROOT, capture_output=True, text=True, timeout=DEADLINE, **options)


def wait_until(look):
    deadline = time.monotonic() + DEADLINE
    while not (seen := look()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return seen


def ending(job):
    wait_until(lambda: job.status().state != "running")
    return job.status()


def holding(spec):
    """While this lock is held, a run of the spec waits."""
    return FileLock(checkpoint_folder(Identity.of(spec).key).with_suffix(".lock"))


def shown():
    """The user's results, each opened whole."""
    return {entry.key: entry.load().rows for entry in open_store().find() if not entry.bundled}


def rows_of(*results):
    return {result.key: result.rows for result in results}


def leftovers(folder):
    return [path.name for path in folder.rglob("*.tmp")]


def assert_refused(process, *words):
    """Status 2, and a last line that says why."""
    assert process.returncode == 2, process.stderr
    assert "Traceback" not in process.stderr
    assert not process.stdout
    for word in words:
        assert str(word) in process.stderr.splitlines()[-1]
