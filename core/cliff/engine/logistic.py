"""This module holds our logistic probe.

It keeps the proportions between an embedding's numbers, which the linear probe evens out, and it learns a sharp
boundary from fewer rows.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ...data.encoding import RowEncoder
from ...data.tables import Column
from ...work import Progress
from .cells import classes
from .threat import Attacker, Recovery, Targets


def attack(attacker: Attacker, targets: Targets, progress: Progress) -> Recovery:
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
                [_scores(column, x, cells, new) for column, cells in zip(attacker.hidden, secrets.T, strict=True)]
            )
        )
    return Recovery(RowEncoder.unscaled(attacker.hidden).decode(np.stack(by_k)), scores=np.stack(by_k))


def _scores(column: Column, x: np.ndarray, cells: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Return each category's probability or, for a number, its quarters' medians weighted by theirs."""
    x, cells = x[np.isfinite(cells)], cells[np.isfinite(cells)]
    labels = classes(column, cells)
    used = np.unique(labels)
    chances = np.ones((len(new), len(used)))
    if len(used) > 1:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            chances = LogisticRegression(max_iter=200).fit(x, labels).predict_proba(new)
    if column.categories:
        return chances @ np.eye(len(column.categories))[used]
    return chances @ np.array([[np.median(cells[labels == label])] for label in used])
