"""This module computes what a split costs a client: bytes on the wire and its share of the arithmetic."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode

from ...base import stats
from ...data.images import SIZE
from ...results import Row
from ..parts import METHODS
from ..spec import SplitSpec
from .network import build_network

FLOAT, LABEL = 4, 1  # bytes


def flops(work: Callable[[], object]) -> int:
    with FlopCounterMode(display=False) as counter:
        work()
    return counter.get_total_flops()


@torch.no_grad()
def link_costs(send: Callable[[], Tensor], answer: Callable[[], object]) -> list[Row]:
    """Return the bytes that one image sends, and the multiplications of sending it as a share of a whole answer's."""
    share = flops(send) / max(flops(answer), 1)
    return [stats.exact("bytes", FLOAT * send().numel(), 1), stats.exact("client_share", share, 1)]


def _weight_bytes(module: nn.Module) -> int:
    return FLOAT * sum(tensor.numel() for tensor in module.state_dict().values() if tensor.is_floating_point())


def cost_rows(spec: SplitSpec, images: int, classes: int, method: str, cut: int) -> list[Row]:
    """Return bytes in both directions over all clients and rounds, and the clients' share of the multiplications."""
    with torch.device("meta"):
        network, image = build_network(spec, classes).eval(), torch.empty(1, 3, SIZE, SIZE)
    with FlopCounterMode(display=False) as counter:
        activations = network[:cut](image)
        on_client = counter.get_total_flops()
        network[cut:](activations)
    exchanges = 2 * spec.clients * spec.rounds  # weights come down and go up once a client and round
    if method == "centralized":  # the raw images go up once
        sent, share = images * (image.numel() + LABEL), 0.0
    elif not METHODS[method].split:
        sent, share = exchanges * _weight_bytes(network), 1.0
    else:
        each_image = 2 * FLOAT * activations.numel() + LABEL
        sent = spec.rounds * images * each_image + exchanges * _weight_bytes(network[:cut])
        share = on_client / counter.get_total_flops()
    return [stats.exact("bytes", sent, images), stats.exact("client_share", share, images)]
