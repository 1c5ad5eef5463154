"""This is the process behind a job: `python -m core.runs.worker FOLDER`."""

import faulthandler
import os
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from ..base import paths
from ..base.errors import LeaklabError
from ..base.progress import Report
from ..studies import open_store
from .jobs import Job
from .runner import run, with_origin
from .tasks import Status, Task

Work = Callable[[Report], str]  # It reports its progress, and returns the key of its result.
BEAT = 0.25  # seconds between looks at the cancel file


class Worker:
    def __init__(self, job: Task, work: Work) -> None:
        self.job, self.compute, self.ended = job, work, threading.Event()
        self.status = Status("running", message="Waiting for an earlier run")

    def work(self) -> None:
        watcher = threading.Thread(target=self._watch, daemon=True)
        watcher.start()
        outcome = self._run()
        self.ended.set()
        watcher.join()
        self.job.publish(outcome)

    def _run(self) -> Status:
        try:
            with FileLock(paths.home() / "jobs" / "slot.lock"):  # One task at a time has the machine.
                return Status("done", 1, key=self.compute(self._report))
        except LeaklabError as error:
            return Status("failed", message=str(error))
        except Exception as error:
            traceback.print_exc()
            return Status("failed", message=f"The run ended with {type(error).__name__}; see {self.job.log}.")

    def _report(self, done: float, message: str) -> None:
        self.status = Status("running", done, message or self.status.message)

    def _watch(self) -> None:
        """Watch for a cancel on a thread, so that it does not wait for a long tensor operation."""
        published = None
        while not self.ended.wait(BEAT):
            if self.job.cancel_asked:
                self._tell(Status("cancelled", self.status.done))
                os._exit(0)
            if self.status != published:
                published = self.status
                self._tell(published)

    def _tell(self, status: Status) -> None:
        with suppress(LeaklabError):  # a full disk must not end this thread, or a cancel would go unseen
            self.job.publish(status)


def serve(task: Task, work: Work) -> None:
    """Do the work as the process behind that task."""
    faulthandler.enable()  # A crash inside a library leaves its place in the log.
    with task.alive_lock():
        print("started", flush=True)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Nobody reads the pipe after that line.
        Worker(task, work).work()


def computing(job: Job) -> Work:
    return lambda report: with_origin(run(job.spec, report), job.origin, open_store()).key


if __name__ == "__main__":
    job = Job(Path(sys.argv[1]))
    serve(job, computing(job))
