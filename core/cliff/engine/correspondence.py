"""This module tests whether a user's embeddings belong to the table's rows, by reading the table from them.

A column counts only if each row's own embedding tells it better than that of a row nearby. Two files that are merely
sorted alike would otherwise seem to correspond.
"""

from dataclasses import replace

import numpy as np
from scipy import stats

from ...data.encoding import RowEncoder
from ...data.tables import Table
from ..details import Correspondence
from .cells import classes, secrets_of
from .linear import filled
from .probes import KERNEL, PLAIN, SUMMARIES, best_estimates, views
from .split import Split
from .threat import Attacker, Targets

LUCK = 0.001  # This is the chance that embeddings which hold nothing of the table seem to.
STRETCHES, APART = 8, 4  # Two stretches of the file differ when they lie this many standard errors apart.
MOST_COLUMNS, MOST_VALUES = 100, 5


def correspondence(table: Table, split: Split, attacker: Attacker, targets: Targets) -> Correspondence:
    """Try a linear probe, and the slower readings only if that finds nothing."""
    answers, order = _answers(table), np.argsort(split.targets)
    taught, nothing = answers[split.reference], [np.empty((len(rows), 0)) for rows in (split.reference, order)]
    attacker = replace(attacker, siblings=None)  # Each vector must belong to its own row.
    for readings in ([PLAIN], [*KERNEL, *SUMMARIES]):
        estimates = best_estimates(list(views(readings, attacker, targets, taught)), nothing, taught, attacker.people)
        agreement = _steps(estimates[order]) * _steps(answers[split.targets[order]])
        evidence = agreement.sum(axis=0) / np.linalg.norm(agreement, axis=0).clip(min=1e-300)
        if evidence.max() > stats.norm.isf(LUCK / 2 / len(evidence)):
            return "partial" if _fades(agreement[:, evidence.argmax()]) else "shown"
    return "none"


def _answers(table: Table) -> np.ndarray:
    """Return what might be read: the target, each secret's values, and the first other columns."""
    secrets, code = secrets_of(table), RowEncoder.fit(table.columns, table.values)
    answers = [np.where(table.labels < 0, np.nan, table.labels)]
    for codes, groups in zip(secrets.codes.T, secrets.groups, strict=True):
        answers += [group.holds(codes) for group in groups if group.kind != "narrow" or group.side]
    for column, cells in list(zip(code.columns, table.values.T, strict=True))[:MOST_COLUMNS]:
        parts = classes(column, cells, 20)
        answers += (
            [parts == each for each in np.bincount(parts).argsort()[-MOST_VALUES:]] if column.categories else [parts]
        )
    return filled(np.column_stack(answers).astype(float))


def _steps(rows: np.ndarray) -> np.ndarray:
    """Return the difference within each pair of neighbouring rows."""
    return rows[1::2] - rows[:-1:2]


def _fades(agreement: np.ndarray) -> bool:
    """Tell whether some stretch of the file reads far worse than another, as it does after a row has slipped."""
    agreement = agreement[agreement != 0]
    if len(agreement) < 10 * STRETCHES:
        return False
    means = np.array([each.mean() for each in np.array_split(agreement, STRETCHES)])
    error = agreement.std() * np.sqrt(2 * STRETCHES / len(agreement))
    return bool(means.max() - means.min() > APART * error and means.min() < means.max() / 4)
