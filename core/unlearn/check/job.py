"""This module turns the answers of a user's own models into the job that checks them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...base.errors import LeaklabError
from ...contract.auditing import AuditJob, Question
from ...data.own.fields import Field
from ...data.own.limits import MOST_CLASSES, MOST_USED_COLUMNS
from ...data.own.uploads import OwnData
from ...data.tables import Column, Table
from ...results import Origin
from ..marks import answer_mark, confidence_mark, marked
from ..parts import CHECKED, LISTED, OWN_MODEL
from ..spec import UnlearnSpec

FEWEST = 10  # people in each group
GROUPS = ("withdrawn", "unseen")
SETTINGS = {"model": OWN_MODEL, "forget": LISTED, "repeats": 1}


def check_job(
    features: Sequence[Field],
    rows: np.ndarray,
    labels: np.ndarray,
    withdrew: np.ndarray,
    probabilities: Mapping[str, np.ndarray],
    origin: Origin,
    settings: Mapping[str, Any] | None = None,
) -> AuditJob:
    """`rows` are places in the features. The other arrays have an entry for each of them."""
    for group, count in zip(GROUPS, (withdrew.sum(), (~withdrew).sum()), strict=True):
        if count < FEWEST:
            raise LeaklabError(f"'{group}' names {count} people with a target, and a check needs {FEWEST} or more.")
    if not 2 <= len(np.unique(labels[~withdrew])) <= MOST_CLASSES:
        raise LeaklabError(f"The target must have 2 to {MOST_CLASSES} classes among the unseen people.")
    used = [each for each in features if each.kind != "ignored" and not each.doubt][:MOST_USED_COLUMNS]
    values = np.array([each.values[rows] for each in used], float).reshape(len(used), len(rows)).T
    columns, marks = tuple(Column(each.name, (), 0, 0) for each in used), {}
    for argument, given in two_columns(probabilities, labels, withdrew).items():
        marks[confidence_mark(CHECKED[argument])] = given[np.arange(len(labels)), labels]
        marks[answer_mark(CHECKED[argument])] = given.argmax(axis=1)
    table = Table(columns, values, labels.astype(np.int64), (), (), Column("target", (), 0, 1))
    spec = Question(UnlearnSpec.study, settings=settings or {}).spec(UnlearnSpec, SETTINGS)
    return AuditJob.of(spec, OwnData(marked(table, withdrew, marks), origin))


def two_columns(
    probabilities: Mapping[str, np.ndarray], labels: np.ndarray, withdrew: np.ndarray
) -> dict[str, np.ndarray]:
    """Where a model gives one probability for two classes, add the other's.

    The model before was trained on these people, and is better than chance. So it shows which class its probability is
    for, and the others follow it. If it gives both, the others are compared with it on the unseen people.
    """
    before = probabilities["before"]

    def is_for_the_second(given: np.ndarray) -> bool:
        pair = (before, labels) if before.ndim == 1 else (given[~withdrew], before[~withdrew, 1])
        return len(pair[0]) < 2 or bool(np.cov(*pair)[0, 1] >= 0)

    return {
        name: given
        if given.ndim == 2
        else np.column_stack([1 - given, given] if is_for_the_second(given) else [given, 1 - given])
        for name, given in probabilities.items()
    }
