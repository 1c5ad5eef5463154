"""This module defines the one standard that every method is held to, and the rule that stops a method on the MLP.

A model gives the withdrawn people an edge if it is surer of their labels than of strangers' labels. The standard is met
once that edge is gone and the model is about as useful as the retrained one. The stopping rule looks only at the edge
and at validation rows, and never at the retrained model.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from ..spec import EDGE_MARGIN, USEFUL_MARGIN, UnlearnSpec
from .data import Rows
from .outcomes import Predict
from .requests import Request

FIRST_STEP, GROWTH = 1 / 3, 1.25  # a share of the spec's step size, and the factor from one round to the next


def schedule(spec: UnlearnSpec) -> list[float]:
    """Return the step size of each round of unlearning.

    The step that an MLP needs varies thirtyfold between tables, rates and methods. So where the stopping rule applies,
    the step starts small and grows up to that of training.
    """
    if not spec.stops:
        return [spec.unlearning_step] * spec.unlearning_rounds
    first, most = FIRST_STEP * spec.unlearning_step, max(spec.learning_rate, spec.unlearning_step)
    return [min(first * GROWTH**index, most) for index in range(spec.unlearning_rounds)]


def strangers(request: Request) -> Rows:
    """Return the validation rows or, in a run without any, the test rows. For a group, they are of that group."""
    rows = request.data.validation if request.spec.tune else request.data.test
    peers = rows[request.group.holds(rows)] if request.group else rows
    return peers if len(np.unique(peers.y)) == 2 else rows


def confidence(logits: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the probability that a model gives to each row's own label."""
    return expit(np.where(y, logits, -logits))


def is_right(logits: np.ndarray, y: np.ndarray) -> np.ndarray:
    return (logits > 0) == y


def usefulness(logits: np.ndarray, y: np.ndarray, score: Callable[..., np.ndarray] = is_right) -> np.ndarray:
    """Return the mean score of each model in logits (..., rows), with both classes counting equally."""
    return score(logits, y) @ (0.5 / np.bincount(y, minlength=2)[y.astype(int)])


@dataclass(frozen=True)
class Standard:
    """Each `Predict` may stand for one model, or for one after each round."""

    request: Request
    forgotten: np.ndarray  # a mask of the training rows, and empty if a column is to be forgotten

    @cached_property
    def _compared(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the rows and labels of both groups, and weights that take strangers in the other's mix of classes."""
        gone, unseen = self.request.data.train[self.forgotten], strangers(self.request)
        counts = [np.bincount(rows.y, minlength=2) for rows in (gone, unseen)]
        weights = np.append(np.ones(len(gone.y)), -(counts[0] / counts[1].clip(min=1))[unseen.y.astype(int)])
        return np.vstack([gone.x, unseen.x]), np.append(gone.y, unseen.y), weights / max(1, len(gone.y))

    def edge(self, predict: Predict) -> np.ndarray:
        x, y, weights = self._compared
        return confidence(predict(x), y) @ weights

    def stops(self, predict: Predict, original: Predict) -> np.ndarray:
        """Tell whether the edge is gone or, for a column, whether the model is about as useful as it was."""
        if self.forgotten.any():
            return self.edge(predict) <= 0
        rows = self.request.data.validation
        return usefulness(predict(rows.x), rows.y) >= usefulness(original(rows.x), rows.y) - USEFUL_MARGIN

    def is_met(self, predict: Predict, retrained: Predict) -> np.ndarray:
        """Tell whether a model meets the standard. An edge that the retrained model gives too is luck, and is allowed.

        A model that has hardly been trained gives nobody an edge, so it must be as sure of test rows too.
        """
        test = self.request.data.test
        ours, theirs = predict(test.x), retrained(test.x)
        behind = [usefulness(theirs, test.y, each) - usefulness(ours, test.y, each) for each in (is_right, confidence)]
        useful = np.maximum(*behind) <= USEFUL_MARGIN
        return useful & (self.edge(predict) <= self.edge(retrained).clip(min=0) + EDGE_MARGIN)


def first_round(holds: np.ndarray) -> int | None:
    """Return the first round after round 0 at which a condition (rounds + 1,) holds."""
    return next((int(index) + 1 for index in np.flatnonzero(holds[1:])), None)
