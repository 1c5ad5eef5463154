"""This module scores one case of one trial: how good each model still is, how far it is from retraining, and what it
cost.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from ... import stats
from ...results import Row
from .data import Rows
from .outcomes import Outcome, Outcomes

SETTLED = 0.05  # a method has settled once this share of its way is left, for good


@dataclass(frozen=True)
class Judge:
    test: Rows
    forgotten: np.ndarray  # encoded rows
    outcomes: Outcomes

    @cached_property
    def retrained(self) -> list[np.ndarray]:
        """Return its probabilities on the forgotten and on the test rows."""
        return [expit(self.outcomes["", "retrain"].predict(x)) for x in (self.forgotten, self.test.x)]

    @cached_property
    def retrained_lead(self) -> float:
        return self._lead(self.retrained[1] - 0.5)

    def fidelity(self, logits: np.ndarray) -> list[Row]:
        return [*stats.detection(logits > 0, self.test.y), stats.auc("auc", logits, self.test.y)]

    def retraining_variance(self, again: Outcome) -> list[Row]:
        """Return how far a second honest retraining is from the first."""
        residuals = self._residuals(again, again.predict(self.test.x))
        return [replace(row, metric=metric) for row, metric in zip(residuals, ("band", "test_band"), strict=True)]

    def score(self, outcome: Outcome) -> tuple[list[Row], list[Row], float]:
        """Return the rows of the final model, those of each round, and the seconds until it settled."""
        logits, curve, rounds = outcome.predict(self.test.x), [], outcome.facts.get("rounds", 0)
        if outcome.replay:
            path = outcome.replay(self.test.x)
            curve, rounds = self._curve(path), settling_round(expit(path))
        collapsed = self._lead(logits) <= max(0, self.retrained_lead / 2)
        facts = outcome.facts | {"rounds": rounds, "bytes": rounds * outcome.bytes, "collapsed": collapsed}
        counted = [stats.exact(metric, value, len(logits)) for metric, value in facts.items()]
        return self.fidelity(logits) + self._residuals(outcome, logits) + counted, curve, rounds * outcome.seconds

    def _lead(self, logits: np.ndarray) -> float:
        """Return recall less the share of false alarms: 0 for any constant answer."""
        return float((logits[self.test.y] > 0).mean() - (logits[~self.test.y] > 0).mean())

    def _residuals(self, outcome: Outcome, test_logits: np.ndarray) -> list[Row]:
        logits = {"residual": outcome.predict(self.forgotten), "test_residual": test_logits}
        return [
            stats.root_mean_square(metric, expit(ours) - theirs)
            for (metric, ours), theirs in zip(logits.items(), self.retrained, strict=True)
        ]

    def _curve(self, path: np.ndarray) -> list[Row]:
        rows: list[Row] = []
        for round_, logits in enumerate(path):
            if not round_ or not np.array_equal(logits, path[round_ - 1]):  # a stopped method stays as it is
                f1 = stats.detection(logits > 0, self.test.y)[0]
                residual = stats.root_mean_square("test_residual", expit(logits) - self.retrained[1])
            rows += [f1.placed(round=round_), residual.placed(round=round_)]
        return rows


def settling_round(probabilities: np.ndarray) -> int:
    """Return the round from which the answers (rounds + 1, rows) stay near their final values."""
    left = np.linalg.norm(probabilities - probabilities[-1], axis=1)
    return int(np.flatnonzero(left > SETTLED * left[0]).max(initial=-1)) + 1
