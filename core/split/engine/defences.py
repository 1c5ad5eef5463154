"""This module defines what the two sides can do to what crosses the cut. At strength 0 each leaves it as it was."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from ..parts import DEFENCES
from .bottleneck import NOISE
from .network import measure_shapes


@dataclass(frozen=True)
class Defence:
    name: str | None = None
    strength: float = 0

    def _function(self, acts_on: str) -> Callable[..., Any] | None:
        if self.name and self.strength > 0 and DEFENCES[self.name].acts_on == acts_on:
            return DEFENCES[self.name].function
        return None

    @property
    def sigma(self) -> float:
        if self._function("network"):
            return NOISE
        return self.strength if self._function("activations") else 0

    def built_in(self, network: nn.Sequential, cut: int) -> nn.Sequential:
        """Return the network with any layers that the defence adds to the two stages beside the cut."""
        if layers := self._function("network"):
            last, first = layers(measure_shapes(network)[cut], self.strength)
            network[cut - 1], network[cut] = nn.Sequential(network[cut - 1], last), nn.Sequential(first, network[cut])
        return network

    def signal(self, activations: Tensor) -> Tensor:
        """Return the activations as they leave the client, before any noise."""
        return (self._function("activations") or (clip if self._function("network") else unchanged))(activations)

    def send(self, activations: Tensor, random: torch.Generator) -> Tensor:
        """Return what the server receives."""
        signal = self.signal(activations)
        if not self.sigma:
            return signal
        count, channels, height, width = signal.shape
        # Drawn in channels-last order, as the signal lies: torch fills contiguous memory several times faster.
        noise = torch.randn(count, height, width, channels, generator=random, device=signal.device)
        return torch.add(signal, noise.permute(0, 3, 1, 2), alpha=self.sigma)

    def penalty(self, images: Tensor, activations: Tensor) -> Tensor | float:
        """Return what the client adds to the task's loss."""
        penalty = self._function("loss")
        return self.strength * penalty(images, activations) if penalty else 0.0

    def reply(self, gradients: Tensor, in_group: Tensor, random: torch.Generator) -> Tensor:
        """Return what the party with the labels sends back for a batch's cut gradients."""
        if not (draw_noise := self._function("gradients")):
            return gradients
        flat = gradients.flatten(1).float()
        noise = draw_noise(flat, in_group, self.strength, random)
        return torch.empty_like(gradients).copy_((flat + noise).view(gradients.shape))


def unchanged(activations: Tensor) -> Tensor:
    return activations


def clip(activations: Tensor) -> Tensor:
    """Scale each image's activations down to a root mean square of at most 1, which is a length of sqrt(d)."""
    power = activations.float().square().mean(dim=(1, 2, 3), keepdim=True)
    return activations * power.clamp(min=1).rsqrt()


def distance_correlation(first: Tensor, second: Tensor) -> Tensor:
    """Return Székely's distance correlation between two views of one batch: NoPeek's penalty."""
    with torch.autocast(first.device.type, enabled=False):
        a, b = _centred_distances(first), _centred_distances(second)
    variances = (a.square().mean() * b.square().mean()).clamp(min=1e-20)
    return ((a * b).mean() / variances.sqrt()).clamp(min=1e-12).sqrt()


def _centred_distances(batch: Tensor) -> Tensor:
    flat = batch.flatten(1).float()
    flat = flat - flat.mean(dim=0)
    products = flat @ flat.T
    squared = products.diagonal()[:, None] + products.diagonal() - 2 * products
    distances = squared.clamp(min=1e-12).sqrt()  # the floor keeps the root's gradient finite on the diagonal
    return distances - distances.mean(dim=0) - distances.mean(dim=1, keepdim=True) + distances.mean()


def isotropic_noise(gradients: Tensor, _in_group: Tensor, strength: float, random: torch.Generator) -> Tensor:
    deviation = strength * gradients.norm(dim=1).max() / math.sqrt(gradients.shape[1])
    return deviation * torch.randn(gradients.shape, generator=random, device=gradients.device)


def max_norm_noise(gradients: Tensor, _in_group: Tensor, strength: float, random: torch.Generator) -> Tensor:
    """Return noise along each gradient that raises its expected squared length to the batch's largest."""
    lengths = gradients.norm(dim=1, keepdim=True)
    directions = gradients / lengths.clamp(min=torch.finfo(lengths.dtype).tiny)
    deviations = (strength * (lengths.max().square() - lengths.square())).sqrt()
    return directions * deviations * torch.randn(lengths.shape, generator=random, device=lengths.device)
