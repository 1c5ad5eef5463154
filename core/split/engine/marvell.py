"""This module holds Marvell (Li et al., ICLR 2022): the noise of a given power that makes two groups' gradients most
alike.
"""

import math
from typing import NamedTuple

import torch
from scipy.optimize import minimize_scalar
from torch import Tensor

SWEEPS = 4  # of coordinate descent; the tests compare the outcome with a general solver's


class Group(NamedTuple):
    share: float
    variance: float  # of one coordinate, in units of the squared gap between the groups' means


class Variances(NamedTuple):
    along: float  # the gap between the means
    across: float


def divergence(groups: tuple[Group, Group], noises: tuple[Variances, Variances], dimensions: int) -> float:
    """Return symmetric KL divergence between the two noisy groups, each taken as Gaussian, with a gap of length 1."""
    (a0, b0), (a1, b1) = (
        (noise.along + group.variance, noise.across + group.variance)
        for group, noise in zip(groups, noises, strict=True)
    )
    return ((dimensions - 1) * (b0 - b1) ** 2 / (b0 * b1) + (a0 + 1) / a1 + (a1 + 1) / a0 - 2) / 2


def solve(groups: tuple[Group, Group], dimensions: int, power: float) -> tuple[Variances, Variances]:
    """Return each group's noise, such that the mean squared length of the noise is `power`."""
    if groups[0].variance > groups[1].variance:
        second, first = solve((groups[1], groups[0]), dimensions, power)
        return first, second
    narrow, wide = groups

    # Two shares say how the power is spent, so every point of the unit square meets the constraints:
    # `round_` on spherical noise for the narrow group, and `lean` of the rest along the gap for that group too.
    def spend(round_: float, lean: float) -> tuple[Variances, Variances]:
        across, rest = power * round_ / (narrow.share * dimensions), power * (1 - round_)
        return Variances(across + rest * lean / narrow.share, across), Variances(rest * (1 - lean) / wide.share, 0.0)

    def best(cost: object) -> float:
        return float(minimize_scalar(cost, bounds=(0, 1), method="bounded").x)

    round_, lean = 0.0, narrow.share
    for _ in range(SWEEPS):
        round_ = best(lambda x, lean=lean: divergence(groups, spend(x, lean), dimensions))
        lean = best(lambda x, round_=round_: divergence(groups, spend(round_, x), dimensions))
    return spend(round_, lean)


def marvell_noise(gradients: Tensor, in_group: Tensor, strength: float, random: torch.Generator) -> Tensor:
    """Return noise for a batch of flat gradients.

    A batch that holds one group only has no gap to hide, and gets none.
    """
    count, dimensions = gradients.shape
    members = gradients[~in_group], gradients[in_group]
    gap = members[1].mean(dim=0) - members[0].mean(dim=0)
    length = float(gap.norm())
    if math.isnan(length) or length == 0:
        return torch.zeros_like(gradients)
    first, second = (
        Group(len(rows) / count, max(float((rows / length).var(dim=0, correction=0).mean()), 1e-12)) for rows in members
    )
    noises = torch.tensor(solve((first, second), dimensions, strength), device=gradients.device)
    along, across = noises[in_group.long()].split(1, dim=1)
    scalar = torch.randn(count, 1, generator=random, device=gradients.device)
    vector = torch.randn(count, dimensions, generator=random, device=gradients.device)
    return (along - across).clamp(min=0).sqrt() * scalar * gap + across.sqrt() * length * vector
