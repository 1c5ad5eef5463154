"""One case of one world: how good each model still is, how far it is from retraining, and what it cost."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from .. import stats
from ..specs import Row
from .data import Rows
from .responses import Response, Responses

SETTLED = 0.05  # a method has settled once this share of its way is left, for good


@dataclass(frozen=True)
class Judge:
    test: Rows
    forgotten: np.ndarray  # encoded rows
    responses: Responses

    @cached_property
    def retrained(self) -> list[np.ndarray]:
        """Its probabilities on the forgotten and on the test rows."""
        return [expit(self.responses["", "retrain"].predict(x)) for x in (self.forgotten, self.test.x)]

    @cached_property
    def retrained_lead(self) -> float:
        return self._lead(self.retrained[1] - 0.5)

    def fidelity(self, logits: np.ndarray) -> list[Row]:
        return [*stats.detection(logits > 0, self.test.y), stats.auc("auc", logits, self.test.y)]

    def band(self, again: Response) -> list[Row]:
        """How far a second honest retraining is from the first."""
        residuals = self._residuals(again, again.predict(self.test.x))
        return [replace(row, metric=metric) for row, metric in zip(residuals, ("band", "test_band"), strict=True)]

    def outcome(self, response: Response) -> tuple[list[Row], list[Row], float]:
        """The rows of the final model, those of each round, and the seconds until it settled."""
        logits, curve, rounds = response.predict(self.test.x), [], response.facts.get("rounds", 0)
        if response.replay:
            path = response.replay(self.test.x)
            curve, rounds = self._curve(path), settling_round(expit(path))
        collapsed = self._lead(logits) <= max(0, self.retrained_lead / 2)
        facts = response.facts | {"rounds": rounds, "bytes": rounds * response.bytes, "collapsed": collapsed}
        counted = [stats.exact(metric, value, len(logits)) for metric, value in facts.items()]
        return self.fidelity(logits) + self._residuals(response, logits) + counted, curve, rounds * response.seconds

    def _lead(self, logits: np.ndarray) -> float:
        """Recall less the share of false alarms: 0 for any constant answer."""
        return float((logits[self.test.y] > 0).mean() - (logits[~self.test.y] > 0).mean())

    def _residuals(self, response: Response, test_logits: np.ndarray) -> list[Row]:
        logits = {"residual": response.predict(self.forgotten), "test_residual": test_logits}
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
    """For the answers (rounds + 1, rows) of each round."""
    left = np.linalg.norm(probabilities - probabilities[-1], axis=1)
    return int(np.flatnonzero(left > SETTLED * left[0]).max(initial=-1)) + 1
