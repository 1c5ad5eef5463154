"""Devices and random numbers, for the studies. Importing this imports torch."""

import hashlib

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
    """A seed for one use of randomness, so that no piece of a run depends on which pieces ran before it."""
    return int.from_bytes(hashlib.sha256(repr(labels).encode()).digest()[:4])


def generator(*labels: object, device: torch.device | str = "cpu") -> torch.Generator:
    return torch.Generator(device).manual_seed(derive_seed(*labels))
