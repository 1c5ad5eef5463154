"""This module splits a table into training, validation and test rows, with each person's rows on one side."""

from dataclasses import dataclass, replace

import numpy as np

from ...base.errors import LeaklabError
from ...data.encoding import RowEncoder
from ...data.tables import Column, Table
from ...engine.tensors import derive_seed
from ..marks import WITHDREW, unmarked
from ..parts import LISTED
from ..spec import UnlearnSpec

TEST_SHARE, VALIDATION_SHARE = 0.2, 0.1


@dataclass(frozen=True)
class Rows:
    values: np.ndarray  # (rows, columns), as in the table
    x: np.ndarray  # (rows, d), encoded, with a last feature of ones
    y: np.ndarray  # bool
    people: np.ndarray  # whose row it is: counted from 0, in order

    def __getitem__(self, rows: np.ndarray) -> "Rows":
        return Rows(self.values[rows], self.x[rows], self.y[rows], self.people[rows])

    @property
    def first(self) -> np.ndarray:
        """Return each person's first row."""
        return np.flatnonzero(np.diff(self.people, prepend=-1))


@dataclass(frozen=True)
class Data:
    encoder: RowEncoder  # Its scale is fixed before training, and no request changes it.
    outcome: Column
    train: Rows
    validation: Rows  # empty in a run that does not tune
    test: Rows
    listed: np.ndarray | None = None  # a mask of the training rows whose people a user's list names

    @property
    def sources(self) -> np.ndarray:
        """Return the column that each of the d features comes from, and -1 for the ones."""
        return np.append(self.encoder.sources, -1)

    def with_training_rows(self, at: np.ndarray, values: np.ndarray, y: np.ndarray) -> "Data":
        """Return a copy in which some training rows are others."""
        rows = replace(self.train, values=self.train.values.copy(), x=self.train.x.copy(), y=self.train.y.copy())
        rows.values[at], rows.x[at], rows.y[at] = values, features(self.encoder, values), y
        return replace(self, train=rows)


def features(encoder: RowEncoder, values: np.ndarray) -> np.ndarray:
    """Encode the rows, and add a last feature of ones."""
    return np.pad(encoder.encode(values), ((0, 0), (0, 1)), constant_values=1)


def prepare(spec: UnlearnSpec, table: Table) -> Data:
    """Make one split, which serves all seeds. The people on a user's list come last, so that they are in training."""
    table, marks = unmarked(table) if spec.forget == LISTED else (table, {})
    people = np.arange(len(table.labels)) if table.people is None else table.people
    queue = np.random.default_rng(derive_seed(spec.seed, "test rows")).permutation(people.max() + 1)
    if marks:
        queue = queue[np.argsort(np.isin(queue, people[marks[WITHDREW] > 0]), kind="stable")]
    turn = np.argsort(queue)[people]
    order = np.argsort(turn, kind="stable")[: spec.rows]
    shares = (TEST_SHARE, TEST_SHARE + VALIDATION_SHARE if spec.tune else TEST_SHARE)
    ends = np.searchsorted(turn[order], [round(share * (turn[order[-1]] + 1)) for share in shares])
    test, validation, train = np.split(order, ends)
    if any(np.ptp(table.labels[part]) == 0 for part in (test, train)):
        raise LeaklabError("The training or the test rows hold one class only; raise the setting 'rows'.")
    encoder = RowEncoder.fit(table.columns, table.values[train])

    def rows(part: np.ndarray) -> Rows:
        whose = np.unique(turn[part], return_inverse=True)[1]
        return Rows(table.values[part], features(encoder, table.values[part]), table.labels[part] > 0, whose)

    listed = marks[WITHDREW][train] > 0 if marks else None
    return Data(encoder, table.outcome, rows(train), rows(validation), rows(test), listed)
