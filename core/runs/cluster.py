"""A sweep on a Dask cluster: one run a task, and each result sent back to the caller's store."""

import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..data.models import cause, require
from ..data.own.limits import File
from ..errors import LeaklabError
from ..specs import Result, Spec, make_spec
from ..work import Report
from .identity import Identity
from .keeping import export_result, unpack_result
from .runner import run
from .store import Store
from .sweeps import out_of_time

GPU = "GPU"  # the worker resource
PATIENCE = 10  # seconds for the scheduler to answer
_one_run = threading.Lock()  # torch's generators belong to the process, so two runs in one would change each other


def compute_packed(study: str, settings: dict[str, Any]) -> bytes:
    """The task. The worker keeps checkpoints while it runs, and no result."""
    with _one_run, tempfile.TemporaryDirectory() as folder:
        return export_result(run(make_spec(study, settings), store=Store([Path(folder)])))


def sweep(
    specs: Sequence[Spec], address: str, store: Store, report: Report, budget: float | None = None
) -> Iterator[Result]:
    """The stored results first, and then each other one as it arrives. A failed run does not stop the rest."""
    require("distributed", "cluster")
    if any(spec.is_own for spec in specs):
        raise LeaklabError("Your own data stays on this machine; run that sweep without --scheduler.")
    wanted: dict[str, Spec] = {}
    for spec in specs:
        key = Identity.of(spec, lambda notice: report(0, notice)).key
        if stored := store.get(key):
            yield stored
        else:
            wanted[key] = spec
    done, failures = len(specs) - len(wanted), []
    report(done / len(specs), f"{done} of {len(specs)} runs done")
    try:
        for key, outcome in _outcomes(wanted, address, report, budget) if wanted else ():
            if isinstance(outcome, bytes) and (result := unpack_result(File(key, outcome))).key == key:
                store.save(result)
                done += 1
                report(done / len(specs), f"{done} of {len(specs)} runs done")
                yield result
            else:
                why = "the worker has other data or another release" if isinstance(outcome, bytes) else cause(outcome)
                failures.append(f"{key}: {why}")
    except TimeoutError:
        raise out_of_time(done, len(specs)) from None
    if failures:
        raise LeaklabError(f"{len(failures)} of {len(specs)} runs failed, first {failures[0]}; the rest are stored.")


def _outcomes(
    wanted: dict[str, Spec], address: str, report: Report, budget: float | None
) -> Iterator[tuple[str, bytes | BaseException]]:
    from distributed import Client, as_completed

    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LeaklabError(f"No Dask scheduler answers at {address}; start one with `dask scheduler`.") from error
    with client:
        if not client.nthreads():
            report(0, "Waiting for a worker")
            client.wait_for_workers(1, budget)
        has_gpu = any(GPU in worker["resources"] for worker in client.scheduler_info(-1)["workers"].values())
        keys = {
            client.submit(
                compute_packed, spec.study, spec.model_dump(mode="json"), resources=needs(spec, has_gpu), pure=False
            ): key
            for key, spec in wanted.items()
        }
        for future in as_completed(list(keys), loop=client.loop, timeout=budget):
            try:
                outcome = future.result()
            except Exception as error:  # the run's own, or Dask's for a lost scheduler or a task that kills workers
                outcome = error
            yield keys.pop(future), outcome
            future.release()


def needs(spec: Spec, has_gpu: bool) -> dict[str, int]:
    """A run waits for a GPU wherever the cluster has one, unless it is set to the CPU."""
    if spec.device == "cuda" and not has_gpu:
        raise LeaklabError(f'No worker offers a GPU; start one with --resources "{GPU}=1", or set device=auto.')
    return {GPU: 1} if has_gpu and spec.device != "cpu" else {}
