"""This module holds devices and random numbers, for the studies. Importing this imports torch."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from ..base.errors import LeaklabError, unknown


def choose_device(name: str) -> torch.device:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind, present in available.items() if present)
    if name not in available:
        raise unknown("device", name, ["auto", *available])
    if not available[name]:
        raise LeaklabError(f"The setting 'device' asks for {name}, which this machine lacks; use auto or cpu.")
    return torch.device(name)


def describe_device(device: torch.device) -> str:
    return f"cuda ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else device.type


def cuda_settings() -> AbstractContextManager[None]:
    """Let cuDNN choose its fastest convolutions, but never in TF32, which would round float32 to ten bits."""
    return torch.backends.cudnn.flags(enabled=True, benchmark=True, allow_tf32=False)


def image_layout(device: torch.device) -> torch.memory_format:
    """Channels-last is the faster, but on MPS its batch normalisation fails (pytorch issues 175189 and 181411)."""
    return torch.contiguous_format if device.type == "mps" else torch.channels_last


def derive_seed(*labels: object) -> int:
    """Return a seed for one use of randomness, so that no piece of a run depends on which pieces ran before it."""
    return int.from_bytes(hashlib.sha256(repr(labels).encode()).digest()[:4])


def generator(*labels: object, device: torch.device | str = "cpu") -> torch.Generator:
    return torch.Generator(device).manual_seed(derive_seed(*labels))


@contextmanager
def seeded(device: torch.device, *labels: object) -> Iterator[None]:
    """Seed torch's own generators, from which its layers draw, and restore them afterwards."""
    with torch.random.fork_rng([] if device.type == "cpu" else [0], device_type=device.type):
        if device.type == "cpu":  # `manual_seed` would also seed a GPU whose state is not restored.
            torch.default_generator.manual_seed(derive_seed(*labels))
        else:
            torch.manual_seed(derive_seed(*labels))
        yield


class CpuDraws(TorchFunctionMode):
    """Inside this mode, a device gets the random numbers that the CPU would, so that two runs can be compared."""

    SHAPED = (torch.rand, torch.randn, torch.randint, torch.randperm)

    def __init__(self) -> None:
        super().__init__()
        self.twins: dict[torch.Generator, torch.Generator] = {}

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func is torch.Tensor.register_hook:
            return func(args[0], partial(self._in_backward, args[1]))  # type: ignore[no-untyped-call]
        if func is torch.randn_like:
            return func(args[0].cpu(), **kwargs).to(args[0].device)
        if func not in self.SHAPED or not (device := kwargs.get("device")):
            return func(*args, **kwargs)
        if (given := kwargs.get("generator")) and given.device.type != "cpu":
            given = self.twins.setdefault(given, torch.Generator().manual_seed(given.initial_seed()))
        return func(*args, **kwargs | {"device": "cpu", "generator": given}).to(device)

    def _in_backward(self, hook: Callable[[torch.Tensor], Any], gradient: torch.Tensor) -> Any:
        """Torch leaves the mode for the backward pass, in which a defence draws its noise."""
        with self:
            return hook(gradient)
