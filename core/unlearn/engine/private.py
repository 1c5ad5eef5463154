"""This module trains by DP-SGD (Abadi and others, 2016), with steps that are full-batch like all of ours.

A person is with one client, and each of its steps is one Gaussian mechanism. Without sampling, those compose exactly
into one Gaussian mechanism, so the epsilon is exact. It holds against the server too. It takes as public how many rows
each client and each class has, and the columns' scales. Shapes are as in `federation`.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from scipy.optimize import brentq
from torch import Tensor

from ...base.privacy import gaussian_epsilon
from ...engine.tensors import generator
from .federation import Clients, Objective, fedavg
from .objectives import training
from .requests import Request, Trial


def epsilon_of(noise_multiplier: float, steps: int) -> float:
    """Return the epsilon of adding or removing one person, over that many steps."""
    return gaussian_epsilon(math.sqrt(steps), noise_multiplier)


def noise_multiplier(epsilon: float, steps: int) -> float:
    """Return the least noise, in units of the clipping bound, with which that many steps have this epsilon."""
    return float(brentq(lambda noise: epsilon_of(noise, steps) - epsilon, 1e-2, 1e5))


def train_privately(
    request: Request, clients: Clients, trials: Sequence[Trial], start: Tensor, epsilons: Sequence[float]
) -> Tensor:
    """Train from `start` (W, 1, p), and return the weights (W, V, p) for each epsilon."""
    spec, people = request.spec, request.data.train.people
    objective = training(clients, clients.hold(np.stack([trial.present[None] for trial in trials])), spec.l2)
    bounds = clients.hold(np.tile(spec.clip / np.bincount(people)[people], (len(trials), 1, 1)).astype(np.float32))
    noise = [spec.clip * noise_multiplier(each, spec.private_rounds * spec.local_steps) for each in epsilons]
    generators = [generator(trial.seed, "privacy", device=start.device) for trial in trials]
    steps = PrivateSteps(clients, objective, bounds, start.new_tensor(noise), spec.local_steps, generators)
    scales = [spec.learning_rate] * spec.private_rounds
    *_, last = fedavg([steps], start.expand(-1, len(noise), -1), scales, spec.server_momentum)
    return last.weights[:, 0]


class PrivateSteps:
    """This class takes every client's steps with each row's gradient clipped, and with noise on their sum.

    `bounds` (W, C, 1, m) share the clipping bound among a person's rows, and `deviations` (V,) are those of the noise.
    Clipping would undo the classes' weights, so the rows of the larger class get a lower bound, in the same ratio.
    Each trial has a generator, and its V models get the same draws.
    """

    def __init__(
        self,
        clients: Clients,
        objective: Objective,
        bounds: Tensor,
        deviations: Tensor,
        steps: int,
        generators: Sequence[torch.Generator],
    ) -> None:
        self.network, self.shares, self.steps, self.generators = clients.network, objective.shares, steps, generators
        self.step_sizes, self.deviations, self.l2 = torch.ones(1, 1, 1), deviations[:, None], objective.l2[0]
        balance = objective.coefficients * objective.counts.sum(dim=1, keepdim=True)
        bounds = bounds * balance / balance.amax(dim=(1, 3), keepdim=True)
        held = clients.x, objective.targets, balance, bounds, objective.counts.clamp(min=1)
        self.x, self.y, self.balance, self.bounds, self.counts = (each.flatten(0, 1) for each in held)

    def take(self, local: Tensor, scale: float) -> None:
        """Move the clients' weights (W, C, 1, V, p) in place, with the step size `scale`."""
        weights, shape = local.flatten(0, 1)[:, 0], (local.shape[1], 1, local.shape[-1])
        for _ in range(self.steps):
            noise = torch.cat([torch.randn(shape, generator=each, device=local.device) for each in self.generators])
            total = self._clipped_sum(weights) + self.deviations * noise
            weights.mul_(1 - scale * self.l2).sub_(scale * total / self.counts)

    def _clipped_sum(self, weights: Tensor) -> Tensor:
        """A row's gradient is its slope times the gradient of its logit, so clipping the slope clips the gradient."""
        lengths = self.network.row_lengths(weights, self.x.mT)
        most = torch.where(lengths > 0, self.bounds / lengths, 0)

        def slopes(logits: Tensor) -> Tensor:
            return (self.balance * (logits.sigmoid() - self.y)).clamp(-most, most)

        return self.network.gradient(weights, self.x, self.x.mT, slopes)
