"""This module defines which rows the model holds, which the attacker may learn from, and which are attacked."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.tables import Table
from ...engine.tensors import derive_seed
from ..spec import OWN_REFERENCE_SHARE, REFERENCE_SHARE, SUPPORT_SHARE, CliffSpec
from .cells import classes


@dataclass(frozen=True)
class Split:
    """This class holds row numbers. No row is in two parts."""

    support: np.ndarray
    reference: np.ndarray
    targets: np.ndarray

    def with_both_classes(self, labels: np.ndarray) -> "Split":
        """Where a rare class missed the support rows, one of its reference rows changes places with one of them."""
        others = np.flatnonzero(~np.isin(labels[self.reference], labels[self.support]))
        if not len(self.support) or not len(others):
            return self
        support, reference = self.support.copy(), self.reference.copy()
        support[0], reference[others[0]] = reference[others[0]], support[0]
        return Split(support, reference, self.targets)


def split_table(spec: CliffSpec, table: Table, seed: int) -> Split:
    """A table of the catalogue is split at random, as in the authors' code, and a user's by its people and secrets."""
    split = split_people(spec, table, seed) if spec.is_own else split_rows(spec, len(table.labels), seed)
    return split.with_both_classes(table.labels)


def _sizes(spec: CliffSpec, count: int) -> tuple[int, int, int]:
    shares = (SUPPORT_SHARE, REFERENCE_SHARE) if spec.has_support else (0, OWN_REFERENCE_SHARE)
    support = min(spec.support_rows, round(shares[0] * count))
    reference = min(spec.reference_rows, round(shares[1] * count))
    return support, reference, min(spec.target_rows, count - support - reference)


def split_rows(spec: CliffSpec, count: int, seed: int) -> Split:
    """Every repeat attacks the same targets, and draws its own support and reference rows from the rest."""
    support, reference, attacked = _sizes(spec, count)
    targets, rest = np.split(np.random.default_rng(derive_seed(spec.seed, "targets")).permutation(count), [attacked])
    rest = np.random.default_rng(derive_seed(seed, "reference")).permutation(rest)
    return Split(rest[:support], rest[support : support + reference], targets)


def split_people(spec: CliffSpec, table: Table, seed: int) -> Split:
    """Keep each person's rows in one part, and spread every secret value over the parts.

    A target is attacked in one row, the one with their rarest value, so that all targets are independent.
    """
    count, random = len(table.labels), np.random.default_rng(derive_seed(spec.seed, "targets"))
    people = np.arange(count) if table.people is None else table.people
    strata, holders = _rarest_values(table)
    order = np.lexsort((random.random(count), holders))
    chosen = order[np.unique(people[order], return_index=True)[1]]
    support, reference, attacked = (math.ceil(size * len(chosen) / count) for size in _sizes(spec, count))
    targets, rest = np.split(_spread(chosen, strata, random), [max(2, attacked)])
    rest = _spread(rest, strata, np.random.default_rng(derive_seed(seed, "reference")))

    def rows_of(part: np.ndarray) -> np.ndarray:
        places = pd.Index(people[part]).get_indexer(people)
        return np.argsort(places, kind="stable")[np.count_nonzero(places < 0) :]

    return Split(rows_of(rest[reference : reference + support]), rows_of(rest[:reference]), random.permutation(targets))


def _rarest_values(table: Table) -> tuple[np.ndarray, np.ndarray]:
    """Number each row's rarest secret value, and count the rows that hold it. A value of one row is skipped."""
    codes = np.column_stack([classes(table.columns[column], table.values[:, column]) for column in table.sensitive])
    codes = codes * len(table.sensitive) + np.arange(len(table.sensitive))
    holders = np.bincount(codes.ravel())[codes]
    rarest = np.arange(len(codes)), np.where(holders > 1, holders, np.inf).argmin(axis=1)
    return codes[rarest], holders[rarest]


def _spread(rows: np.ndarray, strata: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Shuffle the rows so that each stratum is spread evenly from the start, unless it has one row only."""
    rows = random.permutation(rows)
    groups = pd.Series(rows).groupby(strata[rows])
    sizes = groups.transform("size").to_numpy()
    return rows[np.argsort(np.where(sizes > 1, groups.cumcount() / sizes, random.random(len(rows))), kind="stable")]
