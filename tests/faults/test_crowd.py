"""Many processes ask for one spec at once."""

import json
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from core.base import paths
from core.runs import jobs

from .harness import DEADLINE, LEAKLAB, RUN, SPEC, SUBMIT, ending, holding, leftovers, rows_of, shown

CROWD = 6


@pytest.fixture
def crowd():
    with ExitStack() as started:

        def start(command):
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            process = started.enter_context(subprocess.Popen(command, cwd=paths.ROOT, text=True, **pipes))
            started.callback(process.kill)
            return process

        yield lambda command: [start(command) for _ in range(CROWD)]


def workers_of(job):
    return [each for each in psutil.process_iter(["cmdline"]) if str(job.folder) in (each.info["cmdline"] or ())]


def test_many_submitters_start_one_worker(crowd, home, earlier, expected):
    job = jobs.Job.of(SPEC)
    with holding(SPEC):
        submitters = crowd([sys.executable, "-uc", f"import core.runs.jobs; input('ready\\n'); {SUBMIT[-1]}"])
        assert [each.stdout.readline() for each in submitters] == ["ready\n"] * CROWD
        for each in submitters:
            print(file=each.stdin, flush=True)
        assert [each.wait(DEADLINE) for each in submitters] == [0] * CROWD
        assert len(workers_of(job)) == 1
    assert ending(job).key == expected.key
    assert (jobs.list_jobs(), shown(), leftovers(home)) == ([job], rows_of(earlier, expected), [])


def test_many_commands_compute_once_and_all_print_that_result(crowd, home, earlier, expected):
    with holding(SPEC):  # until each has found that there is no result
        commands = crowd([*LEAKLAB, *RUN])
        for each in commands:
            assert any("Waiting for another process" in line for line in each.stderr)
    printed, said = zip(*(each.communicate(timeout=DEADLINE) for each in commands), strict=True)
    assert [each.returncode for each in commands] == [0] * CROWD
    assert sum("Unlearning" in each for each in said) == 1
    (result,) = set(printed)
    assert json.loads(result)[0]["rows"] == expected.records()
    assert (shown(), leftovers(home)) == (rows_of(earlier, expected), [])
