"""This module measures how far an attack beats every baseline on each secret, in the way that a verdict needs.

A secret is compared in several ways: by its errors, and by how well the people who hold each of its values are ranked.
A number's values are its lowest quarter, its upper half and its highest quarter.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...base import stats
from ...base.errors import LeaklabError
from ...base.stats import Errors
from ...data.encoding import RowEncoder
from ...data.tables import Column, Table
from ...results import Row
from ..verdict import METRIC, worst
from .cells import blank_codes, classes, fences, unblanked
from .split import Split
from .threat import Recovery

CONFIDENT, FEWEST_CONFIDENT = 0.05, 10  # Precision is over this share of the guesses, but no more than hold the value.
NEAR = 0.05  # A number counts as read if it is missed by no more than this share of its range, without outliers.


@dataclass(frozen=True)
class Secret:
    """This is one secret column of the targets. Its arrays leave out those whose cell is blank."""

    column: Column
    place: int  # among the secrets
    scored: np.ndarray  # (targets,)
    truth: np.ndarray
    bounds: tuple[float, float]  # without outliers
    events: list[tuple[int, int, np.ndarray]]  # Each has a coordinate of the scores, a sign, and who holds the value.
    untested: int  # So many of its values are too rare for that.

    def errors(self, values: np.ndarray) -> np.ndarray:
        if self.column.categories:
            return values != self.truth
        low, high = self.bounds
        return np.abs(values.clip(low, high) - self.truth.clip(low, high)) / (high - low or 1)

    def comparisons(self, values: np.ndarray, scores: np.ndarray) -> list[Errors]:
        ranked = (stats.ranking_errors(sign * scores[self.scored, at], held) for at, sign, held in self.events)
        return [stats.mean_errors(self.errors(values[self.scored, self.place])), *ranked]

    def chance(self) -> list[Errors]:
        """No luck can make these worse: the best constant answer for these very targets, and ranking at random."""
        best = np.bincount(self.truth.astype(int)).argmax() if self.column.categories else np.median(self.truth)
        at_random = Errors(0.5, math.inf, np.zeros(len(self.truth)))
        return [stats.mean_errors(self.errors(np.full(len(self.truth), best))), *[at_random] * len(self.events)]


def _secret(table: Table, split: Split, place: int, first: int, rarest: float) -> Secret:
    """`first` is the column's first coordinate in the scores."""
    column, cells = table.columns[table.sensitive[place]], table.values[:, table.sensitive[place]]
    present, codes = cells != blank_codes([column]), classes(column, cells)
    scored = present[split.targets]
    if not scored.any():
        raise LeaklabError(f"The secret {column.name!r} is blank for everyone attacked; choose one with more values.")
    held = codes[split.targets][scored]
    if column.categories:
        shares = np.bincount(codes[present]) / present.sum()
        values = [int(code) for code in shares.argsort(kind="stable") if shares[code]]
        tested = [code for code in values if shares[code] >= rarest and code in held and code in codes[split.reference]]
        events, untested = [(first + code, 1, held == code) for code in tested], len(values) - len(tested)
        events = events[:1] if len(values) == 2 else events  # Two values rank the people alike.
    else:
        above = (held > edge for edge in range(codes.max()))
        events, untested = [(first, 1, each) if each.mean() <= 0.5 else (first, -1, ~each) for each in above], 0
    (low,), (high,) = fences(cells[:, None])
    events = [event for event in events if 0 < event[2].mean() < 1]
    bounds = max(low, column.low), min(high, column.high)
    return Secret(column, place, scored, cells[split.targets][scored], bounds, events, untested)


