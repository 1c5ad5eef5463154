"""This module computes 95% intervals and advantage, once for all studies."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from .metrics import scale_of
from .results import Row

Z = float(stats.norm.ppf(0.975))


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


def _wilson(metric: str, value: float, trials: float, n: int) -> Row:
    centre = (value + Z**2 / (2 * trials)) / (1 + Z**2 / trials)
    half = Z * math.sqrt(value * (1 - value) / trials + Z**2 / (4 * trials**2)) / (1 + Z**2 / trials)
    return _bounded(metric, value, max(0, value - centre + half), max(0, centre + half - value), n)


def exact(metric: str, value: float, n: int) -> Row:
    """Return a number that was counted or derived, not sampled."""
    return Row(metric, float(value), float(value), float(value), n)


def share(metric: str, hits: ArrayLike) -> Row:
    """Return the share of records that are hits, with Wilson's interval."""
    hits = np.asarray(hits)
    return _wilson(metric, float(hits.mean()), hits.size, hits.size)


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
    ranks = stats.rankdata(scores)
    # For each record, the share of the other group that scores below it.
    over = (ranks[positive] - stats.rankdata(scores[positive])) / (~positive).sum()
    under = (ranks[~positive] - stats.rankdata(scores[~positive])) / positive.sum()
    value, variance = float(over.mean()), float(over.var() / over.size + under.var() / under.size)
    trials = value * (1 - value) / variance if variance > 1e-15 else min(over.size, under.size)
    return _wilson(metric, value, trials, scores.size)


def advantage(score: Row, baseline: Row) -> Row:
    """Return the share of the baseline's error that an attack removes. Both intervals carry over, to first order."""
    error, baseline_error = (row.value if row.metric == "nmae" else 1 - row.value for row in (score, baseline))
    if baseline_error == 0:  # the baseline is never wrong, so there is nothing to remove
        return exact("advantage", 0, score.n or 0)
    ratio = error / baseline_error
    margin = math.hypot(max(_arms(score)), ratio * max(_arms(baseline))) / baseline_error
    return _bounded("advantage", 1 - ratio, margin, margin, score.n)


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
