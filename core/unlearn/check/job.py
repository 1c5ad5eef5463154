"""This module turns the answers of a user's own models into the job that checks them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ...base.errors import LeaklabError
from ...contract.auditing import AuditJob, Question
from ...data.own.fields import Field
from ...data.own.limits import MOST_CLASSES, MOST_USED_COLUMNS
from ...data.own.uploads import OwnData
from ...data.tables import Column, Table
from ...results import Origin
from ..marks import STAYED, answer_mark, confidence_mark, marked
from ..parts import CHECKED, FEWEST, LISTED, OWN_MODEL
from ..spec import UnlearnSpec
from .predictions import check_order, holds_predictions, two_columns

GROUPS = ("withdrawn", "unseen", "stayed")
SETTINGS = {"model": OWN_MODEL, "forget": LISTED, "repeats": 1}
MOST_STAYERS = 10_000  # of each class


@dataclass(frozen=True)
class People:
    """These are the people whom a check uses. Each array has an entry for each of them, in the table's order."""

    rows: np.ndarray  # These are their places in the table.
    labels: np.ndarray  # These are places among the target's sorted values.
    withdrew: np.ndarray
    stayed: np.ndarray
    untested: int  # So many more withdrew, and have no target.

    @property
    def unseen(self) -> np.ndarray:
        return ~self.withdrew & ~self.stayed


def choose_people(groups: Mapping[str, np.ndarray], labels: np.ndarray, scored: np.ndarray | bool = True) -> People:
    """Return the people who have a target, from a mask of each group's rows. A missing label is -1.

    Those who stayed are by default all others. They are only the control, so a sample of the `scored` ones will do.
    """
    for (first, ours), (second, theirs) in combinations(groups.items(), 2):
        if both := (ours & theirs).sum():
            raise LeaklabError(f"Nobody can be both {first} and {second}, and {both:,} of the rows are in both.")
    withdrew, unseen, known = groups["withdrawn"], groups["unseen"], labels >= 0
    for name in ("withdrawn", "unseen"):
        if (count := (groups[name] & known).sum()) < FEWEST:
            raise LeaklabError(f"'{name}' names {count} people with a target, and a check needs {FEWEST} or more.")
    others = pd.Series(labels)[groups.get("stayed", ~withdrew & ~unseen) & known & scored]
    sample = others.sample(frac=1, random_state=0).groupby(others).head(MOST_STAYERS).index
    rows = np.union1d(np.flatnonzero((withdrew | unseen) & known), sample)
    if not np.isin(labels[withdrew & known], labels[unseen]).any():
        raise LeaklabError("No unseen person has the class of anyone who withdrew; add unseen people of those classes.")
    if len(np.unique(labels[rows])) > MOST_CLASSES:
        raise LeaklabError(f"The target has more than {MOST_CLASSES} classes; a check takes a classifier with fewer.")
    return People(rows, labels[rows], withdrew[rows], np.isin(rows, sample), int((withdrew & ~known).sum()))


def origin_of(people: People, **facts: Any) -> Origin:
    """Return a check's origin, whose rows that are not usable are the withdrawn who could not be tested."""
    used = len(people.rows)
    return Origin(rows=used + people.untested, usable=used, used=used, **facts)


def check_job(
    people: People,
    probabilities: Mapping[str, np.ndarray],
    features: pd.DataFrame,
    origin: Origin,
    settings: Mapping[str, Any] | None = None,
) -> AuditJob:
    """Return the job that checks the models, whose probabilities have a row for each of the people.

    `features` has a row for each who withdrew or is unseen, since only those two groups must be alike.
    """
    answers, marks = two_columns(probabilities, people.labels, people.withdrew), {STAYED: people.stayed}
    for name, given in answers.items():
        check_order(name, given[~people.withdrew], people.labels[~people.withdrew])
        marks[confidence_mark(CHECKED[name])] = given[np.arange(len(given)), people.labels]
        marks[answer_mark(CHECKED[name])] = given.argmax(axis=1)
    labels, withdrew, *theirs = (each[~people.stayed] for each in (people.labels, people.withdrew, *answers.values()))
    spare = holds_predictions(features, theirs, labels, withdrew)  # Those differ by a model's memory alone.
    features = features.drop(columns=spare).reindex(range((~people.stayed).sum()))
    values = np.full((len(people.rows), features.shape[1]), np.nan)
    values[~people.stayed] = features
    columns = tuple(Column(name, (), 0, 0) for name in features)
    table = Table(columns, values, people.labels.astype(np.int64), (), (), Column("target", (), 0, 1))
    spec = Question(UnlearnSpec.study, settings=settings or {}).spec(UnlearnSpec, SETTINGS)
    data = OwnData(marked(table, people.withdrew, marks), origin.model_copy(update={"ignored": tuple(spare)}))
    return AuditJob.of(spec, data)


def features_of(fields: Sequence[Field], rows: np.ndarray | slice = slice(None)) -> pd.DataFrame:
    """Return those rows of the columns that can be read as numbers."""
    used = [each for each in fields if each.kind != "ignored" and not each.doubt][:MOST_USED_COLUMNS]
    return pd.DataFrame({each.name: each.values[rows] for each in used})
