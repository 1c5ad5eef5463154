"""This module scores one case of one trial: each model's quality, its gap to retraining, and its cost."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from ...base import stats
from ...results import Row
from ..spec import USEFUL_MARGIN
from .data import Rows
from .outcomes import Outcome, Outcomes, Predict
from .requests import Request, Trial
from .standard import Standard, confidence, first_round


def fidelity(logits: np.ndarray, y: np.ndarray) -> list[Row]:
    return [*stats.detection(logits > 0, y), stats.auc("auc", logits, y), stats.balanced_accuracy(logits > 0, y)]


@dataclass(frozen=True)
class Judge:
    request: Request
    trial: Trial
    q: int
    outcomes: Outcomes

    @property
    def test(self) -> Rows:
        return self.request.data.test

    @cached_property
    def forgotten(self) -> Rows:
        return self.request.data.train[self.request.scored(self.trial)[self.q]]

    @cached_property
    def standard(self) -> Standard:
        return Standard(self.request, self.trial.forgotten[self.q])

    @cached_property
    def retrained(self) -> list[np.ndarray]:
        """Return its probabilities on the forgotten and on the test rows."""
        return [expit(self.outcomes["", "retrain"].predict(rows.x)) for rows in (self.forgotten, self.test)]

    def retraining_variance(self, again: Outcome) -> list[Row]:
        """Return how far a second honest retraining is from the first."""
        residuals = self._residuals(again.predict(self.forgotten.x), again.predict(self.test.x))
        return [replace(row, metric=metric) for row, metric in zip(residuals, ("band", "test_band"), strict=True)]

    def score(self, outcome: Outcome) -> tuple[list[Row], list[Row]]:
        """Return the final model's rows: those that are kept for each seed, and those that are only pooled."""
        logits, theirs = outcome.predict(self.test.x), outcome.predict(self.forgotten.x)
        collapsed = self._lead(logits) <= min(self._lead_to_keep / 2, self._lead_to_keep - 2 * USEFUL_MARGIN)
        rounds, reached = self._cost(outcome)
        facts = {"rounds": rounds, "bytes": rounds * outcome.bytes, "reached": reached, "collapsed": collapsed}
        counted = [stats.exact(metric, value, len(logits)) for metric, value in (outcome.facts | facts).items()]
        pooled = [
            stats.mean("confidence", confidence(theirs, self.forgotten.y)),
            stats.exact("total_rounds", outcome.rounds, len(logits)),
        ]
        return fidelity(logits, self.test.y) + self._residuals(theirs, logits) + counted, pooled

    def curve(self, replay: Predict) -> list[Row]:
        rows: list[Row] = []
        path, y = replay(self.test.x), self.test.y
        for round_, logits in enumerate(path):
            if not round_ or not np.array_equal(logits, path[round_ - 1]):  # a stopped method stays as it is
                residual = stats.root_mean_square("test_residual", expit(logits) - self.retrained[1])
                scores = stats.detection(logits > 0, y)[0], residual, stats.balanced_accuracy(logits > 0, y)
            rows += [row.placed(round=round_) for row in scores]
        return rows

    def _cost(self, outcome: Outcome) -> tuple[int, bool]:
        """Return the rounds until the standard was met, and whether it was. If it never was, all rounds count.

        A method that stops by itself is judged where it stops, so that a higher cap changes nothing about it.
        """
        met = self.standard.is_met(outcome.replay or outcome.predict, self.outcomes["", "retrain"].predict)
        if self.request.spec.forget == "columns" and outcome is self.outcomes["", "original"]:
            return 0, False  # It still reads the column.
        if not outcome.replay:
            return outcome.rounds, bool(met)
        if outcome.stopped is not None:
            return outcome.rounds, outcome.stopped and bool(met[-1])
        return min(first_round(met) or outcome.rounds, outcome.rounds), bool(met[1:].any())

    @cached_property
    def _lead_to_keep(self) -> float:
        """Return the lesser of the leads before and after retraining. No method is blamed for what those lack."""
        return min(self._lead(self.outcomes["", name].predict(self.test.x)) for name in ("original", "retrain"))

    def _lead(self, logits: np.ndarray) -> float:
        """Return recall less the share of false alarms: 0 for any constant answer."""
        return float((logits[self.test.y] > 0).mean() - (logits[~self.test.y] > 0).mean())

    def _residuals(self, *logits: np.ndarray) -> list[Row]:
        """Return the gaps to retraining, from the logits on the forgotten and on the test rows."""
        return [
            stats.root_mean_square(metric, expit(ours) - theirs)
            for metric, ours, theirs in zip(("residual", "test_residual"), logits, self.retrained, strict=True)
        ]
