"""This module computes 95% intervals and advantage, once for all studies."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from .metrics import scale_of
from .row import Row

Z = float(stats.norm.ppf(0.975))
MOST_CORRELATION = 0.9  # Few records can show two attackers as more alike than they are.


def _bounded(metric: str, value: float, below: float, above: float, n: int | None) -> Row:
    scale = scale_of(metric)
    return Row(metric, float(value), float(max(scale.least, value - below)), float(min(scale.most, value + above)), n)


@cache
def _student(n: int) -> float:
    return float(stats.t.ppf(0.975, n - 1))


def _margin(deviation: float, n: int) -> float:
    """Return half of Student's interval for a mean of n values."""
    return _student(n) * deviation / math.sqrt(n)


def _deviation(values: list[float]) -> float:
    """Compute what `statistics.stdev` does, without its slow exact fractions."""
    centre = fmean(values)
    return math.sqrt(math.fsum((value - centre) ** 2 for value in values) / (len(values) - 1))


def _wilson_arms(value: float, trials: float, z: float = Z) -> tuple[float, float]:
    centre = (value + z**2 / (2 * trials)) / (1 + z**2 / trials)
    half = z * math.sqrt(value * (1 - value) / trials + z**2 / (4 * trials**2)) / (1 + z**2 / trials)
    return max(0, value - centre + half), max(0, centre + half - value)


def _wilson(metric: str, value: float, trials: float, n: int) -> Row:
    return _bounded(metric, value, *_wilson_arms(value, trials), n)


def exact(metric: str, value: float, n: int) -> Row:
    """Return a number that was counted or derived, not sampled."""
    return Row(metric, float(value), float(value), float(value), n)


def share(metric: str, hits: ArrayLike, tries: int = 1) -> Row:
    """Return the share of records that are hits, with Wilson's interval. Its upper end allows for that many tries."""
    hits = np.asarray(hits)
    value = float(hits.mean())
    below, above = _wilson_arms(value, hits.size)[0], _wilson_arms(value, hits.size, _corrected(tries))[1]
    return _bounded(metric, value, below, above, hits.size)


def mean(metric: str, scores: ArrayLike) -> Row:
    """Return the mean of one score a record, with Student's interval."""
    scores = np.asarray(scores, dtype=float)
    margin = _margin(float(scores.std(ddof=1)), scores.size) if scores.size > 1 else 0.0
    return _bounded(metric, float(scores.mean()), margin, margin, scores.size)


def mean_share(metric: str, shares: ArrayLike) -> Row:
    """Return the mean of one share a record. Where all are 0 or all are 1, Student's interval would have no width."""
    row = mean(metric, shares)
    return share(metric, shares) if row.value in (0, 1) else row


def root_mean_square(metric: str, differences: ArrayLike) -> Row:
    squares = mean(metric, np.square(differences))
    value, low, high = (math.sqrt(max(0, number)) for number in (squares.value, *squares.bounds))
    return Row(metric, value, low, high, squares.n)


def detection(predicted: np.ndarray, positive: np.ndarray) -> list[Row]:
    """Return F1, recall (TPR) and precision (PPV). A rate out of no cases is 0, and its interval is everything."""

    def rate(metric: str, cases: np.ndarray) -> Row:
        trials = int(np.count_nonzero(cases))
        return _wilson(metric, found / trials, trials, cases.size) if trials else Row(metric, 0.0, 0.0, 1.0, cases.size)

    found = int(np.count_nonzero(predicted & positive))
    overlap = rate("f1", predicted | positive)  # Jaccard's index J is a plain share, and F1 = 2J / (1 + J)
    f1, low, high = (2 * j / (1 + j) for j in (overlap.value, *overlap.bounds))
    return [Row("f1", f1, low, high, overlap.n), rate("tpr", positive), rate("ppv", predicted)]


def balanced_accuracy(predicted: np.ndarray, truth: np.ndarray) -> Row:
    """Return the mean recall over the classes that occur."""
    recalls = [share("accuracy", predicted[truth == label] == label) for label in np.unique(truth)]
    below, above = (math.hypot(*arms) / len(recalls) for arms in zip(*map(_arms, recalls), strict=True))
    return _bounded("balanced_accuracy", fmean(row.value for row in recalls), below, above, truth.size)


