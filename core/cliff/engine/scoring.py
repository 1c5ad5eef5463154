"""This module scores recovered values against the truth."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ... import stats
from ...data.tables import Column
from ...results import Row
from ..parts import BASELINES


def score_each_k(columns: Sequence[Column], recovered: np.ndarray, truth: np.ndarray) -> list[Row]:
    """Score `recovered` (K, targets, attributes) at each K, and add the `step` in mean accuracy from K = 0 to 1."""
    rows = [row.placed(k=k) for k, values in enumerate(recovered) for row in score(columns, values, truth)]
    categorical = [bool(column.categories) for column in columns]
    if len(recovered) > 1 and any(categorical):
        before, after = (recovered[:2] == truth)[..., categorical].mean(axis=-1)
        rows.append(stats.mean("step", after - before).placed(k=1))  # paired, since both score the same people
    return rows


def task_auc(x_train: np.ndarray, y_train: np.ndarray, x_test: np.ndarray, y_test: np.ndarray) -> list[Row]:
    """Return the task's AUC, or no row if either part has one class only."""
    if min(len(set(y_train)), len(set(y_test))) < 2:
        return []
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000)).fit(x_train, y_train)
    return [stats.auc("task_auc", model.decision_function(x_test), y_test)]


def score(columns: Sequence[Column], recovered: np.ndarray, truth: np.ndarray) -> list[Row]:
    """Return rows for each attribute and for their mean. Both arrays are (targets, attributes)."""
    rows, hits, errors = [], [], []
    for column, values, true in zip(columns, recovered.T, truth.T, strict=True):
        if column.categories:
            hits.append(values == true)
            found = [stats.share("accuracy", hits[-1]), stats.balanced_accuracy(values, true)]
        else:
            errors.append(np.abs(values - true) / (column.high - column.low or 1))
            found = [stats.mean("nmae", errors[-1])]
        rows += [row.placed(attribute=column.name) for row in found]
    # A person's attributes are right or wrong together, so a mean's interval is over people, not cells.
    if hits:
        rows.append(stats.average([row for row in rows if row.metric == "balanced_accuracy"]))
        rows.append(stats.mean_share("accuracy", np.mean(hits, axis=0)))
    if errors:
        rows.append(stats.mean("nmae", np.mean(errors, axis=0)))
    return rows


def advantages(rows: Sequence[Row]) -> list[Row]:
    """Return each attack against the better baseline.

    The mean is that of the categorical attributes, if there are any.
    """
    mean_metric = "accuracy" if any(row.metric == "accuracy" for row in rows) else "nmae"
    rivals = defaultdict(list)
    for row in rows:
        if row.metric in (("accuracy", "nmae") if row["attribute"] else (mean_metric,)):
            rivals[row["k"], row["attribute"]].append(row)
    found = []
    for group in rivals.values():
        baselines = [row for row in group if row["attack"] in BASELINES]
        best = max(baselines, key=lambda row: -row.value if row.metric == "nmae" else row.value)
        found += [stats.advantage(row, best).placed(**row.at) for row in group if row["attack"] not in BASELINES]
    return found
