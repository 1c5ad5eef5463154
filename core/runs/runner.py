"""Spec to result: the one path that the command line, sweeps, jobs and Python all take."""

import shutil
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path

from filelock import FileLock, Timeout

from .. import paths
from ..errors import OUT_OF_MEMORY, LeaklabError
from ..specs import Provenance, Result, Spec
from ..work import Checkpoints, Progress, Report
from .identity import Identity, code_version
from .store import Store

# Imported only to compute, so that reading a result imports no torch.
STUDIES = {
    "cliff": "..cliff.study",
    "cut": "..split.cut_study",
    "noise": "..split.noise_study",
    "unlearn": "..unlearn.study",
}


def run(spec: Spec, progress: Report | None = None, *, store: Store | None = None, again: bool = False) -> Result:
    """The spec's result: the stored one or, if there is none or `again` is set, one computed and stored now.

    `progress` is called with the share done and a message. It may raise to stop the run, which then resumes from its
    checkpoints the next time.
    """
    store, whole = store or Store(), Progress(progress) if progress else Progress()
    whole.named("Reading the data")
    identity = Identity.of(spec, whole.named)
    if not again and (stored := store.get(identity.key)):
        return stored
    folder = paths.home() / "checkpoints" / identity.key
    with _lock(folder, whole):
        if not again and (stored := store.get(identity.key)):
            return stored
        result = _compute(spec, identity, Checkpoints(folder), whole)
        store.save(result)
        shutil.rmtree(folder, ignore_errors=True)
    return result


def _lock(folder: Path, progress: Progress) -> AbstractContextManager[object]:
    """Wait for the run's lock, which another process may hold for hours."""
    lock = FileLock(folder.with_suffix(".lock"))
    while True:
        try:
            return lock.acquire(timeout=1)
        except Timeout:
            progress.named("Waiting for another process that is computing the same result")


def _compute(spec: Spec, identity: Identity, checkpoints: Checkpoints, progress: Progress) -> Result:
    progress = progress.named("Loading the engine")
    import torch

    from ..tensors import choose_device, describe_device

    device, version = choose_device(spec.device), code_version()
    try:
        findings = import_module(STUDIES[spec.study], __package__).compute(spec, device, checkpoints, progress)
    except torch.OutOfMemoryError as error:
        raise LeaklabError(OUT_OF_MEMORY) from error
    provenance = Provenance(
        revision=spec.revision,
        code_version=version,
        data_hash=identity.data_hash,
        model_hash=identity.model_hash,
        seed=spec.seed,
        device=describe_device(device),
        threads=torch.get_num_threads(),
        seconds=round(checkpoints.seconds, 1),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
    )
    return Result(**vars(findings), key=identity.key, spec=spec, provenance=provenance)
