"""This module defines the two models that FedAvg trains, each as one vector of p weights.

Their gradients are written out, so that many models share each matrix product. Shapes: B clients, V models of each
client, m rows, d features of which the last is always 1, and h hidden units.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor, nn

from ...engine.products import linear
from ...engine.tensors import generator

Slopes = Callable[[Tensor], Tensor]  # It maps logits (B, V, m) to the loss's derivatives, and may overwrite them.


class Network(Protocol):
    @property
    def width(self) -> int:
        """Return how many numbers one model holds for each row while it computes."""

    @property
    def layers(self) -> Tensor:
        """Return a mask (layers, p) of each layer's weights."""

    def initial(self, seed: int) -> Tensor:
        """Return the weights (p,) before training."""

    def reading(self, features: Tensor) -> Tensor:
        """Turn masks (..., d) of features into masks (..., p) of the weights that stay when the others are zero."""

    def logits(self, weights: Tensor, columns: Tensor) -> Tensor:
        """Return the logits (..., V, m) of models (..., V, p) on transposed rows (..., d, m)."""

    def gradient(self, weights: Tensor, x: Tensor, columns: Tensor, slopes: Slopes) -> Tensor:
        """Return the gradient (B, V, p) on rows (B, m, d), of which `columns` is the transpose."""

    def row_lengths(self, weights: Tensor, columns: Tensor) -> Tensor:
        """Return the length (B, V, m) of the gradient of each row's logit."""

    def module(self, weights: Tensor) -> nn.Module:
        """Return one model as a torch module, which maps rows (n, d) to logits (n,)."""


@dataclass(frozen=True)
class Linear:
    """This is logistic regression."""

    features: int
    width: int = 1

    @property
    def layers(self) -> Tensor:
        return torch.ones(1, self.features)

    def initial(self, seed: int) -> Tensor:
        return torch.zeros(self.features)

    def reading(self, features: Tensor) -> Tensor:
        return features

    def logits(self, weights: Tensor, columns: Tensor) -> Tensor:
        return weights @ columns

    def gradient(self, weights: Tensor, x: Tensor, columns: Tensor, slopes: Slopes) -> Tensor:
        return _product(slopes(_product(weights, columns, x)), x, columns)

    def row_lengths(self, weights: Tensor, columns: Tensor) -> Tensor:
        return columns.norm(dim=-2, keepdim=True).expand(*weights.shape[:-1], -1)

    def module(self, weights: Tensor) -> nn.Module:
        return nn.Sequential(_layer(weights[None]), nn.Flatten(0))


@dataclass(frozen=True)
class Perceptron:
    """This is an MLP with one hidden layer of ReLUs. Each unit's d weights in are followed by its one weight out."""

    features: int
    width: int

    @property
    def layers(self) -> Tensor:
        outward = (torch.arange(self.features + 1) == self.features).repeat(self.width)
        return torch.stack([~outward, outward]).float()

    def initial(self, seed: int) -> Tensor:
        """Draw each weight as torch does for a linear layer."""
        bounds = torch.tensor([self.features, self.width]).rsqrt() @ self.layers
        return bounds * (2 * torch.rand(len(bounds), generator=generator(seed, "initial weights")) - 1)

    def reading(self, features: Tensor) -> Tensor:
        return nn.functional.pad(features, (0, 1), value=1).tile(self.width)

    def logits(self, weights: Tensor, columns: Tensor) -> Tensor:
        return self._forward(weights, columns.mT, columns)[1]

    def gradient(self, weights: Tensor, x: Tensor, columns: Tensor, slopes: Slopes) -> Tensor:
        (inward, outward), (hidden, logits) = self._split(weights), self._forward(weights, x, columns)
        active = hidden.sign_().mul_(slopes(logits)[..., None, :])
        sums = _product(active.flatten(1, 2), x, columns).view(inward.shape)
        # An active unit's output is its weights times the row, so the same sums give the gradient of the weights out.
        return torch.cat([sums * outward[..., None], (sums * inward).sum(dim=-1, keepdim=True)], dim=-1).flatten(-2)

    def row_lengths(self, weights: Tensor, columns: Tensor) -> Tensor:
        outward, (hidden, _) = self._split(weights)[1], self._forward(weights, columns.mT, columns)
        inward = (outward.square()[..., None, :] @ hidden.sign())[..., 0, :] * columns.square().sum(-2, keepdim=True)
        return (inward + hidden.square().sum(dim=-2)).sqrt()

    def module(self, weights: Tensor) -> nn.Module:
        inward, outward = self._split(weights)
        return nn.Sequential(_layer(inward), nn.ReLU(), _layer(outward[None]), nn.Flatten(0))

    def _split(self, weights: Tensor) -> tuple[Tensor, Tensor]:
        units = weights.unflatten(-1, (self.width, -1))
        return units[..., :-1], units[..., -1]

    def _forward(self, weights: Tensor, x: Tensor, columns: Tensor) -> tuple[Tensor, Tensor]:
        """Return the hidden units (..., V, h, m) and the logits."""
        inward, outward = self._split(weights)
        hidden = _product(inward.flatten(-3, -2), columns, x).relu_().unflatten(-2, (-1, self.width))
        return hidden, (outward[..., None, :].contiguous() @ hidden)[..., 0, :]


def _product(left: Tensor, right: Tensor, transposed: Tensor) -> Tensor:
    """Return `left @ right`. One client's rows alone are one plain product, which takes the transpose."""
    return linear(left, transposed[0]) if right.shape[:-2] == (1,) else left @ right


def _layer(weights: Tensor) -> nn.Module:
    layer = nn.utils.skip_init(nn.Linear, weights.shape[1], len(weights), bias=False, device=weights.device)
    layer.weight.data.copy_(weights)
    return layer
