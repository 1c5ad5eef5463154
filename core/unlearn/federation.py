"""Logistic regression under FedAvg, for many seeds and objectives at once.

Shapes: S seeds, C clients, m rows a client, d features, V variants (methods and rates) trained side by side.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from ..tensors import generator


@dataclass(frozen=True)
class Clients:
    """The training rows, dealt at random for each seed. Clients are padded to one size with rows that never count."""

    rows: Tensor  # (S, C, m) row numbers
    present: Tensor  # (S, C, m, 1), false for padding
    x: Tensor  # (S, C, m, d)
    y: Tensor  # (S, C, m, 1)

    @classmethod
    def deal(cls, x: Tensor, y: Tensor, clients: int, seeds: Sequence[int]) -> Self:
        size = -(-len(y) // clients)
        orders = torch.stack([torch.randperm(len(y), generator=generator(seed, "clients")) for seed in seeds])
        padded = torch.nn.functional.pad(orders, (0, size * clients - len(y)), value=-1)
        rows = padded.view(len(seeds), size, clients).mT.contiguous().to(x.device)
        return cls(rows, (rows >= 0)[..., None], x[rows], y[rows][..., None])


@dataclass(frozen=True)
class Objective:
    """The sum over rows of coefficient x cross-entropy(target, prediction), plus l2 / 2 x the squared weights.

    A negative coefficient makes a row's loss rise, and a soft target turns the term into a KL divergence.
    """

    coefficients: Tensor  # (S, C, m, V)
    targets: Tensor  # broadcastable to the same
    counted: Tensor  # the same: the rows by whose number the server weighs a client
    l2: float = 0


def fedavg(
    clients: Clients, objective: Objective, start: Tensor, *, rounds: int, local_steps: int, step_size: float
) -> Iterator[Tensor]:
    """The server's weights (S, d, V) after each round. The server sees clients' weights and counts, never rows."""
    counts = objective.counted.sum(dim=2, keepdim=True)
    shares = counts / counts.sum(dim=1, keepdim=True)  # (S, C, 1, V)
    # Scaled so that the clients' local objectives, averaged by their shares, make up the whole one.
    local_coefficients = objective.coefficients * torch.where(shares > 0, 1 / shares, 0)
    weights = start
    for _ in range(rounds):
        local = weights[:, None].expand(-1, clients.x.shape[1], -1, -1)  # (S, C, d, V)
        for _ in range(local_steps):
            slopes = (clients.x @ local).sigmoid_().sub_(objective.targets).mul_(local_coefficients)
            local = local - step_size * (clients.x.mT @ slopes + objective.l2 * local)
        weights = (shares * local).sum(dim=1)
        yield weights
