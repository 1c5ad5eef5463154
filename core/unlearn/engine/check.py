"""This module checks a user's own models, from their answers about people who withdrew, stayed or never took part.

There are no shadow models, so the attack only ranks people by the model's confidence in their own label. Everyone is
compared with unseen people of the same class, since a model is surer of some classes than of others.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.stats import rankdata
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from ...base import stats
from ...data.tables import Table
from ...results import Findings, Row
from ..marks import STAYED, WITHDREW, answer_mark, confidence_mark, unmarked
from ..parts import CHECKED, EXTREMES, FEWEST, ORDINARY
from ..spec import UnlearnSpec


@dataclass(frozen=True)
class Comparison:
    """This class compares one group with the unseen people, class by class. Both are masks of all the people."""

    group: np.ndarray
    unseen: np.ndarray
    labels: np.ndarray

    def like(self, other: Self) -> Self:
        """Keep only the classes of the other's group, if this group has enough people of those."""
        group = self.matched & np.isin(self.labels, self.labels[other.group])
        return replace(self, group=group) if group.sum() >= FEWEST else self

    @property
    def matched(self) -> np.ndarray:
        """Return a mask of those in the group who have an unseen person of their class."""
        return self.group & np.isin(self.labels, self.labels[self.unseen])

    def auc(self, metric: str, scores: np.ndarray, extreme: bool = False) -> Row:
        """Return the mean AUC of the classes, each weighted by its share of the group.

        With `extreme`, people are scored by how far their rank is from the middle. A method may push some people far
        down and leave the others on top, which only that score shows.
        """
        classes, counts = np.unique(self.labels[self.matched], return_counts=True)
        pools = [(self.group | self.unseen) & (self.labels == label) for label in classes]
        aucs = [_auc(scores[pool], self.group[pool], extreme) for pool in pools]
        value = float(np.average([row.value for row in aucs], weights=counts))
        arms = np.array([row.bounds for row in aucs]) - [[row.value] for row in aucs]
        below, above = np.linalg.norm(arms * counts[:, None] / counts.sum(), axis=0).tolist()
        return Row(metric, value, max(0, value - below), min(1, value + above), int(np.sum(pools)))


def _auc(scores: np.ndarray, positive: np.ndarray, extreme: bool) -> Row:
    """Return one class's AUC. One person on either side gives it no variance, so its interval is then everything."""
    ranks = rankdata(np.abs(rankdata(scores) - (len(scores) + 1) / 2) if extreme else scores)
    if min(positive.sum(), (~positive).sum()) > 1:
        return stats.auc("auc", ranks, positive)
    return Row("auc", (ranks[positive].mean() - (positive.sum() + 1) / 2) / (~positive).sum(), 0, 1)


def check(spec: UnlearnSpec, marked: Table, *_: object) -> Findings:
    """Attack each model, with those who stayed as the control, and test whether the groups differ anyway."""
    table, marks = unmarked(marked)
    labels, withdrew = table.labels, marks[WITHDREW] > 0
    stayed = marks.get(STAYED, np.zeros(len(labels))) > 0  # A job of an earlier release has no such mark.
    unseen = ~withdrew & ~stayed
    leavers, stayers = Comparison(withdrew, unseen, labels), Comparison(stayed, unseen, labels)
    sure = {name: marks[confidence_mark(name)] for name in CHECKED.values() if confidence_mark(name) in marks}
    answers = {name: marks[answer_mark(name)] for name in sure}
    rows = [_difference(table, leavers, spec.seed), *_constant(labels[unseen]), *_damage(answers, leavers, stayers)]
    for name, confidence in sure.items():
        found = [*_attacks(confidence, leavers, stayers), *_gaps(confidence, sure.get("retrain"), leavers)]
        found += _usefulness(confidence[unseen], answers[name][unseen], labels[unseen])
        rows += [row.placed(method=name) for row in (*found, stats.mean("confidence", confidence[withdrew]))]
    details = {
        "train_rows": len(labels),
        "train_people": int((~stayed).sum()),
        "forgotten_people": [int(withdrew.sum())],
        "classes": max(2, len(np.unique(labels[unseen]))),
        "stayed": int(stayers.matched.sum()),
        "unmatched": int((withdrew & ~leavers.matched).sum()),
        "differs_most": _differs_most(table, leavers),
    }
    return Findings(rows, details)


