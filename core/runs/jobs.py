"""A job is a task that computes one spec."""

import json
import logging
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from ..base import paths
from ..base.errors import LeaklabError
from ..base.files import remove_partial, write_atomically
from ..base.spec import Spec
from ..results import Origin
from ..studies import make_spec, study_named
from .identity import spec_name
from .tasks import Task

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job(Task):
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

    def start(self, spec: Spec, origin: Origin | None = None) -> None:
        """Start the worker. One that is at work already only learns the data's new name."""
        if not self.launch("runs.worker", lambda: self._ask(spec, origin)) and origin:
            self._ask(spec, origin)

    def _ask(self, spec: Spec, origin: Origin | None) -> None:
        request = {"study": spec.study, "spec": spec.model_dump(mode="json"), "origin": origin and origin.model_dump()}
        remove_partial(self.folder / "spec.json")
        write_atomically(self.folder / "spec.json", json.dumps(request).encode(), private=True)

    def _request(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / "spec.json").read_bytes()))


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
