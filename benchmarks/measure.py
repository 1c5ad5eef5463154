"""This module holds what the benchmarks share: a process for each side, so that its peak memory is its own."""

import multiprocessing
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    import torch

T = TypeVar("T")


@dataclass(frozen=True)
class Timing(Generic[T]):
    seconds: dict[str, float]
    scores: dict[str, T]
    gigabytes: float


def peak_gigabytes(device: "torch.device") -> float:
    import torch  # which a benchmark without it must not count

    return torch.cuda.max_memory_reserved() / 1e9 if device.type == "cuda" else process_gigabytes()


def process_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def in_own_process(function: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
