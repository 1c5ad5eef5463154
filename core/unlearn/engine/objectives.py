"""This module defines what training and each gradient method minimise.

Ascent, difference and KL follow the TOFU benchmark's losses. TOFU pairs each forgotten row with one random retained
row. These steps are full-batch, so they take the expectation of that: the mean over all retained rows. Masks are (W, C,
V, m), as in `federation`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from .federation import Clients, Objective


def _mean_over(rows: Tensor) -> Tensor:
    return rows / rows.sum(dim=(1, 3), keepdim=True).clamp(min=1)


def _class_weights(clients: Clients, rows: Tensor) -> Tensor:
    """Return weights that give both classes of `rows` the same total, and average 1."""
    positive = (clients.y * _mean_over(rows)).sum(dim=(1, 3), keepdim=True)
    share = torch.where(clients.y > 0, positive, 1 - positive)
    return torch.where(share > 0, 0.5 / share, 0)


def training(clients: Clients, rows: Tensor, l2: float) -> Objective:
    """Return class-balanced cross-entropy on `rows`. The other rows have no part in it, nor in its weights."""
    return Objective.of(_mean_over(rows) * _class_weights(clients, rows), clients.y, rows, l2)


@dataclass(frozen=True)
class Unlearning:
    """This class holds each gradient method's objective, under the method's name."""

    clients: Clients
    present: Tensor
    forgotten: Tensor
    original: Tensor  # (W, 1, p)
    l2: float
    strength: Callable[[str], Tensor]  # It gives a method's knob in each case, as (V, 1).

    @property
    def retained(self) -> Tensor:
        return self.present & ~self.forgotten

    def retrain(self) -> Objective:
        """Train on what is retained."""
        return training(self.clients, self.retained, self.l2)

    def finetune(self) -> Objective:
        """Go on training, on what is retained."""
        plain = self.retrain()
        return replace(plain, coefficients=self.strength("finetune") * plain.coefficients)

    def gradient_ascent(self) -> Objective:
        """Raise the loss on the forgotten rows."""
        return self._objective(self._balanced(self._push("gradient_ascent")), self.clients.y)

    def gradient_difference(self) -> Objective:
        """Raise the loss on the forgotten rows, and lower it on the retained ones."""
        coefficients = _mean_over(self.retained) + self._push("gradient_difference")
        return self._objective(self._balanced(coefficients), self.clients.y)

    def kl(self) -> Objective:
        """Raise the loss on the forgotten rows, and stay near the original model's answers on the retained ones."""
        targets = torch.where(self.forgotten, self.clients.y, self.clients.probabilities(self.original))
        return self._objective(_mean_over(self.retained) + self._balanced(self._push("kl")), targets)

    def scrub(self) -> list[Objective]:
        """Leave the original model's answers on the forgotten rows. Then fit them and the labels on the retained."""
        answers, balance = self.clients.probabilities(self.original), _class_weights(self.clients, self.present)
        between = (answers + balance * self.clients.y) / (1 + balance)  # Two cross-entropies are one with this target.
        return [
            self._objective(self._push("scrub"), answers),
            self._objective(_mean_over(self.retained) * (1 + balance), between),
        ]

    def _push(self, method: str) -> Tensor:
        return -self.strength(method) * _mean_over(self.forgotten)

    def _balanced(self, coefficients: Tensor) -> Tensor:
        return coefficients * _class_weights(self.clients, self.present)

    def _objective(self, coefficients: Tensor, targets: Tensor) -> Objective:
        return Objective.of(coefficients, targets, self.present)