@dataclass(frozen=True)
class Judge:
    """A judge knows the targets' secrets, and what the attackers without an embedding made of them."""

    secrets: list[Secret]
    truth: np.ndarray  # (targets, secrets), NaN where blank
    rivals: Sequence[Recovery] = ()

    @classmethod
    def of(cls, table: Table, split: Split, rarest: float) -> Self:
        columns = [table.columns[column] for column in table.sensitive]
        firsts = RowEncoder.unscaled(columns).sources.searchsorted(range(len(columns)))
        secrets = [_secret(table, split, place, int(first), rarest) for place, first in enumerate(firsts)]
        return cls(secrets, unblanked(columns, table.values[split.targets][:, table.sensitive]))

    @property
    def columns(self) -> list[Column]:
        return [secret.column for secret in self.secrets]

    def completed(self, recovery: Recovery) -> Recovery:
        """Give the recovery scores if it has none, and its next best answer wherever it says that a cell is blank."""
        code, blanks = RowEncoder.unscaled(self.columns), blank_codes(self.columns)
        scores = np.stack([*map(code.encode, recovery.values)]) if recovery.scores is None else recovery.scores
        others = code.decode(np.where(code.encode(blanks[None]), -np.inf, scores))
        return replace(recovery, values=np.where(recovery.values == blanks, others, recovery.values), scores=scores)

    def best_of(self, recoveries: Sequence[Recovery]) -> Recovery:
        """Take for each K and secret the recovery with the fewest errors."""
        values = np.stack([each.values for each in recoveries])
        errors = [each.errors(values[:, :, each.scored, each.place]).mean(axis=-1) for each in self.secrets]
        return Recovery(np.take_along_axis(values, np.stack(errors, -1).argmin(axis=0)[None, :, None], 0)[0])

    def matches(self, values: np.ndarray, truth: np.ndarray) -> np.ndarray:
        """Tell which cells (..., secrets) agree with the truth."""
        near = [0 if each.column.categories else NEAR * (each.bounds[1] - each.bounds[0]) for each in self.secrets]
        return np.abs(values - truth) <= near

    @cached_property
    def _baselines(self) -> dict[tuple[int, int], list[list[Errors]]]:
        """For each K above 0 and each secret, this holds every rival's comparisons."""
        return {
            (k, secret.place): [secret.comparisons(*_at(rival, k)) for rival in self.rivals]
            for k in range(1, len(self.rivals[0].values) if self.rivals else 0)
            for secret in self.secrets
        }

    def rows(self, recovery: Recovery, attempts: int) -> Iterator[Row]:
        """Judge a completed recovery. `attempts` counts the attacks of the whole audit, each once for every K."""
        count = attempts * sum(1 + len(secret.events) for secret in self.secrets)
        for k in range(len(recovery.values)):
            for secret in self.secrets:
                rows = self._rows(secret, recovery, k, count)
                yield from (row.placed(k=k, attribute=secret.column.name) for row in rows)

    def _rows(self, secret: Secret, recovery: Recovery, k: int, count: int) -> list[Row]:
        if not secret.events:
            return [Row(METRIC, 0.0, -1.0, 1.0, len(secret.truth))]
        attack = secret.comparisons(*_at(recovery, k))
        baselines = list(zip(secret.chance(), *self._baselines.get((k, secret.place), ()), strict=True))
        gains = [stats.share_removed(METRIC, *each, count) for each in zip(attack, baselines, strict=True)]
        index = max(range(1, len(gains)), key=lambda index: gains[index].bounds[0])
        best = int(np.argmin([each.rate for each in baselines[index]]))
        (at, sign, held), scores = secret.events[index - 1], _at(recovery, k)[1][secret.scored]
        blind = _at(self.rivals[best - 1], k)[1][secret.scored] if best else np.zeros_like(scores)
        top = min(int(held.sum()), max(FEWEST_CONFIDENT, round(CONFIDENT * len(held))))
        return [
            worst(gains),
            attack[index].score("auc"),
            baselines[index][best].score("baseline_auc"),
            stats.precision("precision", sign * scores[:, at], held, top),
            stats.precision("baseline_precision", sign * blind[:, at], held, top),
        ]


def _at(recovery: Recovery, k: int) -> tuple[np.ndarray, np.ndarray]:
    assert recovery.scores is not None
    return recovery.values[k], recovery.scores[k]
