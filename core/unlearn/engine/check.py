"""This module checks a user's own models, from their answers about people who withdrew and people who never took part.

There are no shadow models, so the attack only ranks people by the model's confidence in their own label.
"""

from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from ...base import stats
from ...data.tables import Table
from ...results import Findings, Row
from ..marks import WITHDREW, answer_mark, confidence_mark, unmarked
from ..parts import CHECKED, EXTREMES, ORDINARY
from ..spec import UnlearnSpec
from .following import CROWD


def check(spec: UnlearnSpec, marked: Table) -> Findings:
    table, marks = unmarked(marked)
    withdrew, labels = marks[WITHDREW] > 0, table.labels
    sure = {name: marks[confidence_mark(name)] for name in CHECKED.values() if confidence_mark(name) in marks}
    rows = [_difference(table, withdrew, spec.seed)]
    for name, confidence in sure.items():
        found = _attacks(confidence, labels, withdrew) + _gaps(confidence, sure.get("retrain"), withdrew)
        found += _usefulness(confidence[~withdrew], marks[answer_mark(name)][~withdrew], labels[~withdrew])
        rows += [row.placed(method=name) for row in (*found, stats.mean("confidence", confidence[withdrew]))]
    for audit, control in zip((ORDINARY, EXTREMES), _attacks(sure["original"], labels, withdrew), strict=True):
        rows.append(Row(audit.control, control.value, control.low, control.high, control.n, {"method": "own"}))
    if np.array_equal(np.unique(labels[~withdrew]), [0, 1]) and labels[~withdrew].mean() <= 0.5:
        rows += [
            row.placed(method="constant")
            for row in stats.detection(np.ones((~withdrew).sum(), bool), labels[~withdrew] > 0)
        ]
    sizes = {
        "train_rows": len(labels),
        "forgotten_rows": [int(withdrew.sum())],
        "classes": len(np.unique(labels[~withdrew])),
    }
    return Findings(rows, sizes | {"person": _follow({name: each[withdrew] for name, each in sure.items()})})


def _attacks(confidence: np.ndarray, labels: np.ndarray, withdrew: np.ndarray) -> list[Row]:
    """Score each person by their rank among those with the same label, and by how extreme that rank is.

    A method may push some people far down and leave the others on top, which only the second score shows.
    """
    ranks = np.zeros(len(labels))
    for label in np.unique(labels):
        ranks[labels == label] = (rankdata(confidence[labels == label]) - 0.5) / (labels == label).sum()
    return [
        stats.auc(ORDINARY.name, ranks, withdrew),
        stats.auc(EXTREMES.name, np.abs(ranks - 0.5).round(12), withdrew),
    ]


def _usefulness(confidence: np.ndarray, answers: np.ndarray, labels: np.ndarray) -> list[Row]:
    rows = [stats.balanced_accuracy(answers, labels), stats.share("accuracy", answers == labels)]
    if not np.array_equal(np.unique(labels), [0, 1]):
        return rows
    auc = stats.auc("auc", np.where(labels, confidence, 1 - confidence), labels)
    return [*rows, *stats.detection(answers == 1, labels == 1), auc]


def _gaps(confidence: np.ndarray, retrained: np.ndarray | None, withdrew: np.ndarray) -> list[Row]:
    if retrained is None:
        return []
    groups = {"residual": withdrew, "test_residual": ~withdrew}
    return [stats.root_mean_square(metric, (confidence - retrained)[rows]) for metric, rows in groups.items()]


def _difference(table: Table, withdrew: np.ndarray, seed: int) -> Row:
    """Return how well the two groups are told apart by their own columns and labels, with no model of the user's."""
    trees = HistGradientBoostingClassifier(
        max_depth=3, max_iter=20, learning_rate=0.2, min_samples_leaf=5, early_stopping=False, random_state=0
    )
    folds, x = StratifiedKFold(5, shuffle=True, random_state=seed), np.column_stack([table.values, table.labels])
    return stats.auc(
        "difference_auc", cross_val_predict(trees, x, withdrew, cv=folds, method="decision_function"), withdrew
    )


def _follow(sure: dict[str, np.ndarray]) -> dict[str, Any]:
    """The first person is the one whose score the retrained model, or else the model after, lowers the most."""
    drops = (sure["original"] - sure.get("retrain", sure["own"]))[:CROWD]
    order = np.roll(np.arange(len(drops)), -drops.argmax())
    return {"among": len(drops), "scores": [{name: each[order].round(3).tolist() for name, each in sure.items()}]}
