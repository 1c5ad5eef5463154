"""A network is a list of torch modules. At cut c the client holds `network[:c]` and the server `network[c:]`."""

from collections.abc import Callable
from copy import deepcopy
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import nn

from ...base.errors import LeaklabError
from ...data.images import SIZE
from ...engine.tensors import image_layout, seeded
from ..parts import NETWORKS
from ..spec import SplitSpec

M = TypeVar("M", bound=nn.Module)


class Shape(NamedTuple):
    """This is the shape of one image's activations."""

    channels: int
    height: int
    width: int

    @property
    def scale(self) -> int:
        """Return how many times smaller than the image's side theirs is."""
        return SIZE // self.height


def initialise(build: Callable[[], M], device: torch.device, *labels: object) -> M:
    """Build a module whose initial weights depend on the labels alone, and put it on the device."""
    with seeded(torch.device("cpu"), *labels):
        module = build()
    return module.to(device=device, memory_format=image_layout(device))  # type: ignore[call-overload]


def build_network(spec: SplitSpec, classes: int) -> nn.Sequential:
    return nn.Sequential(*NETWORKS[spec.network].function(spec.width, classes))


@torch.no_grad()
def measure_shapes(network: nn.Sequential) -> dict[int, Shape]:
    """Pass a blank image through a copy of the network, and return the shape at each cut."""
    shapes, x = {}, torch.zeros(1, 3, SIZE, SIZE)
    for cut, stage in enumerate(deepcopy(network[:-1]).cpu().eval(), start=1):
        x = stage(x)
        if x.ndim != 4 or x.shape[2] != x.shape[3] or SIZE % x.shape[2]:
            raise LeaklabError(
                f"At cut {cut} the activations have the shape {tuple(x.shape[1:])}, and a decoder needs channels on a "
                f"square whose side divides {SIZE}; cut the network elsewhere."
            )
        shapes[cut] = Shape(*x.shape[1:])
    return shapes


def has_bfloat16(device: torch.device) -> bool:
    """Tell whether the device computes in bfloat16 itself. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def in_bfloat16(spec: SplitSpec, device: torch.device) -> bool:
    return spec.precision == "mixed" and has_bfloat16(device)


def export_weights(module: nn.Module, prefix: str = "") -> dict[str, np.ndarray]:
    return {prefix + name: tensor.cpu().numpy().copy() for name, tensor in module.state_dict().items()}


def import_weights(module: M, weights: dict[str, np.ndarray], prefix: str = "") -> M:
    module.load_state_dict({name: torch.tensor(weights[prefix + name]) for name in module.state_dict()})
    return module
