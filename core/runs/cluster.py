"""This module runs a sweep on a Dask cluster. Each run is one task, and its result goes back to the caller's store."""

import math
import tempfile
import threading
import time
import traceback
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.errors import LeaklabError, cause, require
from ..base.progress import Report
from ..base.spec import Spec
from ..data.own.limits import File
from ..results import Result
from ..results.store import Store
from ..studies import make_spec, open_store
from .identity import Identity
from .keeping import export_result, unpack_result
from .runner import run
from .sweeps import out_of_time

if TYPE_CHECKING:
    from distributed import Client, Future

GPU = "GPU"  # the worker resource
PATIENCE = 10  # seconds for the scheduler to answer
ABSENCE = 30  # seconds for a worker to come back, once the last has left
POLL = 0.2  # seconds
Outcome = bytes | str  # a packed result, or why there is none
_one_run = threading.Lock()  # torch's generators belong to the process, so two runs in one would change each other


def sweep(
    address: str, specs: Sequence[Spec], store: Store, report: Report, budget: float | None = None
) -> Iterator[Result]:
    """Yield the stored results first, and then each other one as it arrives. A failed run does not stop the rest."""
    require("distributed", "cluster")
    if any(spec.is_own for spec in specs):
        raise LeaklabError("Your own data stays on this machine; run that sweep without --scheduler.")
    deadline = time.monotonic() + (math.inf if budget is None else budget)
    wanted: dict[str, Spec] = {}
    for spec in specs:
        key = Identity.of(spec, lambda notice: report(0, notice)).key
        if stored := store.get(key):
            yield stored
        else:
            wanted[key] = spec
    done, failures = len(specs) - len(wanted), []
    try:
        for key, outcome in _outcomes(address, wanted, report, deadline) if wanted else ():
            try:
                result = _unpack(key, outcome)
            except LeaklabError as error:
                failures.append(f"{key} ({error.clause.removesuffix('.')})")
                continue
            store.save(result)
            done += 1
            report(done / len(specs), f"{done} of {len(specs)} runs done")
            yield result
    except TimeoutError:
        raise out_of_time(done, len(specs)) from None
    if failures:
        raise LeaklabError(f"{len(failures)} of {len(specs)} runs failed, first {failures[0]}; the rest are stored.")


def _unpack(key: str, outcome: Outcome) -> Result:
    if isinstance(outcome, str):
        raise LeaklabError(outcome)
    result = unpack_result(File("its result", outcome))
    if result.key != key:
        raise LeaklabError("The worker has other data, another model or another release.")
    return result


def _outcomes(address: str, wanted: dict[str, Spec], report: Report, deadline: float) -> Iterator[tuple[str, Outcome]]:
    with _connect(address) as client:
        while not (workers := _workers(client, address, deadline)):
            report(0, "Waiting for a worker")
            time.sleep(POLL)
        resources = {key: needs(spec, _has_gpu(workers)) for key, spec in wanted.items()}
        report(0, f"Sending {len(wanted)} runs to the cluster")
        pending = {key: _submit(client, spec, resources[key]) for key, spec in wanted.items()}
        while pending:
            key = _next_done(client, address, pending, resources, deadline)
            future = pending.pop(key)
            yield key, _outcome(future, address)
            future.release()


def _next_done(
    client: "Client",
    address: str,
    pending: dict[str, "Future[Outcome]"],
    resources: dict[str, dict[str, int]],
    deadline: float,
) -> str:
    """Wait for a run to end. Dask itself would wait for ever once no worker is left that can take one."""
    served = time.monotonic()
    while not (done := next((key for key, future in pending.items() if future.done()), None)):
        workers = _workers(client, address, deadline)
        if _has_gpu(workers) or (workers and not all(resources[key] for key in pending)):
            served = time.monotonic()
        elif time.monotonic() - served > ABSENCE:
            last = "The last worker with a GPU" if workers else "The last worker"
            raise LeaklabError(f"{last} has left the cluster; start another, and the same command resumes.")
        time.sleep(POLL)
    return done


def _connect(address: str) -> "Client":
    from distributed import Client
    from distributed.comm.addressing import get_address_host_port

    try:
        get_address_host_port(address)  # or the client would log a traceback for a mistyped address
        return Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LeaklabError(f"No Dask scheduler answers at {address}; start one with `dask scheduler`.") from error


def _workers(client: "Client", address: str, deadline: float) -> list[dict[str, Any]]:
    if time.monotonic() > deadline:
        raise TimeoutError
    if client.status != "running":
        raise _lost(address)
    return list(client.scheduler_info(-1)["workers"].values())


def _has_gpu(workers: list[dict[str, Any]]) -> bool:
    return any(GPU in worker["resources"] for worker in workers)


def _lost(address: str) -> LeaklabError:
    return LeaklabError(f"The Dask scheduler at {address} is gone; start it again, and the same command resumes.")


def needs(spec: Spec, has_gpu: bool) -> dict[str, int]:
    """A run waits for a GPU wherever the cluster has one, unless it is set to the CPU or has no use for one."""
    if spec.device == "cuda" and not has_gpu:
        raise LeaklabError(f'No worker offers a GPU; start one with --resources "{GPU}=1", or set device=auto.')
    wanted = spec.device == "cuda" or (spec.device != "cpu" and spec.can_use_gpu)
    return {GPU: 1} if has_gpu and wanted else {}


def _submit(client: "Client", spec: Spec, resources: dict[str, int]) -> "Future[Outcome]":
    def compute(study: str, settings: dict[str, Any]) -> Outcome:
        """This function is nested so that it travels as code.

        By name it would be found only in an install of the caller's kind.
        """
        try:
            module = import_module("leaklab.core.runs.cluster")  # a wheel
        except ModuleNotFoundError:
            module = import_module("core.runs.cluster")  # a checkout
        return module.compute_packed(study, settings)

    return client.submit(compute, spec.study, spec.model_dump(mode="json"), resources=resources, pure=False)


def _outcome(future: "Future[Outcome]", address: str) -> Outcome:
    from distributed import CancelledError, KilledWorker

    try:
        return future.result()
    except KilledWorker:
        return "It ended each worker that took it, as a lack of memory would"
    except (CancelledError, OSError) as error:
        raise _lost(address) from error
    except Exception as error:  # such as that of a worker without Leaklab
        return cause(error)


def compute_packed(study: str, settings: dict[str, Any]) -> Outcome:
    """Run a spec on a worker, which keeps checkpoints and no result.

    An error goes back as text, which any install can read.
    """
    try:
        with _one_run, tempfile.TemporaryDirectory() as folder:
            return export_result(run(make_spec(study, settings), _until_cancelled(), store=open_store([Path(folder)])))
    except LeaklabError as error:
        return str(error)
    except Exception as error:
        traceback.print_exc()
        return f"It ended with {type(error).__name__}, as the worker's output shows"


def _until_cancelled() -> Report:
    """Dask lets a task run on when its caller has left, and then throws the result away. Stopped, it can resume."""
    from distributed import get_worker

    task = get_worker().state.tasks[get_worker().get_current_task()]

    def check(done: float, message: str) -> None:
        if task.state == "cancelled":
            raise LeaklabError("The caller has left.")

    return check
