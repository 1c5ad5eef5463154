"""This module holds FedAvg, for many trials, step sizes and objectives at once.

Shapes: W trials, C clients, m rows a client, d features, p weights, K step sizes, V objectives (methods and cases).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
import torch
from torch import Tensor

from .networks import Network

LIMIT = 1e6  # on a weight, so that a method that diverges ends as a collapsed model and not as NaN
CELLS = {"cpu": 2**19, "mps": 2**25, "cuda": 2**28}  # activations held at once. A CPU is fastest within its cache.
FEWEST_ROWS = 256  # of a block, since a shorter matrix product is slow
WIDE = 16  # From this many activations a row, a CPU is faster with a transposed copy of the rows.


@dataclass(frozen=True)
class Clients:
    """This class holds the training rows as each trial partitions them, and the network that they train.

    Clients are padded to one size with rows that never count.
    """

    network: Network
    rows: Tensor  # (W, C, m) row numbers, and -1 for padding
    x: Tensor  # (W, C, m, d)
    y: Tensor  # (W, C, 1, m)

    @classmethod
    def partition(cls, network: Network, x: Tensor, y: Tensor, owners: Sequence[np.ndarray], clients: int) -> Self:
        held = [torch.from_numpy(np.flatnonzero(each == client)) for each in owners for client in range(clients)]
        rows = torch.nn.utils.rnn.pad_sequence(held, True, -1).view(len(owners), clients, -1).to(x.device)
        return cls(network, rows, x[rows], y[rows][:, :, None])

    def hold(self, masks: np.ndarray) -> Tensor:
        """Rearrange masks (W, V, rows) as the clients hold them, (W, C, V, m)."""
        padded = torch.from_numpy(np.pad(masks, ((0, 0), (0, 0), (0, 1)))).to(self.x.device)
        trials = torch.arange(len(masks), device=self.x.device)[:, None, None]
        return padded[trials, :, self.rows].mT.contiguous()

    def probabilities(self, weights: Tensor) -> Tensor:
        """Return the probabilities (W, C, V, m) under weights (W, V, p)."""
        return self.network.logits(weights[:, None], self.x.mT).sigmoid_()


@dataclass(frozen=True)
class Objective:
    """This class is the sum over rows of coefficient x cross-entropy(target, prediction), plus l2 / 2 x the squared
    weights.

    A negative coefficient makes a row's loss rise, and a soft target turns the term into a KL divergence.
    """

    coefficients: Tensor  # (W, C, V, m)
    targets: Tensor  # (W, C, V, m)
    counts: Tensor  # (W, C, V, 1), the rows by whose number the server weighs a client
    l2: Tensor  # (1, 1, V, 1)

    @classmethod
    def of(cls, coefficients: Tensor, targets: Tensor, counted: Tensor, l2: float = 0) -> Self:
        counts = counted.sum(dim=-1, keepdim=True).expand(*coefficients.shape[:-1], 1)
        penalty = coefficients.new_full((1, 1, coefficients.shape[2], 1), l2)
        return cls(coefficients, targets.expand_as(coefficients), counts, penalty)

    @classmethod
    def side_by_side(cls, objectives: Sequence[Self]) -> Self:
        return cls(
            *(torch.cat(parts, dim=2) for parts in zip(*(vars(each).values() for each in objectives), strict=True))
        )

    @property
    def shares(self) -> Tensor:
        """Return each client's share (W, C, V, 1) of the rows that count."""
        return self.counts / self.counts.sum(dim=1, keepdim=True).clamp(min=1)


@dataclass(frozen=True)
class Block:
    """This class holds some rows of B clients, with their terms of the clients' own objectives."""

    x: Tensor  # (B, m, d)
    columns: Tensor  # (B, d, m)
    coefficients: Tensor  # (B, 1, V, m)
    pull: Tensor  # (B, 1, V, m), coefficient x target
    models: Tensor | slice  # These of the objectives have a term in any of the rows, and the others are left out.

    @classmethod
    def cut(cls, x: Tensor, coefficients: Tensor, pull: Tensor, rows: int, width: int) -> Iterator[Self]:
        """Cut the clients' rows into blocks. `width` is the number of activations that each row gives.

        Where a wide network takes several blocks, rows that count in the same objectives go together.
        """
        sparing = x.shape[1] > rows and width >= WIDE * coefficients.shape[1]
        if sparing:
            counted = (coefficients != 0).any(dim=0).cpu().numpy()
            order = torch.from_numpy(np.lexsort(counted)).to(x.device)
            x, coefficients, pull = x[:, order], coefficients[..., order], pull[..., order]
        for part, *terms in zip(x.split(rows, 1), coefficients.split(rows, 2), pull.split(rows, 2), strict=True):
            models = (terms[0] != 0).any(dim=2).any(dim=0).nonzero()[:, 0] if sparing else slice(None)
            own, pulled = (each[:, None, models].contiguous() for each in terms)
            if own.numel():
                yield cls(part, part.mT.contiguous() if width >= WIDE else part.mT, own, pulled, models)

    def add_gradient(self, network: Network, weights: Tensor, total: Tensor) -> None:
        """Add these rows' part of the gradient at weights (B, K, V, p) to the total."""
        some = weights[:, :, self.models]
        gradient = network.gradient(some.flatten(1, 2), self.x, self.columns, self._slopes).view(some.shape)
        if isinstance(self.models, slice):
            total += gradient
        else:
            total.index_add_(2, self.models, gradient)

    def _slopes(self, logits: Tensor) -> Tensor:
        """Return the derivatives by the logits (B, K x V, m), in their place."""
        logits.view(len(logits), -1, *self.pull.shape[2:]).sigmoid_().mul_(self.coefficients).sub_(self.pull)
        return logits


