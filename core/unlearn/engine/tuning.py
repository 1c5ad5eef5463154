"""Tuning chooses a logistic regression's step size and last round, and never looks at the retrained model.

It needs only sums of losses, which clients can report without sending a row.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from .data import Rows
from .requests import Request, Trial
from .standard import strangers

TIE = 1e-3  # validation losses this close count as equal
GUESSING = math.log(2)  # the class-balanced loss of answering 50% to everyone


@dataclass(frozen=True)
class Sample:
    signed: Tensor  # (rows, d): each row, negated if its label is 1, so that its loss is softplus(weights . row)
    classes: Tensor  # (rows, 2), one-hot

    @classmethod
    def of(cls, rows: Rows, device: torch.device) -> "Sample":
        x, y = (torch.tensor(each, dtype=torch.float32, device=device) for each in (rows.x, rows.y))
        return cls(x * (1 - 2 * y[:, None]), torch.stack([1 - y, y], dim=1))

    def __getitem__(self, rows: np.ndarray) -> "Sample":
        return Sample(self.signed[rows], self.classes[rows])

    def losses(self, weights: Tensor) -> Tensor:
        """Return each class's mean loss (..., 2) under weights (..., d). A class without rows has 0."""
        return softplus(weights @ self.signed.T) @ (self.classes / self.classes.sum(dim=0).clamp(min=1))


def validation_loss(weights: Tensor, validation: Sample) -> Tensor:
    """Return what a column's tuning minimises."""
    return validation.losses(weights).mean(dim=-1)


def loss_gap(weights: Tensor, forgotten: Sample, unseen: Sample, validation: Sample) -> Tensor:
    """Return what tuning for rows minimises: how far the forgotten rows' loss is from that of rows never trained on.

    Those are taken in the forgotten rows' own mix of classes and, for a group, from the same group. A model
    that does worse than guessing is ruled out, since it may treat both alike by having forgotten everything.
    """
    overall = validation.losses(weights)
    usual = overall if unseen is validation else unseen.losses(weights)
    gap = ((forgotten.losses(weights) - usual) @ forgotten.classes.mean(dim=0)).abs()
    return torch.where(overall.mean(dim=-1) < GUESSING, gap, math.inf)


def gap_error(original: Tensor, forgotten: Sample, unseen: Sample) -> Tensor:
    """Return the gap's standard error. To close it further is to fit the luck of the draw, at the model's cost."""
    deviations = softplus(unseen.signed @ original) - unseen.classes @ unseen.losses(original)
    variances = deviations.square() @ unseen.classes / unseen.classes.sum(dim=0).clamp(min=1)
    return (variances @ forgotten.classes.mean(dim=0) * (1 / len(forgotten.signed) + 1 / len(unseen.signed))).sqrt()


def choose(scores: Tensor, tie: float | Tensor) -> Tensor:
    """Choose a round and a step size, (methods, 2), from scores (rounds + 1, K, methods). Round 0 is to do nothing.

    Of those within `tie` of the best, it takes the fewest rounds and then the smallest step.
    """
    flat = scores.flatten(0, 1)
    first = (flat <= flat.amin(dim=0) + tie).int().argmax(dim=0)
    return torch.stack([first // scores.shape[1], first % scores.shape[1]], dim=1)


class Tuner:
    def __init__(self, request: Request, device: torch.device) -> None:
        self.for_columns, data = request.spec.forget == "columns", request.data
        self.train, self.validation = Sample.of(data.train, device), Sample.of(data.validation, device)
        self.unseen = Sample.of(strangers(request), device) if request.group else self.validation

    def choices(self, weights: Tensor, trials: Sequence[Trial]) -> Tensor:
        """Return the round and step size (W, cases, methods, 2) for weights (rounds + 1, W, K, methods, cases, d)."""
        chosen = [
            self._choose(weights[:, w, :, :, q], forgotten)
            for w, trial in enumerate(trials)
            for q, forgotten in enumerate(trial.forgotten)
        ]
        return torch.stack(chosen).unflatten(0, (len(trials), -1))

    def _choose(self, weights: Tensor, forgotten: np.ndarray) -> Tensor:
        if self.for_columns:
            return choose(validation_loss(weights, self.validation), TIE)
        gone = self.train[np.flatnonzero(forgotten)]
        gaps = loss_gap(weights, gone, self.unseen, self.validation)
        return choose(gaps, gap_error(weights[0, 0, 0], gone, self.unseen))
