"""This module holds our two attacks that are scikit-learn's classifiers, one for each secret and K.

The logistic probe keeps the proportions between an embedding's numbers, which the linear probe evens out, and it learns
a sharp boundary from fewer rows. Boosted trees find what a few of the numbers give away together.
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from ...base.progress import Progress
from ...data.encoding import RowEncoder
from ...data.tables import Column
from .cells import classes
from .threat import Attacker, Recovery, Targets

Choice = Callable[[np.ndarray, np.ndarray], np.ndarray | slice]  # It gets embeddings and labels, and picks numbers.
ALONE, IN_PAIRS, BINS, MOST_CLASSES = 16, 16, 6, 8  # The trees get so many numbers, which are chosen with so many bins.


def logistic(attacker: Attacker, targets: Targets, progress: Progress) -> Recovery:
    return _attack(partial(LogisticRegression, max_iter=200), lambda *_: slice(None), attacker, targets, progress)


def boosting(attacker: Attacker, targets: Targets, progress: Progress) -> Recovery:
    settings = {"max_iter": 40, "max_leaf_nodes": 8, "l2_regularization": 1, "learning_rate": 0.15}
    trees = partial(HistGradientBoostingClassifier, early_stopping=False, random_state=0, **settings)
    return _attack(trees, telling_numbers, attacker, targets, progress)


def telling_numbers(embeddings: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Pick the numbers that go most with some class: by their chi-squared over bins, and by their products in pairs."""
    if embeddings.shape[1] <= ALONE + IN_PAIRS:
        return np.arange(embeddings.shape[1])
    ranks = (rankdata(embeddings, axis=0) / len(embeddings) - 0.5).astype(np.float32)
    held = labels[:, None] == np.argsort(-np.bincount(labels))[: len(set(labels))]
    held, bins = StandardScaler().fit_transform(held).astype(np.float32), ((ranks + 0.5) * (BINS - 1e-3)).astype(int)
    inside = (bins == each for each in range(BINS))
    alone = sum(np.square(held.T @ each) / each.sum(axis=0).clip(min=1) for each in inside).max(axis=0)  # type: ignore[union-attr]
    in_pairs = np.max([np.abs((ranks.T * each) @ ranks).max(axis=0) for each in held.T[:MOST_CLASSES]], axis=0)
    return np.union1d(np.argsort(alone)[-ALONE:], np.argsort(in_pairs)[-IN_PAIRS:])


# These fits are many small products, between which NumPy's idle threads would spin and take the cores from the rest.
@threadpool_limits.wrap(limits=1, user_api="blas")  # type: ignore[untyped-decorator]
def _attack(
    classifier: Callable[[], Any], choose: Choice, attacker: Attacker, targets: Targets, progress: Progress
) -> Recovery:
    embedded, code = attacker.embedded(), RowEncoder.fit(attacker.columns, attacker.reference)
    taught, asked = (
        (each - embedded.mean(0)) / (embedded.std(0).max() or 1) for each in (embedded, targets.embeddings)
    )

    def of_secret(column: Column, cells: np.ndarray) -> np.ndarray:
        """Return the scores at each K."""
        present = np.isfinite(cells)
        labels = classes(column, cells[present]) if present.any() else np.empty(0, int)
        numbers, by_k = choose(taught[present], labels) if len(set(labels)) > 1 else slice(1), []
        for k, partial_rows in enumerate(targets.partial):
            shown = np.isin(code.sources, attacker.known[:k])
            x = np.hstack([taught[:, numbers], code.encode(attacker.reference)[:, shown]])[present]
            new = np.hstack([asked[:, numbers], code.encode(partial_rows)[:, shown]])
            by_k.append(_scores(classifier(), column, x, cells[present], labels, new))
        return np.stack(by_k)

    secrets = [*zip(attacker.hidden, attacker.secrets(attacker.reference).T, strict=True)]
    scores = np.concatenate([of_secret(*each) for each, _ in progress.each(secrets)], axis=-1)
    return Recovery(RowEncoder.unscaled(attacker.hidden).decode(scores), scores=scores)


def _scores(
    classifier: Any, column: Column, x: np.ndarray, cells: np.ndarray, labels: np.ndarray, new: np.ndarray
) -> np.ndarray:
    """Return each category's probability or, for a number, its quarters' medians weighted by theirs."""
    used = np.unique(labels)
    chances = np.ones((len(new), len(used)))
    if len(used) > 1:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            chances = classifier.fit(x, labels).predict_proba(new)
    if column.categories:
        return chances @ np.eye(len(column.categories))[used]
    return chances @ np.reshape([np.median(cells[labels == label]) for label in used], (-1, 1))
