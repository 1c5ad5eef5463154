"""This module finds out which class a model's probabilities are for, and which other columns hold predictions."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.stats import rankdata

from ...base.errors import LeaklabError

CLEARLY = 7  # standard errors of an AUC. With two classes, that is an AUC which lies 3.5 of them under chance.
COPIES, FOLLOWS = 0.9, 0.3  # These are rank correlations of a column with a model's answers.


def two_columns(
    probabilities: Mapping[str, np.ndarray], labels: np.ndarray, withdrew: np.ndarray
) -> dict[str, np.ndarray]:
    """Where a model gives one probability for two classes, add the other's.

    The model before was trained on these people, and is better than chance. So it shows which class its probability is
    for, and the others follow it. If it gives both, the others are compared with it on those who did not withdraw.
    """
    before = probabilities["before"]

    def is_for_the_second(given: np.ndarray) -> bool:
        if before.ndim == 2:
            return bool(np.cov(given[~withdrew], before[~withdrew, 1])[0, 1] >= 0)
        return bool(np.cov(before, labels)[0, 1] >= 0 if labels.std() else (before.mean() > 0.5) == labels[0])

    return {
        name: given
        if given.ndim == 2
        else np.column_stack([1 - given, given] if is_for_the_second(given) else [given, 1 - given])
        for name, given in probabilities.items()
    }


def check_order(name: str, given: np.ndarray, labels: np.ndarray) -> None:
    """Refuse probabilities if two or more classes are clearly told better by another class's column."""
    classes, counts = np.unique(labels, return_counts=True)
    if len(classes) < 2:
        return
    ranks, others = (rankdata(given, axis=0) - 0.5) / len(labels), len(labels) - counts
    means = np.array([ranks[labels == label].mean(axis=0) for label in classes])
    aucs = 0.5 + (means - 0.5) * (len(labels) / others)[:, None]  # (classes, columns), each class against the rest
    places, best = linear_sum_assignment(aucs, maximize=True)
    gains = aucs[places, best] - aucs[places, classes]
    if (gains > CLEARLY * np.sqrt((1 / counts + 1 / others) / 12)).sum() < 2:
        return
    if given.shape[1] == 2:
        raise LeaklabError(
            f"'{name}' is wrong far more often than chance, so it is probably the probability of the other class; "
            "give every model's probability for the same class."
        )
    raise LeaklabError(
        f"'{name}' seems to give its classes in another order than the target's sorted values; put its columns in "
        "that order, or give it 'classes_' that hold the target's values."
    )


def holds_predictions(
    features: pd.DataFrame, answers: Sequence[np.ndarray], labels: np.ndarray, withdrew: np.ndarray
) -> list[str]:
    """Name the columns that restate a model's answers, as a logit or a loss does, or that remember as a model does."""
    confidences = [given[np.arange(len(labels)), labels] for given in answers]
    outputs = _standard_ranks(pd.DataFrame(np.column_stack([*answers, *confidences])))
    ranks, classes = _standard_ranks(features), answers[0].shape[1]

    def is_spare(name: str) -> bool:
        likeness = ranks[name].to_numpy() @ outputs.to_numpy() / len(labels)
        label = np.abs(likeness[:classes]).argmax()
        if np.abs(likeness).max() >= COPIES or abs(likeness[label]) < FOLLOWS:
            return bool(np.abs(likeness).max() >= COPIES)
        is_probability = features[name].dropna().between(0, 1).all() and features[name].nunique() > 2
        return _remembers(ranks[name] * likeness[label], labels == label, withdrew, is_probability)

    return list(filter(is_spare, features))


def _standard_ranks(columns: pd.DataFrame) -> pd.DataFrame:
    """Return ranks with a mean of 0 and a variance of 1. A blank cell and a constant column get 0."""
    ranks = columns.rank()
    return ((ranks - ranks.mean()) / ranks.std()).fillna(0)


def _remembers(score: pd.Series, in_class: np.ndarray, withdrew: np.ndarray, is_probability: bool) -> bool:
    """Tell whether a score for one class moves the withdrawn towards their own label, in that class and outside it.

    A difference between the people moves both the same way. A probability may also overshoot, and move both away.
    """
    inside, outside = (score[rows & withdrew].mean() - score[rows & ~withdrew].mean() for rows in (in_class, ~in_class))
    return bool(inside * outside < 0 and (inside > 0 or is_probability))
