"""This module holds our two attacks that are scikit-learn's classifiers, one for each secret and K.

The logistic probe keeps the proportions between an embedding's numbers, which the linear probe evens out, and it learns
a sharp boundary from fewer rows. Boosted trees find what a few of the numbers give away together.
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ...base.progress import Progress
from ...data.encoding import RowEncoder
from ...data.tables import Column
from .cells import classes
from .threat import Attacker, Recovery, Targets


def logistic(attacker: Attacker, targets: Targets, progress: Progress) -> Recovery:
    return _attack(partial(LogisticRegression, max_iter=200), attacker, targets, progress)


def boosting(attacker: Attacker, targets: Targets, progress: Progress) -> Recovery:
    settings = {"max_iter": 60, "max_leaf_nodes": 15, "max_bins": 31, "early_stopping": False, "random_state": 0}
    return _attack(partial(HistGradientBoostingClassifier, **settings), attacker, targets, progress)


def _attack(classifier: Callable[[], Any], attacker: Attacker, targets: Targets, progress: Progress) -> Recovery:
    embedded, secrets = attacker.embedded(), attacker.secrets(attacker.reference)
    code, centre, scale = RowEncoder.fit(attacker.columns, attacker.reference), embedded.mean(0), embedded.std(0).max()

    def inputs(embeddings: np.ndarray, partial: np.ndarray) -> np.ndarray:
        return np.hstack(
            [(embeddings - centre) / (scale or 1), code.encode(partial)[:, np.isin(code.sources, attacker.known)]]
        )

    by_k = []
    for (taught, asked), _ in progress.each([*zip(attacker.reveal(attacker.reference), targets.partial, strict=True)]):
        x, new = inputs(embedded, taught), inputs(targets.embeddings, asked)
        by_k.append(
            np.hstack(
                [
                    _scores(classifier(), column, x, cells, new)
                    for column, cells in zip(attacker.hidden, secrets.T, strict=True)
                ]
            )
        )
    return Recovery(RowEncoder.unscaled(attacker.hidden).decode(np.stack(by_k)), scores=np.stack(by_k))


def _scores(classifier: Any, column: Column, x: np.ndarray, cells: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Return each category's probability or, for a number, its quarters' medians weighted by theirs."""
    x, cells = x[np.isfinite(cells)], cells[np.isfinite(cells)]
    labels = classes(column, cells)
    used = np.unique(labels)
    chances = np.ones((len(new), len(used)))
    if len(used) > 1:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            chances = classifier.fit(x, labels).predict_proba(new)
    if column.categories:
        return chances @ np.eye(len(column.categories))[used]
    return chances @ np.array([[np.median(cells[labels == label])] for label in used])
