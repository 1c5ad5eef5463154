"""This module holds devices and random numbers, for the studies. Importing this imports torch."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from .errors import LeaklabError


def choose_device(name: str) -> torch.device:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind, present in available.items() if present)
    if not available[name]:
        raise LeaklabError(f"The setting 'device' asks for {name}, which this machine lacks; use auto or cpu.")
    return torch.device(name)


def describe_device(device: torch.device) -> str:
    return f"cuda ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else device.type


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