class Steps(Protocol):
    """This is what the clients do in one phase of a round."""

    network: Network
    shares: Tensor  # (W, C, V, 1)
    step_sizes: Tensor  # (K, V, p), or what broadcasts to that

    def take(self, local: Tensor, scale: float) -> None:
        """Move the clients' weights (W, C, K, V, p) in place, with the step sizes times `scale`."""


class LocalSteps:
    """This class takes every client's full-batch steps on one objective.

    A weight whose step size and start are 0 stays out of the model.
    """

    def __init__(self, clients: Clients, objective: Objective, step_sizes: Tensor, steps: int) -> None:
        self.network, self.steps, self.shares = clients.network, steps, objective.shares
        self.step_sizes, self.penalty = step_sizes, step_sizes * objective.l2[0]
        # Scaled so that the clients' own objectives, averaged by their shares, make up the whole one.
        coefficients = objective.coefficients * torch.where(self.shares > 0, 1 / self.shares, 0)
        x, *terms = (each.flatten(0, 1) for each in (clients.x, coefficients, coefficients * objective.targets))
        width = len(step_sizes) * coefficients.shape[2] * self.network.width
        fit = CELLS[x.device.type] // max(width, x.shape[2])
        rows = min(max(fit, FEWEST_ROWS), x.shape[1])
        self.together = max(1, fit // rows)  # clients that step at once
        groups = zip(*(each.split(self.together) for each in (x, *terms)), strict=True)
        self.blocks = [list(Block.cut(some, own, pull, rows, width)) for some, own, pull in groups]

    def take(self, local: Tensor, scale: float) -> None:
        decay = 1 - scale * self.penalty
        for weights, blocks in zip(local.flatten(0, 1).split(self.together), self.blocks, strict=True):
            gradient = torch.empty_like(weights)
            for _ in range(self.steps):
                gradient.zero_()
                for block in blocks:
                    block.add_gradient(self.network, weights, gradient)
                weights.mul_(decay).addcmul_(self.step_sizes, gradient, value=-scale).clamp_(-LIMIT, LIMIT)


@dataclass(frozen=True)
class Round:
    weights: Tensor  # (W, K, V, p), the server's after the round
    updates: Tensor  # (W, C, K, V, p), what the clients sent


def fedavg(
    phases: Sequence[Steps],
    start: Tensor,
    scales: Sequence[float],
    momentum: float = 0,
    lengths: Tensor | None = None,
) -> Iterator[Round]:
    """Yield a round for each scale of the step sizes, from `start` (W, V, p). A client takes the phases in turn.

    `momentum` is the server's. With `lengths` (rounds, W, C, layers), each layer's update is scaled to its length.
    """
    shares, layers = phases[-1].shares[:, :, None], phases[0].network.layers.to(start.device)
    weights = start[:, None].expand(-1, len(phases[0].step_sizes), -1, -1)
    velocity = torch.zeros_like(weights)
    for index, scale in enumerate(scales):
        updates = weights[:, None].repeat(1, shares.shape[1], 1, 1, 1)
        for phase in phases:
            phase.take(updates, scale)
        updates -= weights[:, None]
        if lengths is not None:
            found = layer_lengths(updates, layers)
            updates *= torch.where(found > 0, lengths[index, :, :, None, None] / found, 0) @ layers
        velocity = momentum * velocity + (shares * updates).sum(dim=1)
        weights = weights + velocity
        yield Round(weights, updates)


def layer_lengths(updates: Tensor, layers: Tensor) -> Tensor:
    """Return the length (..., layers) of each layer's part of updates (..., p)."""
    return (updates.square() @ layers.T).sqrt()
