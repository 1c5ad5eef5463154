"""How good a model still is, and how far it is from the one retrained without the forgotten rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from .. import stats
from ..specs import Row


@dataclass(frozen=True)
class Request:
    """One seed's request at one rate, with the retrained model's probabilities to judge others by."""

    x_test: np.ndarray
    y_test: np.ndarray  # bool
    x_forgotten: np.ndarray
    retrained: np.ndarray  # (d,) weights

    def curve(self, history: np.ndarray) -> list[Row]:
        """F1 and the residual on test rows for each round's weights (rounds, d), from round 0."""
        probabilities, retrained = expit(history @ self.x_test.T), expit(self.x_test @ self.retrained)
        return [
            row.placed(round=round_)
            for round_, answers in enumerate(probabilities)
            for row in (
                stats.detection(answers > 0.5, self.y_test)[0],
                stats.root_mean_square("test_residual", answers - retrained),
            )
        ]

    def outcome(self, weights: np.ndarray) -> list[Row]:
        residuals = [
            stats.root_mean_square(metric, expit(x @ weights) - expit(x @ self.retrained))
            for metric, x in (("residual", self.x_forgotten), ("test_residual", self.x_test))
        ]
        return self.fidelity(self.x_test @ weights) + residuals

    def fidelity(self, logits: np.ndarray) -> list[Row]:
        return [*stats.detection(logits > 0, self.y_test), stats.auc("auc", logits, self.y_test)]
