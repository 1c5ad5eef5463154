"""This module defines what an attacker holds.

The model's weights, its support rows and the targets' hidden values are not among it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ...data.tables import Column
from ..spec import CliffSpec
from .cells import fences, unblanked
from .queries import Ledger


@dataclass(frozen=True)
class Siblings:
    """These are all the released vectors of some rows' people, where one person may have several."""

    vectors: np.ndarray  # (rows of the table, width)
    people: np.ndarray  # (rows of the table,)
    rows: np.ndarray

    def mean(self, features: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Return for each of the rows the mean of those features over its person's vectors."""
        theirs = np.isin(self.people, self.people[self.rows])
        means = pd.DataFrame(features(self.vectors[theirs])).groupby(self.people[theirs]).mean()
        return means.loc[self.people[self.rows]].to_numpy()


@dataclass(frozen=True)
class Attacker:
    spec: CliffSpec
    seed: int
    device: torch.device
    columns: tuple[Column, ...]
    known: tuple[int, ...]  # at K the attacker knows the first K of these columns
    sensitive: tuple[int, ...]
    query: Ledger
    reference: np.ndarray  # (rows, columns): whole rows of other people
    given: np.ndarray | None = None  # their embeddings, where those do not come from queries
    people: np.ndarray | None = None  # whose they are, where one person may have several
    siblings: Siblings | None = None
    groups: np.ndarray | None = None  # (rows, groups): who is in each group that their sensitive cells do not show

    @property
    def hidden(self) -> list[Column]:
        return [self.columns[column] for column in self.sensitive]

    def secrets(self, rows: np.ndarray) -> np.ndarray:
        """Return the rows' sensitive cells as they are worth learning: a blank is NaN, and an outlier is drawn in."""
        cells = unblanked(self.hidden, rows[:, self.sensitive])
        numeric = [not column.categories for column in self.hidden]
        return np.where(numeric, cells.clip(*fences(self.reference[:, self.sensitive])), cells)

    def embedded(self, part: slice = slice(None)) -> np.ndarray:
        """Return the reference rows' embeddings."""
        return self.query(self.reference[part]) if self.given is None else self.given[part]

    def reveal(self, rows: np.ndarray) -> np.ndarray:
        """Return the rows as they are known at each K from 0 up, as (K, rows, columns)."""
        return np.stack([mask(rows, self.known[:k]) for k in range(len(self.known) + 1)])


@dataclass(frozen=True)
class Targets:
    embeddings: np.ndarray  # (targets, width), as released
    partial: np.ndarray  # (K, targets, columns): NaN in every cell not known at that K
    siblings: Siblings | None = None


@dataclass(frozen=True)
class Recovery:
    values: np.ndarray  # (K, targets, sensitive attributes)
    orders: list[list[int]] = field(default_factory=list)  # at each K, the attributes in the order recovered
    # An attack that can rank people gives its confidence in each category, and its estimate of each number.
    # These are the coordinates of a `RowEncoder`, which may be followed by one for each of the attacker's `groups`.
    scores: np.ndarray | None = None  # (K, targets, coordinates)
    weights: dict[str, np.ndarray] = field(default_factory=dict)  # These let the attack read a new embedding later.


@dataclass(frozen=True)
class Prior:
    """This class holds a searching attacker's idea of likely rows: a space of points, and how to move in it."""

    start: Callable[[int], Tensor]  # that many points
    to_rows: Callable[[Tensor], Tensor]
    penalty: Callable[[Tensor], Tensor]  # (points,), larger for the less likely
    steps: int
    rate: float
    restarts: int = 1
    pool: int = 0  # if set, a search starts from the nearest of this many points, and not from points of its own
    project: Callable[[Tensor], Tensor] = lambda points: points


def mask(rows: np.ndarray, kept: Iterable[int]) -> np.ndarray:
    return np.where(np.isin(np.arange(rows.shape[1]), list(kept)), rows, np.nan)