def _attacks(confidence: np.ndarray, leavers: Comparison, stayers: Comparison) -> Iterator[Row]:
    yield leavers.auc(ORDINARY.name, confidence)
    yield leavers.auc(EXTREMES.name, confidence, extreme=True)
    if stayers.matched.sum() >= FEWEST:
        yield stayers.like(leavers).auc(ORDINARY.control, confidence)


def _damage(answers: dict[str, np.ndarray], leavers: Comparison, stayers: Comparison) -> Iterator[Row]:
    """Measure whether the model after collapsed on the classes that stayed, and still answers those that did not."""
    labels = leavers.labels
    kept = np.isin(labels, labels[stayers.group])
    if (lost := leavers.group & ~kept).sum() >= FEWEST and kept.any():
        yield stats.share("lost_class_accuracy", answers["own"][lost] == labels[lost]).placed(method="own")
    if (rows := leavers.unseen & kept).any():
        before, after = (stats.balanced_accuracy(answers[name][rows], labels[rows]) for name in ("original", "own"))
        chance = 1 / len(np.unique(labels))
        collapsed = before.exceeds(after) and after.value - chance <= (before.value - chance) / 2
        yield stats.exact("collapsed", collapsed, int(rows.sum())).placed(method="own")


def _constant(labels: np.ndarray) -> list[Row]:
    """Return the scores of always saying yes, where yes is the rarer of two classes."""
    if not np.array_equal(np.unique(labels), [0, 1]) or labels.mean() > 0.5:
        return []
    return [row.placed(method="constant") for row in stats.detection(np.ones(len(labels), bool), labels > 0)]


def _usefulness(confidence: np.ndarray, answers: np.ndarray, labels: np.ndarray) -> list[Row]:
    rows = [stats.balanced_accuracy(answers, labels), stats.share("accuracy", answers == labels)]
    if not np.array_equal(np.unique(labels), [0, 1]):
        return rows
    auc = stats.auc("auc", np.where(labels, confidence, 1 - confidence), labels)
    return [*rows, *stats.detection(answers == 1, labels == 1), auc]


def _gaps(confidence: np.ndarray, retrained: np.ndarray | None, leavers: Comparison) -> list[Row]:
    if retrained is None:
        return []
    groups = {"residual": leavers.group, "test_residual": leavers.unseen}
    return [stats.root_mean_square(metric, (confidence - retrained)[rows]) for metric, rows in groups.items()]


def _difference(table: Table, leavers: Comparison, seed: int) -> Row:
    """Return how well the withdrawn are told from the unseen of their class by their own columns, with no model."""
    trees = HistGradientBoostingClassifier(
        max_depth=3, max_iter=20, learning_rate=0.2, min_samples_leaf=5, early_stopping=False, random_state=0
    )
    rows, scores = leavers.group | leavers.unseen, np.zeros(len(table.labels))
    x, folds = np.column_stack([_filled(table), table.labels]), StratifiedKFold(5, shuffle=True, random_state=seed)
    scores[rows] = cross_val_predict(trees, x[rows], leavers.group[rows], cv=folds, method="decision_function")
    return leavers.auc("difference_auc", scores)


def _filled(table: Table) -> np.ndarray:
    """Return the table's values with each blank as the lowest of all, so that being blank can tell people apart."""
    return np.nan_to_num(table.values, nan=float(np.finfo(np.float32).min))


def _differs_most(table: Table, leavers: Comparison) -> str:
    """Name the column that alone tells the two groups apart best, if there is a column."""
    gaps = [abs(leavers.auc("auc", values).value - 0.5) for values in _filled(table).T]
    return table.columns[np.argmax(gaps)].name if gaps else ""
