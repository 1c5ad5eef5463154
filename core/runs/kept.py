"""This module knows which uploads are kept and what for. An upload goes with the last job or result that is of it."""

import logging
from dataclasses import dataclass
from pathlib import Path

from ..base import paths
from ..base.errors import LeaklabError
from ..base.files import remove_partial, writing
from ..base.spec import OWN
from ..studies import open_store
from ..views.words import counted, listed
from . import jobs

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Upload:
    dataset: str
    jobs: int  # These have not finished, and cannot without it.
    results: int

    @property
    def path(self) -> Path:
        from ..data.own.uploads import upload_path  # which imports pandas

        return upload_path(self.dataset)

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    @property
    def kept_for(self) -> str:
        """Name what it is kept for, if anything."""
        counts = {"unfinished job": self.jobs, "result": self.results}
        return listed([counted(count, noun) for noun, count in counts.items() if count])

    def delete(self) -> None:
        """Results open without their data, so only a job stands in the way."""
        if _upload(self.dataset).jobs:
            raise LeaklabError("A job that has not finished needs this upload; delete that job first.")
        with writing(self.path):
            self.path.unlink(missing_ok=True)
        remove_partial(self.path)


def uploads() -> list[Upload]:
    return [_upload(path.stem) for path in sorted((paths.home() / "uploads").glob(f"{OWN}*.zip"))]


def release(dataset: str) -> None:
    """Delete an upload, unless a job or a result is still of it."""
    upload = _upload(dataset)
    if not upload.kept_for:
        upload.delete()
    elif upload.path.exists():
        log.warning("The uploaded data is kept in %s, for %s.", upload.path, upload.kept_for)


def _upload(dataset: str) -> Upload:
    unfinished = [job for job in jobs.list_jobs() if job.spec.dataset == dataset and not job.status().key]
    return Upload(dataset, len(unfinished), len(open_store().find(where={"dataset": dataset})))
