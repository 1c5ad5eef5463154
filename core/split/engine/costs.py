"""This module computes what a training method costs a client: bytes on the wire and its share of the arithmetic."""

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from ...base import stats
from ...data.images import SIZE
from ...results import Row
from ..parts import METHODS
from ..spec import SplitSpec
from .network import build_network

FLOAT, LABEL = 4, 1  # bytes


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
