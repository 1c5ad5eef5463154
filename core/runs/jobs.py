"""A job is a run in a detached process, which outlives the page and the server. Its folder is all of its state."""

import json
import logging
import shutil
import subprocess
import threading
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from filelock import FileLock, Timeout

from ..base import paths
from ..base.errors import LeaklabError
from ..base.files import remove_partial, write_atomically, writing
from ..base.processes import module_process
from ..base.spec import Spec
from ..results import Origin
from ..studies import make_spec, study_named
from .identity import spec_name

# On Windows, what start_new_session does elsewhere.
DETACHED = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0) | getattr(subprocess, "CREATE_NO_WINDOW", 0)
PATIENCE = 30  # seconds for a cancelled worker to end
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Status:
    state: Literal["running", "done", "failed", "cancelled", "interrupted"]
    done: float = 0
    message: str = ""
    key: str | None = None  # of the result, once done


@dataclass(frozen=True)
class Job:
    folder: Path

    @classmethod
    def of(cls, spec: Spec) -> Self:
        """One spec has one folder, and so at most one worker."""
        return cls(paths.home() / "jobs" / spec_name(spec))

    @cached_property
    def spec(self) -> Spec:
        """A job that an earlier release stored lacks the settings added since, and its preset must not fill them in."""
        request = self._request()
        kind = study_named(request["study"]).spec
        return make_spec(kind.study, kind.as_stored(request["spec"], kind.revision))

    @property
    def origin(self) -> Origin | None:
        """Return what the data was called, and how it was read, when the job was last asked for.

        Jobs that share an upload may differ in that. One that release 0.1.0 stored has only the upload's word.
        """
        if not self.spec.is_own:
            return None
        with suppress(OSError, ValueError):
            return Origin.model_validate(self._request().get("origin"))
        from ..data.own.uploads import kept_origin  # which imports pandas

        return kept_origin(self.spec.dataset)

    @property
    def log(self) -> Path:
        return self.folder / "log.txt"

    @property
    def cancel_asked(self) -> bool:
        return (self.folder / "cancel").exists()

    def alive_lock(self) -> FileLock:
        """The worker holds this lock for as long as it lives. The system frees it however the worker ends."""
        return FileLock(self.folder / "alive.lock")

    def start(self, spec: Spec, origin: Origin | None = None) -> None:
        """Start the worker, unless it is at work already. One that is about to end is waited for."""
        with writing(self.folder), self._gate():
            leaving = self.cancel_asked or self._published().state != "running"
            if self._alive(PATIENCE if leaving else 0):
                if leaving:
                    raise LeaklabError("The earlier start of this run has not ended yet; try again in a moment.")
                if origin:
                    self._ask(spec, origin)
                return
            (self.folder / "cancel").unlink(missing_ok=True)
            for name in ("status.json", "spec.json", self.log.name):
                remove_partial(self.folder / name)
            self.publish(Status("running", message="Starting"))
            self._ask(spec, origin)
            (self.folder / "listed").touch()
            self._spawn()

    def status(self) -> Status:
        alive = False
        with ExitStack() as held:
            with suppress(OSError):  # a read-only folder has no locks, and no worker
                held.enter_context(self._gate())
                alive = self._alive()  # asked first: a worker publishes its last status before it lets go
            status = self._published()
        if (status.state == "running") == alive:
            return status
        return Status("running" if alive else "interrupted", status.done)  # until it lets go, it cannot start again

    def publish(self, status: Status) -> None:
        write_atomically(self.folder / "status.json", json.dumps(asdict(status)).encode(), private=True)

    def cancel(self) -> None:
        with writing(self.folder):
            (self.folder / "cancel").touch()

    def dismiss(self) -> None:
        """Take a job that has ended off the list. Its result and its checkpoints stay."""
        with writing(self.folder), self._gate():
            if not self._alive():
                (self.folder / "listed").unlink(missing_ok=True)

    def remove(self) -> None:
        """Remove the spec and the log of a job that has ended."""
        if self.folder.exists() and self.status().state != "running":
            shutil.rmtree(self.folder, ignore_errors=True)

    def _ask(self, spec: Spec, origin: Origin | None) -> None:
        request = {"study": spec.study, "spec": spec.model_dump(mode="json"), "origin": origin and origin.model_dump()}
        write_atomically(self.folder / "spec.json", json.dumps(request).encode(), private=True)

    def _request(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / "spec.json").read_bytes()))

    def _published(self) -> Status:
        path = self.folder / "status.json"
        try:
            return Status(**json.loads(path.read_bytes()))
        except OSError:
            return Status("running")
        except (ValueError, TypeError):
            return Status("failed", message=f"{path} is damaged; run it again.")

    def _gate(self) -> FileLock:
        """Without it, two probes of the other lock would take each other for a worker."""
        return FileLock(self.folder / "gate.lock")

    def _alive(self, patience: float = 0) -> bool:
        try:
            with self.alive_lock().acquire(timeout=patience):
                return False
        except Timeout:
            return True

    def _spawn(self) -> None:
        write_atomically(self.log, b"", private=True)  # A traceback may quote a user's data.
        with self.log.open("ab") as log:
            worker = subprocess.Popen(
                **module_process("runs.worker", self.folder),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
                creationflags=DETACHED,
            )
        assert worker.stdout is not None
        with worker.stdout:
            worker.stdout.readline()  # comes once the worker holds its lock
        threading.Thread(target=worker.wait, daemon=True).start()  # or the ended worker would stay a zombie


def submit(spec: Spec, origin: Origin | None = None) -> Job:
    """Start a job. It takes the place of one that has the same spec, from an earlier revision of the study."""
    job = Job.of(spec)
    job.start(spec, origin)
    for earlier in list_jobs(spec.study):
        if earlier != job and earlier.spec == spec:
            earlier.remove()
    return job


def jobs_of(spec: Spec) -> list[Job]:
    """Return the spec's jobs, listed or not. A folder's name depends on the revision, so each one's spec is read."""
    found = (Job(folder) for folder in (paths.home() / "jobs").glob(f"{spec.study}-*"))
    return [job for job in found if job == Job.of(spec) or (_readable(job) and job.spec.identity() == spec.identity())]


def list_jobs(study: str = "*") -> list[Job]:
    listed = (Job(mark.parent) for mark in sorted((paths.home() / "jobs").glob(f"{study}-*/listed")))
    return list(filter(_readable, listed))


def _readable(job: Job) -> bool:
    try:
        return bool(job.spec)
    except (OSError, ValueError, TypeError, KeyError, LeaklabError):
        log.warning("Skipped %s: it is damaged; start that run again.", job.folder / "spec.json")
        return False
