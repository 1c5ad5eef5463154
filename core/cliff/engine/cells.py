"""This module says how a secret's cells count: blanks not at all, outliers as ordinary extremes, numbers by rank."""

from collections.abc import Sequence

import numpy as np

from ...data.groups import Secrets, divide
from ...data.own.roles import BLANK
from ...data.tables import Column, Table

TAIL = 0.05  # Up to this share of a column's distinct values, at each end, may be outliers.


def blank_codes(columns: Sequence[Column]) -> np.ndarray:
    """Return what stands for a blank cell in each column, or NaN if nothing does."""
    return np.array(
        [each.categories.index(BLANK) if BLANK in each.categories else each.blank for each in columns], float
    )


def unblanked(columns: Sequence[Column], cells: np.ndarray) -> np.ndarray:
    return np.where(cells == blank_codes(columns), np.nan, cells)


def secrets_of(table: Table) -> Secrets:
    """Return the groups that came with a user's table, or else those of the table's own cells."""
    if table.codes is not None and table.groups is not None:
        return Secrets(table.codes, table.groups)
    columns, nothing = [table.columns[column] for column in table.sensitive], np.full(len(table.labels), np.nan)
    found = [
        divide(nothing, cells, column.categories, False) if column.categories else divide(cells, nothing, (), False)
        for column, cells in zip(columns, unblanked(columns, table.values[:, table.sensitive]).T, strict=True)
    ]
    return Secrets(np.column_stack([codes for codes, _ in found]), tuple(tuple(groups) for _, groups in found))


def fences(cells: np.ndarray, spans: float = 1) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's bounds for outliers, which lie that many spans of its ordinary values beyond them."""

    def of(distinct: np.ndarray) -> tuple[float, float]:
        tail = int(np.ceil(TAIL * (len(distinct) - 1)))
        low, high = distinct[tail], distinct[-1 - tail]
        reach = spans * max(high - low, np.diff(distinct).min(initial=np.inf))
        return low - reach, high + reach

    low, high = np.transpose([of(np.unique(column).astype(float)) for column in cells.T])
    return low, high


def classes(column: Column, cells: np.ndarray, parts: int = 4) -> np.ndarray:
    """Return each cell's category or, for a number, which of that many equal parts it lies in. Ties share a part."""
    if column.categories:
        return cells.astype(int)
    edges = np.quantile(cells, np.arange(1, parts) / parts, method="lower")
    edges = np.minimum(edges, cells[cells < cells.max()].max(initial=-np.inf))  # The highest part is never empty.
    return np.unique(edges).searchsorted(cells)