def average(rows: list[Row]) -> Row:
    """Return the mean of scores on the same records.

    Their errors may move together, so the intervals are averaged too.
    """
    below, above = (fmean(arms) for arms in zip(*map(_arms, rows), strict=True))
    return _bounded(rows[0].metric, fmean(row.value for row in rows), below, above, rows[0].n)


def auc(metric: str, scores: ArrayLike, positive: ArrayLike) -> Row:
    """Return area under the ROC curve, with DeLong's variance in a Wilson interval, which stays open at 0 and 1."""
    scores, positive = np.asarray(scores, dtype=float), np.asarray(positive, dtype=bool)
    over, under = _placements(scores, positive)
    return _wilson(metric, float(over.mean()), _trials(over, under) or min(over.size, under.size), scores.size)


def share_below(these: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return for each of these scores the share of the others that lie below it. A tie counts half."""
    ordered = np.sort(others)
    return (ordered.searchsorted(these, "left") + ordered.searchsorted(these, "right")) / (2 * others.size)


def _placements(scores: np.ndarray, positive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return for each positive, and then for each other record, the share of its pairs that are ranked right."""
    return share_below(scores[positive], scores[~positive]), 1 - share_below(scores[~positive], scores[positive])


def true_positive_rate(metric: str, positives: np.ndarray, negatives: np.ndarray, false_alarms: float) -> Row:
    """Return the share of positives that are found at that rate of false alarms.

    A positive is found if its conformal p-value is at most the rate, so scores that say nothing find just that share,
    however few negatives there are. The interval allows for the draw of the positives and for that of the threshold.
    """
    ordered, size = np.sort(negatives), negatives.size
    below, up_to = (ordered.searchsorted(positives, side) for side in ("left", "right"))

    def found(rate: float) -> float:
        return float(np.clip((rate * (size + 1) - (size - up_to)) / (1 + up_to - below), 0, 1).mean())

    value, (less, more) = found(false_alarms), _wilson_arms(false_alarms, size)
    shifts = value - found(false_alarms - less), found(false_alarms + more) - value
    under, over = map(math.hypot, _wilson_arms(value, positives.size), shifts)
    return _bounded(metric, value, under, over, positives.size + size)


def _trials(over: np.ndarray, under: np.ndarray) -> float | None:
    """Return the number of trials of a share that has DeLong's variance, or None if that variance is zero."""
    value, variance = over.mean(), sum(each.var(ddof=1) / each.size for each in (over, under) if each.size > 1)
    return float(value * (1 - value) / variance) if variance > 1e-15 else None


def advantage(score: Row, baseline: Row) -> Row:
    """Return the share of the baseline's error that an attack removes. Both intervals carry over, to first order."""
    error, baseline_error = (row.value if row.metric == "nmae" else 1 - row.value for row in (score, baseline))
    if baseline_error == 0:  # the baseline is never wrong, so there is nothing to remove
        return exact("advantage", 0, score.n or 0)
    ratio = error / baseline_error
    margin = math.hypot(max(_arms(score)), ratio * max(_arms(baseline))) / baseline_error
    return _bounded("advantage", 1 - ratio, margin, margin, score.n)


@dataclass(frozen=True)
class Errors:
    """This is one attacker's rate of errors, in the form that a comparison with another on the same records needs."""

    rate: float
    trials: float  # So many independent trials would measure the rate as well.
    influence: np.ndarray  # This is how far each record moves the rate.

    def score(self, metric: str) -> Row:
        return _wilson(metric, 1 - self.rate, self.trials, self.influence.size)


def mean_errors(errors: ArrayLike) -> Errors:
    """Take one error a record, from 0 to 1."""
    errors = np.asarray(errors, dtype=float)
    rate, variance = float(errors.mean()), float(errors.var() / errors.size)
    return Errors(rate, rate * (1 - rate) / variance if variance > 1e-15 else errors.size, errors - rate)


def ranking_errors(scores: np.ndarray, positive: np.ndarray) -> Errors:
    """The rate is 1 - AUC.

    A few positives may lie close together by luck, so they never count as more trials than under random ranking.
    """
    over, under = _placements(scores, positive)
    value, influence = float(over.mean()), np.empty(scores.size)
    influence[positive], influence[~positive] = (value - over) / over.size, (value - under) / under.size
    at_random = 3 * over.size * under.size / scores.size
    return Errors(1 - value, min(_trials(over, under) or math.inf, at_random), influence)


def chance_of_ranking(errors: Errors, positives: int) -> float:
    """Bound the chance that so few pairs are wrong when that many positives are ranked at random (Irwin and Hall)."""
    total = positives * (errors.rate + 1 / errors.influence.size)  # of the positives' ranks, each from 0 to 1
    return math.exp(min(0, positives * math.log(total) - math.lgamma(positives + 1)))


def precision(metric: str, scores: np.ndarray, positive: np.ndarray, top: int) -> Row:
    """Return the share of positives among that many highest scores. Ties for the last places share them."""
    last = np.sort(scores)[-top]
    found = positive[scores > last].sum() + (top - (scores > last).sum()) * positive[scores == last].mean()
    return _wilson(metric, float(found) / top, top, scores.size)


def share_removed(metric: str, attack: Errors, baselines: Sequence[Errors], comparisons: int, tries: int = 1) -> Row:
    """Return the share of the best baseline's error that an attack removes, as one of that many comparisons.

    One false lower bound would name a leak, so it has Bonferroni's correction. A limit is met only if every comparison
    meets it (an intersection-union test), so the upper bound is corrected only for the `tries` at meeting it.
    """
    bounds = np.min([_removed(attack, each, _corrected(comparisons), _corrected(tries)) for each in baselines], axis=0)
    value, low, high = (max(-1.0, float(number)) for number in bounds)
    return Row(metric, value, min(low, value), max(high, value), attack.influence.size)


@cache
def _corrected(comparisons: int) -> float:
    return float(stats.norm.ppf(1 - 0.025 / comparisons))


def _removed(attack: Errors, baseline: Errors, z: float, z_above: float) -> tuple[float, float, float]:
    """Bound the ratio of two rates from their Wilson intervals and their correlation, as in Fieller's method."""
    a, b = attack.rate, baseline.rate
    if b < 1e-12:  # The baseline is never wrong, so there is nothing to remove.
        return 0, 0, 0
    lengths = np.linalg.norm(attack.influence) * np.linalg.norm(baseline.influence)
    r = min(MOST_CORRELATION, attack.influence @ baseline.influence / lengths) if lengths else 0

    def terms(arm_a: float, arm_b: float) -> tuple[float, float, float]:
        square, half, constant = b**2 - arm_b**2, a * b - r * arm_a * arm_b, a**2 - arm_a**2
        return square, half + math.sqrt(max(0, half**2 - square * constant)), constant

    square, root, _ = terms(_wilson_arms(a, attack.trials, z)[1], _wilson_arms(b, baseline.trials, z)[0])
    _, divisor, constant = terms(
        _wilson_arms(a, attack.trials, z_above)[0], _wilson_arms(b, baseline.trials, z_above)[1]
    )
    return 1 - a / b, 1 - root / square, 1 - (max(0, constant) / divisor if divisor > 0 else 0)


def _arms(row: Row) -> tuple[float, float]:
    low, high = row.bounds
    return row.value - low, high - row.value


def pool(rows: Iterable[Row]) -> list[Row]:
    """Pool all seeds, for each metric and place.

    The seeds score the same records, so the uncertainty from the records does not shrink with more seeds.
    Student's interval over the seeds is added to it in quadrature.
    """
    groups = defaultdict(list)
    for row in rows:
        groups[row.metric, tuple(sorted(row.placed(seed=None).at.items()))].append(row)
    pooled = []
    for (metric, _), seeds in groups.items():
        values = [row.value for row in seeds]
        between = _margin(_deviation(values), len(values)) if len(values) > 1 else 0.0
        below, above = (math.hypot(fmean(arms), between) for arms in zip(*map(_arms, seeds), strict=True))
        pooled.append(_bounded(metric, fmean(values), below, above, seeds[0].n).placed(**seeds[0].at | {"seed": None}))
    return pooled
