"""A table as the models see it: training, validation and test rows, with each person's rows on one side."""

from dataclasses import dataclass, replace

import numpy as np

from ..data.tables import Column, Table, one_hot
from ..errors import LeaklabError
from ..specs import UnlearnSpec
from ..tensors import derive_seed

TEST_SHARE, VALIDATION_SHARE = 0.2, 0.1


@dataclass(frozen=True)
class Rows:
    values: np.ndarray  # (rows, columns), as in the table
    x: np.ndarray  # (rows, d), encoded, with a last feature of ones
    y: np.ndarray  # bool
    people: np.ndarray  # whose row it is: counted from 0, in order

    @property
    def first(self) -> np.ndarray:
        """Each person's first row."""
        return np.flatnonzero(np.diff(self.people, prepend=-1))


@dataclass(frozen=True)
class Encoding:
    """Numeric columns are standardised. The scale is fixed before training, and no request changes it."""

    columns: tuple[Column, ...]
    centre: np.ndarray
    deviation: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        numeric = [not column.categories for column in self.columns]
        scaled = np.where(numeric, (values - self.centre) / np.where(self.deviation > 0, self.deviation, 1), values)
        return np.pad(one_hot(self.columns, scaled), ((0, 0), (0, 1)), constant_values=1)

    @property
    def sources(self) -> np.ndarray:
        """(d,) the column that each feature comes from; -1 for the ones."""
        widths = [len(column.categories) or 1 for column in self.columns]
        return np.append(np.repeat(np.arange(len(widths)), widths), -1)


@dataclass(frozen=True)
class Data:
    encoding: Encoding
    outcome: Column
    train: Rows
    validation: Rows  # empty in a run that does not tune
    test: Rows

    def with_training_rows(self, at: np.ndarray, values: np.ndarray, y: np.ndarray) -> "Data":
        """A copy in which some training rows are others."""
        rows = replace(self.train, values=self.train.values.copy(), x=self.train.x.copy(), y=self.train.y.copy())
        rows.values[at], rows.x[at], rows.y[at] = values, self.encoding(values), y
        return replace(self, train=rows)


def prepare(spec: UnlearnSpec, table: Table) -> Data:
    """One split for all seeds."""
    people = np.arange(len(table.labels)) if table.people is None else table.people
    turn = np.argsort(np.random.default_rng(derive_seed(spec.seed, "test rows")).permutation(people.max() + 1))[people]
    order = np.argsort(turn, kind="stable")[: spec.rows]
    shares = (TEST_SHARE, TEST_SHARE + VALIDATION_SHARE * spec.tune)
    ends = np.searchsorted(turn[order], [round(share * (turn[order[-1]] + 1)) for share in shares])
    test, validation, train = np.split(order, ends)
    if any(np.ptp(table.labels[part]) == 0 for part in (test, train)):
        raise LeaklabError("The training or the test rows hold one class only; raise the setting 'rows'.")
    encoding = Encoding(table.columns, table.values[train].mean(axis=0), table.values[train].std(axis=0))

    def rows(part: np.ndarray) -> Rows:
        whose = np.unique(turn[part], return_inverse=True)[1]
        return Rows(table.values[part], encoding(table.values[part]), table.labels[part] > 0, whose)

    return Data(encoding, table.outcome, rows(train), rows(validation), rows(test))
