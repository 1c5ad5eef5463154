"""A task is work in a detached process, which outlives the page and the server. Its folder is all of its state."""

import json
import shutil
import subprocess
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from ..base.errors import LeaklabError
from ..base.files import remove_partial, write_atomically, writing
from ..base.processes import module_process

# On Windows, what start_new_session does elsewhere.
DETACHED = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0) | getattr(subprocess, "CREATE_NO_WINDOW", 0)
PATIENCE = 30  # seconds for a cancelled worker to end


@dataclass(frozen=True)
class Status:
    state: Literal["running", "done", "failed", "cancelled", "interrupted"]
    done: float = 0
    message: str = ""
    key: str | None = None  # of the result, once done


@dataclass(frozen=True)
class Task:
    folder: Path

    @property
    def log(self) -> Path:
        return self.folder / "log.txt"

    @property
    def cancel_asked(self) -> bool:
        return (self.folder / "cancel").exists()

    def alive_lock(self) -> FileLock:
        """The worker holds this lock for as long as it lives. The system frees it however the worker ends."""
        return FileLock(self.folder / "alive.lock")

    def launch(self, module: str, prepare: Callable[[], None]) -> bool:
        """Prepare the folder and start that module on it, unless a worker is there. One about to end is waited for."""
        with writing(self.folder), self._gate():
            leaving = self.cancel_asked or self._published().state != "running"
            if self._alive(PATIENCE if leaving else 0):
                if leaving:
                    raise LeaklabError("The earlier start of this run has not ended yet; try again in a moment.")
                return False
            (self.folder / "cancel").unlink(missing_ok=True)
            for name in ("status.json", self.log.name):
                remove_partial(self.folder / name)
            self.publish(Status("running", message="Starting"))
            prepare()
            (self.folder / "listed").touch()
            self._spawn(module)
            return True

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

    def _spawn(self, module: str) -> None:
        write_atomically(self.log, b"", private=True)  # A traceback may quote a user's data.
        with self.log.open("ab") as log:
            worker = subprocess.Popen(
                **module_process(module, self.folder),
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
