"""This module runs `protect` as a task, for the page. Its files stay in the task's folder until the user deletes it."""

import hashlib
import json
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ..base import paths
from ..base.files import write_atomically, writing
from ..base.passing import Goal
from ..base.progress import Report
from ..data.own.limits import File
from ..reports.candidates import as_json
from ..results import Origin
from ..runs.tasks import Task
from ..runs.worker import serve
from .protect import protect

KINDS = ("table", "embeddings")


@dataclass(frozen=True)
class ProtectJob(Task):
    @classmethod
    def of(cls, origin: Origin, goal: Goal, phrases: Sequence[str] = ()) -> Self:
        """Return the one job of those files, roles and limits. A second release would let the noise be averaged."""
        asked = json.dumps([origin.table_sha256, origin.embeddings_sha256, origin.arguments, vars(goal), *phrases])
        return cls(paths.home() / "protections" / hashlib.sha256(asked.encode()).hexdigest()[:16])

    @classmethod
    def listed(cls) -> list[Self]:
        """Return the jobs, the latest first."""
        marks = sorted((paths.home() / "protections").glob("*/listed"), key=lambda mark: -mark.stat().st_mtime)
        return [cls(mark.parent) for mark in marks]

    @property
    def request(self) -> dict[str, Any]:
        """Return the `names` of the files, the `arguments` of `protect`, the `goal` and the `output`'s name."""
        return dict(json.loads((self.folder / "request.json").read_bytes()))

    @property
    def outcome(self) -> dict[str, Any]:
        """Return what `leaklab protect --json` prints, once the job is done."""
        return dict(json.loads((self.folder / "outcome.json").read_bytes()))

    def start(
        self, table: File, embeddings: File | None, origin: Origin, goal: Goal, phrases: Sequence[str] = ()
    ) -> None:
        """Start the search, unless it runs or has ended with an outcome. Ids are written back if there are any."""
        files = {kind: file for kind, file in zip(KINDS, (table, embeddings), strict=True) if file}
        names = {kind: Path(file.name).name for kind, file in files.items()}
        arguments = {name: given for name, given in origin.arguments.items() if name != "embeddings"}
        arguments |= {"phrases": list(phrases)} if phrases else {}  # An origin does not spell them.
        output = "protected.parquet" if {"id", "text"} & arguments.keys() else "protected.npy"

        def prepare() -> None:
            for kind, file in files.items():
                write_atomically(self.folder / kind / names[kind], file.content, private=True)
            request = {"names": names, "arguments": arguments, "goal": vars(goal), "output": output}
            write_atomically(self.folder / "request.json", json.dumps(request).encode(), private=True)

        with writing(self.folder):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
        if not self.status().key:
            self.launch("workflows.protect_job", prepare)

    def work(self, progress: Report) -> str:
        """Run the workflow, and then delete the copies of its files."""
        request = self.request
        given = {kind: self.folder / kind / name for kind, name in request["names"].items()}
        files = {
            "embeddings": given.get("embeddings"),
            "output": self.folder / request["output"],
            "report": self.folder / "report.html",
        }
        found = protect(
            given["table"], **request["arguments"], **request["goal"], **files, force=True, progress=progress
        )
        write_atomically(self.folder / "outcome.json", json.dumps(as_json(found, spelled=True)).encode(), private=True)
        for kind in given:
            shutil.rmtree(self.folder / kind)
        return found.result.key


if __name__ == "__main__":
    job = ProtectJob(Path(sys.argv[1]))
    serve(job, job.work)
