"""This module defines which rows the model holds, which the attacker may learn from, and which are attacked."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.tables import FEWEST_ROWS, Table
from ...engine.tensors import derive_seed
from ..spec import OWN_REFERENCE_SHARE, REFERENCE_SHARE, SUPPORT_SHARE, CliffSpec
from .cells import secrets_of


@dataclass(frozen=True)
class Split:
    """This class holds row numbers. No row is in two parts."""

    support: np.ndarray
    reference: np.ndarray
    targets: np.ndarray

    def with_both_classes(self, labels: np.ndarray) -> "Split":
        """Where a rare class missed the support rows, swap one of its reference rows for one of them."""
        others = np.flatnonzero(~np.isin(labels[self.reference], [-1, *labels[self.support]]))
        if not len(self.support) or not len(others):
            return self
        support, reference = self.support.copy(), self.reference.copy()
        support[0], reference[others[0]] = reference[others[0]], support[0]
        return Split(support, reference, self.targets)


def split_table(spec: CliffSpec, table: Table, seed: int) -> Split:
    """Split a table of the catalogue at random, as the authors' code does, and a user's by its people and secrets."""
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

    A target is attacked in one row, the one with their rarest value, so that all targets are independent. The parts
    keep their proportions where the table has more people than the spec asks for, as it does for rare values.
    """
    count, random = len(table.labels), np.random.default_rng(derive_seed(spec.seed, "targets"))
    people = np.arange(count) if table.people is None else table.people
    strata, holders = _rarest_values(table)
    order = np.lexsort((random.random(count), holders))
    turns = pd.Series(people[order]).groupby(people[order]).cumcount().to_numpy()[order.argsort()]
    chosen, usual = order[turns[order] == 0], min(count, max(spec.rows_needed, FEWEST_ROWS))
    support, reference, attacked = (math.ceil(size * len(chosen) / usual) for size in _sizes(spec, usual))
    targets, rest = np.split(_spread(chosen, strata, random), [max(2, attacked)])
    rest = _spread(rest, strata, np.random.default_rng(derive_seed(seed, "reference")))
    supporting = rest[::-1][table.labels[rest[::-1]] >= 0][: min(support, spec.support_rows)]

    def rows_of(part: np.ndarray, most: int) -> np.ndarray:
        """Return a row of each of those people, and further rows in turn until there are `most`, person by person."""
        places = pd.Index(people[part]).get_indexer(people)
        rows = np.flatnonzero(places >= 0)
        rows = rows[np.argsort(turns[rows], kind="stable")][: max(most, len(part))]
        return rows[np.argsort(places[rows], kind="stable")]

    held = rows_of(supporting, spec.support_rows)
    taught = rows_of(rest[~np.isin(rest, supporting)][:reference], spec.reference_rows)
    return Split(held[table.labels[held] >= 0], taught, random.permutation(targets))


def _rarest_values(table: Table) -> tuple[np.ndarray, np.ndarray]:
    """Number the smallest group of each row among those that must be tested, and count the rows in that group."""
    secrets, count = secrets_of(table), len(table.labels)
    strata, holders = np.zeros(count, int), np.full(count, count)
    groups = ((codes, group) for codes, groups in zip(secrets.codes.T, secrets.groups, strict=True) for group in groups)
    for number, (codes, group) in enumerate(groups, start=1):
        if group.kind != "narrow" and (size := (held := group.holds(codes)).sum()) > 1:
            rarer = held & (size < holders)
            strata[rarer], holders[rarer] = number, size
    return strata, holders


def _spread(rows: np.ndarray, strata: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Shuffle the rows so that each stratum is spread evenly from the start, unless it has one row only."""
    rows = random.permutation(rows)
    groups = pd.Series(rows).groupby(strata[rows])
    sizes = groups.transform("size").to_numpy()
    return rows[np.argsort(np.where(sizes > 1, groups.cumcount() / sizes, random.random(len(rows))), kind="stable")]
