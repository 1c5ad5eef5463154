"""This is the one path from a spec to its result, which the command line, sweeps, jobs and Python all take."""

import shutil
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from ..base import paths
from ..base.errors import OUT_OF_MEMORY, LeaklabError
from ..base.files import remove_partial, writing
from ..base.progress import Progress, Report
from ..base.spec import Spec
from ..results import Origin, Provenance, Result
from ..results.checkpoints import Checkpoints
from ..results.store import Store
from ..studies import STUDIES, open_store
from .functions import Returns
from .identity import Identity, code_version, engine_fingerprint

if TYPE_CHECKING:
    from ..data.own.uploads import OwnData


def run(
    spec: Spec,
    progress: Report | None = None,
    *,
    store: Store | None = None,
    again: bool = False,
    own: "OwnData | None" = None,
    methods: Mapping[str, Callable[..., Any]] | None = None,
) -> Result:
    """Return the spec's result: the stored one or, if there is none or `again` is set, one computed and stored now.

    `progress` is called with the share done and a message. It may raise to stop the run, which then resumes from its
    checkpoints the next time. `own` is a user's data that is in memory; otherwise its uploaded copy is read. If
    it holds a function of theirs, the result is always computed. So it is with `methods`, which are a user's own
    functions by name, and run beside the spec's methods.
    """
    if methods:
        returns = Returns()
        return run_anew(spec, returns, progress, store=store, own=own, methods=_watched(spec, methods, returns))
    if own and own.has_function:
        returns = Returns()
        return run_anew(spec, returns, progress, store=store, own=own.wrapped(returns.watch))
    store, whole = store or open_store(), Progress.to(progress)
    origin = own.origin if own else None
    whole.named("Reading the data")
    identity = Identity.of(spec, whole.named)
    if not again and (stored := store.get(identity.key)):
        return with_origin(stored, origin, store)
    folder = checkpoint_folder(identity.key)
    with _lock(folder, whole):
        if not again and (stored := store.get(identity.key)):
            return with_origin(stored, origin, store)
        result = _compute(spec, own, lambda: identity, Checkpoints(folder), whole)
        remove_partial(store.path(identity.key))
        store.save(result)
        shutil.rmtree(folder, ignore_errors=True)
    return result


def run_anew(
    spec: Spec,
    returns: Returns,
    progress: Report | None = None,
    *,
    store: Store | None = None,
    own: "OwnData | None" = None,
    **more: Any,
) -> Result:
    """Compute a run that calls a user's functions, and store it under what `returns` saw them return.

    The study's `compute` gets any further keywords.
    """
    whole = Progress.to(progress).named("Reading the data")
    identity = Identity.of(spec, whole.named)
    result = _compute(spec, own, lambda: identity.after(spec, returns.digest), Checkpoints(), whole, **more)
    (store or open_store()).save(result)
    return result


def compute(spec: Spec, own: "OwnData", progress: Progress | None = None) -> Result:
    """Compute a result on a user's data, and keep nothing of it."""
    return _compute(spec, own, lambda: Identity.of(spec), Checkpoints(), progress or Progress())


def _watched(spec: Spec, methods: Mapping[str, Callable[..., Any]], returns: Returns) -> dict[str, Callable[..., Any]]:
    if not (check := STUDIES[spec.study].check_methods):
        raise LeaklabError(f"The study {spec.study} takes no methods of your own.")
    if not isinstance(methods, Mapping):
        raise LeaklabError("'methods' must map names to functions; to choose among ours, give the spec's 'methods'.")
    check(spec, methods)
    returns.add(list(methods))
    return {name: returns.watch(function) for name, function in methods.items()}


def with_origin(result: Result, origin: Origin | None, store: Store) -> Result:
    """The same data may come again under another name or spelling. Its result then keeps no trace of the earlier."""
    if origin and result.provenance.origin != origin:
        store.save(result := named_as(result, origin))
    return result


def named_as(result: Result, origin: Origin) -> Result:
    return replace(result, provenance=result.provenance.model_copy(update={"origin": origin}))


def checkpoint_folder(key: str) -> Path:
    return paths.home() / "checkpoints" / key


def _lock(folder: Path, progress: Progress) -> AbstractContextManager[object]:
    """Wait for the run's lock, which another process may hold for hours."""
    lock = FileLock(folder.with_suffix(".lock"))
    while True:
        with writing(folder), suppress(Timeout):
            return lock.acquire(timeout=1)
        progress.named("Waiting for another process that is computing the same result")


def _compute(
    spec: Spec,
    own: "OwnData | None",
    identify: Callable[[], Identity],
    checkpoints: Checkpoints,
    progress: Progress,
    **more: Any,
) -> Result:
    study = STUDIES[spec.study]
    if spec.is_own:
        from ..data.own.uploads import load_upload

        own = own or load_upload(spec.dataset)
        if own.kind not in study.audits:
            raise LeaklabError(f"The data {spec.dataset} does not suit the study {spec.study}; audit its file anew.")
    data = own.content if own else study.inputs.load(spec)
    progress = progress.named("Loading the engine")
    import torch

    from ..engine.tensors import choose_device, cuda_settings, describe_device

    device, version = choose_device(spec.device), code_version()
    checkpoints.insist(code=engine_fingerprint(), torch=str(torch.__version__), device=device.type)
    try:
        with cuda_settings():
            findings = study.variant(spec).compute(spec, data, device, checkpoints, progress, **more)
    except RuntimeError as error:
        if not isinstance(error, torch.OutOfMemoryError) and "out of memory" not in str(error):  # as MPS says it
            raise
        raise LeaklabError(OUT_OF_MEMORY) from error
    identity = identify()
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
        origin=own.origin if own else None,
    )
    result = Result(**vars(findings), key=identity.key, spec=spec, provenance=provenance)
    study.variant(spec).schema.check(result)
    return result
