"""This module holds logistic regression under FedAvg, for many trials, step sizes and objectives at once.

Shapes: W trials, C clients, m rows a client, d features, K step sizes, V objectives (methods and cases).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

LIMIT = 1e6  # on a weight, so that a method that diverges ends as a collapsed model and not as NaN


@dataclass(frozen=True)
class Clients:
    """This class holds the training rows as each trial partitions them.

    Clients are padded to one size with rows that never count.
    """

    rows: Tensor  # (W, C, m) row numbers, and -1 for padding
    x: Tensor  # (W, C, m, d)
    y: Tensor  # (W, C, 1, m)

    @classmethod
    def partition(cls, x: Tensor, y: Tensor, owners: Sequence[np.ndarray], clients: int) -> Self:
        held = [torch.from_numpy(np.flatnonzero(each == client)) for each in owners for client in range(clients)]
        rows = torch.nn.utils.rnn.pad_sequence(held, True, -1).view(len(owners), clients, -1).to(x.device)
        return cls(rows, x[rows], y[rows][:, :, None])

    def hold(self, masks: np.ndarray) -> Tensor:
        """Rearrange masks (W, V, rows) as the clients hold them, (W, C, V, m)."""
        padded = torch.from_numpy(np.pad(masks, ((0, 0), (0, 0), (0, 1)))).to(self.x.device)
        trials = torch.arange(len(masks), device=self.x.device)[:, None, None]
        return padded[trials, :, self.rows].mT.contiguous()

    def probabilities(self, weights: Tensor) -> Tensor:
        """Return the probabilities (W, C, V, m) under weights (W, V, d)."""
        return (weights[:, None] @ self.x.mT).sigmoid_()


@dataclass(frozen=True)
class Objective:
    """This class is the sum over rows of coefficient x cross-entropy(target, prediction), plus l2 / 2 x the squared
    weights.

    A negative coefficient makes a row's loss rise, and a soft target turns the term into a KL divergence.
    """

    coefficients: Tensor  # (W, C, V, m)
    pull: Tensor  # (W, C, V, d), the sum of coefficient x target x row: all that the gradient needs of the targets
    counts: Tensor  # (W, C, V, 1), the rows by whose number the server weighs a client
    l2: Tensor  # (1, 1, V, 1)

    @classmethod
    def of(cls, clients: Clients, coefficients: Tensor, targets: Tensor, counted: Tensor, l2: float = 0) -> Self:
        counts = counted.sum(dim=-1, keepdim=True).expand(*coefficients.shape[:-1], 1)
        penalty = coefficients.new_full((1, 1, coefficients.shape[2], 1), l2)
        return cls(coefficients, (coefficients * targets) @ clients.x, counts, penalty)

    @classmethod
    def side_by_side(cls, objectives: Sequence[Self]) -> Self:
        return cls(
            *(torch.cat(parts, dim=2) for parts in zip(*(vars(each).values() for each in objectives), strict=True))
        )

    def gradient(self, clients: Clients, weights: Tensor) -> Tensor:
        """Return the gradient (W, V, d) at weights of that shape. Each client sends its own part of the sum."""
        parts = (clients.probabilities(weights) * self.coefficients) @ clients.x - self.pull
        return parts.sum(dim=1) + self.l2[0] * weights


def aggregate(local: Tensor, counts: Tensor) -> Tensor:
    """Do all that the server does: average the clients' weights (W, C, ...), weighted by their numbers of rows."""
    return (counts / counts.sum(dim=1, keepdim=True).clamp(min=1) * local).sum(dim=1)


def fedavg(
    clients: Clients, objective: Objective, start: Tensor, step_sizes: Tensor, rounds: int, local_steps: int
) -> Iterator[Tensor]:
    """Yield the server's weights (W, K, V, d) after each round, from `start` (W, V, d).

    `step_sizes` is (K, V, d), or broadcasts to that. A feature whose step size and start are 0 stays out of the model.
    """
    counts, l2 = objective.counts[:, :, None], objective.l2[:, :, None]
    # Scaled so that the clients' local objectives, averaged by their counts, make up the whole one.
    scale = torch.where(counts > 0, counts.sum(dim=1, keepdim=True) / counts, 0)
    coefficients, pull = objective.coefficients[:, :, None] * scale, objective.pull[:, :, None] * scale
    weights = start[:, None].expand(-1, len(step_sizes), -1, -1)
    slopes = coefficients.new_empty(*counts.shape[:2], len(step_sizes), *coefficients.shape[3:])  # (W, C, K, V, m)
    columns = clients.x.mT.contiguous()  # a CPU multiplies by this copy in two thirds of the time
    for _ in range(rounds):
        local = weights[:, None].expand(-1, counts.shape[1], -1, -1, -1)  # (W, C, K, V, d)
        for _ in range(local_steps):
            torch.matmul(local.flatten(2, 3), columns, out=slopes.flatten(2, 3))
            push = (slopes.sigmoid_().mul_(coefficients).flatten(2, 3) @ clients.x).view(local.shape)
            local = (local - step_sizes * (push - pull + l2 * local)).clamp_(-LIMIT, LIMIT)
        weights = aggregate(local, counts)
        yield weights
