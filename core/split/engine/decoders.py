"""This module holds networks from activations back to pixels.

Ours are convolutional throughout, so they take any image size.
"""

from collections.abc import Iterable
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import pixel_shuffle, pixel_unshuffle, unfold

WATCHED = (0, 0.01, 0.03, 0.1, 0.3)  # A decoder's pictures are kept when these shares of its steps are done.


def watched_steps(steps: int) -> set[int]:
    return {round(share * steps) for share in WATCHED}


class Decoder(nn.Module):
    """A decoder maps activations to images. It is first solved, and then its parameters, if it has any, are trained."""

    learning_rate = 1e-3
    schedule = "constant"
    watched: Literal["solving", "training"] | None = None  # It learns most in this phase, whose stages are shown.

    def solve(self, activations: Tensor, images: Tensor) -> None:
        """Fit whatever needs no gradient descent to a sample of the attacker's images."""

    def loss(self, reconstructions: Tensor, images: Tensor) -> Tensor:
        return (reconstructions - images).square().mean()


def _width(channels: int, scale: int) -> int:
    """Return the network's width, taking its channels to double wherever its side halves."""
    return max(channels // scale, 8)


class PublishedDecoder(nn.Sequential, Decoder):
    """This is the authors' decoder. Its 128 channels belong to a network of width 64, and scale with the width."""

    watched = "training"

    def __init__(self, channels: int, scale: int) -> None:
        hidden = 2 * _width(channels, scale)
        layers = _layer(channels, hidden)
        for _ in range(scale.bit_length() - 1):
            layers += [nn.Upsample(scale_factor=2), *_layer(hidden, max(hidden // 2, 4))]
            hidden = max(hidden // 2, 4)
        super().__init__(*layers, *_layer(hidden, hidden), nn.Conv2d(hidden, 3, 3, padding=1), nn.Sigmoid())


def _layer(before: int, after: int) -> list[nn.Module]:
    return [nn.Conv2d(before, after, 3, padding=1), nn.BatchNorm2d(after), nn.ReLU(True)]


class Residual(nn.Sequential):
    """The output of these layers is added to their input."""

    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)  # type: ignore[no-untyped-call]


def _block(channels: int) -> Residual:
    first, second = (nn.Conv2d(channels, channels, 3, padding=1) for _ in range(2))
    return Residual(first, nn.SiLU(), second)


class StrongDecoder(Decoder):
    """This class is a linear filter, solved exactly, plus a residual network that learns what the filter missed."""

    RIDGE = 1e-5
    schedule = "one_cycle"
    watched = "solving"
    centre: Tensor
    gain: Tensor
    filter: Tensor
    bias: Tensor
    miss: Tensor

    def __init__(self, channels: int, scale: int) -> None:
        super().__init__()
        self.scale, width, outputs = scale, _width(channels, scale), 3 * scale**2
        hidden = min(2 * width, 64) * self.scale
        self.kernel = 5 if self.scale == 1 else 3
        self.learning_rate = min(1e-2, 0.32 / hidden)
        self.register_buffer("centre", torch.zeros(channels, 1, 1))
        self.register_buffer("gain", torch.ones(channels, 1, 1))
        self.register_buffer("filter", torch.zeros(outputs, channels, self.kernel, self.kernel))
        self.register_buffer("bias", torch.full([outputs], 0.5))
        self.register_buffer("miss", torch.ones(()))  # the filter's root mean square error
        last = nn.Conv2d(hidden, outputs, 3, padding=1)
        for parameter in last.parameters():
            nn.init.zeros_(parameter)
        blocks = [_block(hidden) for _ in range(1 + width // 32)]
        self.refine = nn.Sequential(nn.Conv2d(channels + outputs, hidden, 3, padding=1), nn.SiLU(), *blocks, last)

    @torch.no_grad()
    def solve(self, activations: Tensor, images: Tensor) -> None:
        """Fit the filter by ridge regression. A channel that never varies is given no weight."""
        deviation = activations.std(dim=(0, 2, 3))
        self.centre.copy_(activations.mean(dim=(0, 2, 3))[:, None, None])
        self.gain.copy_(torch.where(deviation > 1e-6, 1 / deviation, 0)[:, None, None])
        targets = pixel_unshuffle(images, self.scale)
        gram, cross = self._moments(zip(activations.split(25), targets.split(25), strict=True))
        weights = torch.linalg.solve(gram + self.RIDGE * gram[-1, -1] * torch.eye(len(gram)), cross)
        self.filter.copy_(weights[:-1].T.reshape(self.filter.shape))
        self.bias.copy_(weights[-1])
        self.miss.copy_((self._linear(self._standard(activations)) - targets).square().mean().sqrt())

    def _moments(self, batches: Iterable[tuple[Tensor, Tensor]]) -> tuple[Tensor, Tensor]:
        """Return X'X and X'Y, where a row of X is one patch of activations and a 1, summed in float64 on the CPU."""
        gram, cross = torch.zeros((), dtype=torch.float64), torch.zeros((), dtype=torch.float64)
        for activations, targets in batches:
            patches = unfold(self._standard(activations), self.kernel, padding=self.kernel // 2)
            x = nn.functional.pad(patches, (0, 0, 0, 1), value=1)  # (images, patch, places), which needs no reordering
            gram = gram + torch.addbmm(x.new_zeros(()), x, x.mT).cpu().double()
            cross = cross + torch.addbmm(x.new_zeros(()), x, targets.flatten(2).mT).cpu().double()
        return gram, cross

    def _standard(self, activations: Tensor) -> Tensor:
        return (activations - self.centre) * self.gain

    def _linear(self, standard: Tensor) -> Tensor:
        with torch.autocast(standard.device.type, enabled=False):  # bfloat16 would cap the PSNR near 45 dB
            return torch.conv2d(standard, self.filter, self.bias, padding=self.kernel // 2)

    def forward(self, activations: Tensor) -> Tensor:
        standard = self._standard(activations)
        estimate = self._linear(standard)
        correction = self.refine(torch.cat([standard, (estimate - 0.5) * 4], dim=1))
        return pixel_shuffle(estimate + self.miss * correction, self.scale)

    def loss(self, reconstructions: Tensor, images: Tensor) -> Tensor:
        """Return minus the mean PSNR, up to a factor."""
        return ((reconstructions - images).square().mean(dim=(1, 2, 3)) + 1e-8).log().mean()
