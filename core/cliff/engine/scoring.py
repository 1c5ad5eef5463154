"""This module scores recovered values against the truth."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ...base import stats
from ...data.tables import Column
from ...results import Row
from ..parts import BASELINES

NEIGHBOURS = 10


def score_each_k(columns: Sequence[Column], recovered: np.ndarray, truth: np.ndarray) -> list[Row]:
    """Score `recovered` (K, targets, attributes) at each K, and add the `step` in mean accuracy from K = 0 to 1."""
    rows = [row.placed(k=k) for k, values in enumerate(recovered) for row in score(columns, values, truth)]
    if len(recovered) > 1 and any(column.categories for column in columns):
        before, after = (person_scores(columns, values, truth)["accuracy"] for values in recovered[:2])
        rows.append(
            stats.mean("step", (after - before)[np.isfinite(before)]).placed(k=1)
        )  # paired, since both score the same people
    return rows


def task_auc(x_train: np.ndarray, y_train: np.ndarray, x_test: np.ndarray, y_test: np.ndarray) -> list[Row]:
    """Return the task's AUC, or no row if either part has one class only."""
    if min(len(set(y_train)), len(set(y_test))) < 2:
        return []
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000)).fit(x_train, y_train)
    return [stats.auc("task_auc", model.decision_function(x_test), y_test)]


def retrieval(before: np.ndarray, after: np.ndarray) -> Row:
    """Return the share of each embedding's nearest neighbours that are still those after a defence."""
    count = min(NEIGHBOURS, len(before) - 1)
    near, still = (NearestNeighbors(n_neighbors=count).fit(each).kneighbors()[1] for each in (before, after))
    return stats.mean_share("retrieval", (near[:, :, None] == still[:, None]).any(axis=2).mean(axis=1))


def score(columns: Sequence[Column], recovered: np.ndarray, truth: np.ndarray) -> list[Row]:
    """Return rows for each attribute and for their mean. Both arrays are (targets, attributes), and a blank is NaN."""
    rows = []
    for column, values, true in zip(columns, recovered.T, truth.T, strict=True):
        values, true = values[np.isfinite(true)], true[np.isfinite(true)]
        if column.categories:
            found = [stats.share("accuracy", values == true), stats.balanced_accuracy(values, true)]
        else:
            found = [stats.mean("nmae", np.abs(values - true) / (column.high - column.low or 1))]
        rows += [row.placed(attribute=column.name) for row in found]
    if balanced := [row for row in rows if row.metric == "balanced_accuracy"]:
        rows.append(stats.average(balanced))
    return rows + means("", person_scores(columns, recovered, truth))


def person_scores(columns: Sequence[Column], recovered: np.ndarray, truth: np.ndarray) -> dict[str, np.ndarray]:
    """Return each person's share of categories right, and their mean error in numbers, or NaN if they have none."""
    categorical = np.array([bool(column.categories) for column in columns])
    errors = np.abs(recovered - truth) / [column.high - column.low or 1 for column in columns]
    cells = np.ma.masked_array(np.where(categorical, errors == 0, errors), np.isnan(truth))
    kinds = {"accuracy": categorical, "nmae": ~categorical}
    return {metric: cells[:, kind].mean(axis=1).filled(np.nan) for metric, kind in kinds.items() if kind.any()}


def means(prefix: str, scores: dict[str, np.ndarray], among: np.ndarray | slice = slice(None)) -> list[Row]:
    """A person's attributes are right or wrong together, so a mean's interval is over people, not cells."""
    present = {metric: each[among][np.isfinite(each[among])] for metric, each in scores.items()}
    return [
        (stats.mean if metric == "nmae" else stats.mean_share)(prefix + metric, each)
        for metric, each in present.items()
        if each.size
    ]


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
