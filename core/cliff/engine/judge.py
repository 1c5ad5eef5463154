"""This module measures how far an attack beats every baseline on each secret, in the way that a verdict needs.

A secret is compared in several ways: by its errors, and by how well the people in each of its groups are ranked.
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
from ...data.groups import Group
from ...data.tables import Column, Table
from ...results import Row
from ..verdict import GROUP_METRIC, METRIC, worst
from .cells import blank_codes, fences, secrets_of, unblanked
from .split import Split
from .threat import Recovery

CONFIDENT, FEWEST_CONFIDENT = 0.05, 10  # Precision is over this share of the guesses, but no more than hold the value.
NEAR = 0.05  # A number counts as read if it is missed by no more than this share of its range, without outliers.
FEWEST_TESTED = 5  # With fewer people of a group to attack, or to learn from, nothing is ruled out.


@dataclass(frozen=True)
class Ranking:
    """One coordinate of an attack's scores ranks the targets, and those of one group should come first."""

    group: Group
    coordinate: int
    sign: int
    held: np.ndarray  # of the targets whose secret is not blank


@dataclass(frozen=True)
class Secret:
    """This is one secret column of the targets."""

    column: Column
    place: int  # among the secrets
    truth: np.ndarray  # (targets,) NaN where the cell is blank, or is a word among numbers
    filled: np.ndarray  # (targets,) whose cell is not blank
    bounds: tuple[float, float]  # without outliers
    rankings: list[Ranking]
    too_few: list[Group]  # These must be tested, and too few people hold them.
    left_out: int  # The user left out so many values as too rare.

    def errors(self, values: np.ndarray) -> np.ndarray:
        """Return the error of each answer (..., targets) that can be scored."""
        values, truth = values[..., np.isfinite(self.truth)], self.truth[np.isfinite(self.truth)]
        if self.column.categories:
            return values != truth
        low, high = self.bounds
        return np.abs(values.clip(low, high) - truth.clip(low, high)) / (high - low or 1)

    def comparisons(self, values: np.ndarray, scores: np.ndarray) -> list[Errors | None]:
        """Return the errors of the answers, and then of each ranking for which the attack has a score."""
        scores = scores[self.filled]
        ranked = (
            stats.ranking_errors(each.sign * scores[:, each.coordinate], each.held)
            if each.coordinate < scores.shape[1]
            else None
            for each in self.rankings
        )
        return [stats.mean_errors(self.errors(values[:, self.place])), *ranked]

    @cached_property
    def chance(self) -> list[Errors]:
        """Return what no luck can worsen: the best constant answer for these very targets, and ranking at random."""
        truth = self.truth[np.isfinite(self.truth)]
        best = np.bincount(truth.astype(int)).argmax() if self.column.categories else np.median(truth)
        at_random = Errors(0.5, math.inf, np.zeros(self.filled.sum()))
        return [stats.mean_errors(self.errors(np.full(len(self.truth), best))), *[at_random] * len(self.rankings)]


class _Coordinates:
    """This class says where an attack's scores rank each group.

    The first scores are those of a `RowEncoder`. A group that none of them ranks well gets a further one.
    """

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns, self.sources = columns, RowEncoder.unscaled(columns).sources
        self.further: list[tuple[int, Group]] = []

    def of(self, place: int, group: Group) -> Iterator[tuple[int, int]]:
        """Yield each coordinate that ranks the group, with its sign."""
        first, categories = int(self.sources.searchsorted(place)), self.columns[place].categories
        if group.value in categories:
            yield first + categories.index(group.value), 1
            return
        if group.side:
            yield first, group.side
        if group.kind != "broad":
            self.further.append((place, group))
            yield len(self.sources) + len(self.further) - 1, 1


def _secret(table: Table, split: Split, place: int, coordinates: _Coordinates, rarest: float) -> Secret:
    column, cells, secrets = coordinates.columns[place], table.values[:, table.sensitive[place]], secrets_of(table)
    truth, codes = unblanked([column], cells[split.targets, None])[:, 0], secrets.codes[:, place]
    if np.isnan(truth).all():
        raise LeaklabError(f"The secret {column.name!r} is blank for everyone attacked; choose one with more values.")
    attacked, taught = (codes[rows][codes[rows] >= 0] for rows in (split.targets, split.reference))
    tested = [group for group in secrets.groups[place] if group.share >= rarest] or secrets.groups[place][:1]
    rankings, too_few = [], []
    for group in tested:
        fewest = min(min(held.sum(), (~held).sum()) for held in map(group.holds, (attacked, taught)))
        if fewest < FEWEST_TESTED and group.kind != "narrow":
            too_few.append(group)
        if fewest:
            rankings += [Ranking(group, *each, group.holds(attacked)) for each in coordinates.of(place, group)]
    left_out = sum(group.kind == "value" for group in {*secrets.groups[place]} - {*tested})
    (low,), (high,) = fences(cells[:, None])
    bounds = max(low, column.low), min(high, column.high)
    return Secret(column, place, truth, codes[split.targets] >= 0, bounds, rankings, too_few, left_out)


@dataclass(frozen=True)
class Judge:
    """A judge knows the targets' secrets, and what the attackers without an embedding made of them."""

    secrets: list[Secret]
    taught: np.ndarray  # (reference rows, further groups): who is in each, or NaN where the secret is blank
    tries: int = 1  # So many releases are put to the same limit.
    rivals: Sequence[Recovery] = ()

    @classmethod
    def of(cls, table: Table, split: Split, rarest: float, tries: int = 1) -> Self:
        coordinates = _Coordinates([table.columns[column] for column in table.sensitive])
        secrets = [_secret(table, split, place, coordinates, rarest) for place in range(len(table.sensitive))]
        codes = secrets_of(table).codes[split.reference].T
        taught = [np.where(codes[place] < 0, np.nan, group.holds(codes[place])) for place, group in coordinates.further]
        return cls(secrets, np.reshape(taught, (len(taught), len(split.reference))).T, tries)

    @property
    def columns(self) -> list[Column]:
        return [secret.column for secret in self.secrets]

    @cached_property
    def truth(self) -> np.ndarray:
        """Return (targets, secrets), with NaN for a blank."""
        return np.column_stack([secret.truth for secret in self.secrets])

    def completed(self, recovery: Recovery) -> Recovery:
        """Give the recovery scores if it has none, and its next best answer wherever it says that a cell is blank."""
        code, blanks = RowEncoder.unscaled(self.columns), blank_codes(self.columns)
        blanks = np.where([bool(column.categories) for column in self.columns], blanks, np.nan)
        scores = np.stack([*map(code.encode, recovery.values)]) if recovery.scores is None else recovery.scores
        others = code.decode(np.where(code.encode(blanks[None]), -np.inf, scores[..., : len(code.sources)]))
        return replace(recovery, values=np.where(recovery.values == blanks, others, recovery.values), scores=scores)

    def best_of(self, recoveries: Sequence[Recovery]) -> Recovery:
        """Take for each K and secret the recovery with the fewest errors."""
        values = np.stack([each.values for each in recoveries])
        errors = [each.errors(values[..., each.place]).mean(axis=-1) for each in self.secrets]
        return Recovery(np.take_along_axis(values, np.stack(errors, -1).argmin(axis=0)[None, :, None], 0)[0])

    def matches(self, values: np.ndarray, truth: np.ndarray) -> np.ndarray:
        """Tell which cells (..., secrets) agree with the truth."""
        near = [0 if each.column.categories else NEAR * (each.bounds[1] - each.bounds[0]) for each in self.secrets]
        return np.abs(values - truth) <= near

    @cached_property
    def _baselines(self) -> dict[tuple[int, int], list[list[Errors | None]]]:
        """For each K above 0 and each secret, this holds every rival's comparisons."""
        return {
            (k, secret.place): [secret.comparisons(*_at(rival, k)) for rival in self.rivals]
            for k in range(1, len(self.rivals[0].values) if self.rivals else 0)
            for secret in self.secrets
        }

    def rows(self, recovery: Recovery, attempts: int) -> Iterator[Row]:
        """Judge a completed recovery. `attempts` counts the attacks of the whole audit, each once for every K.

        The many narrow groups get a correction of their own, so that they do not blunt the test of the others.
        """
        narrow = [each.group.kind == "narrow" for secret in self.secrets for each in secret.rankings]
        counts = attempts * (len(self.secrets) + narrow.count(False)), attempts * (len(self.secrets) + len(narrow))
        for k in range(len(recovery.values)):
            for secret in self.secrets:
                rows = self._rows(secret, recovery, k, counts)
                yield from (row.placed(k=k, attribute=secret.column.name) for row in rows)

    def _rows(self, secret: Secret, recovery: Recovery, k: int, counts: tuple[int, int]) -> list[Row]:
        (answers, *ranked), rivals = secret.comparisons(*_at(recovery, k)), self._baselines.get((k, secret.place), ())
        on_answers, *baselines = (list(filter(None, each)) for each in zip(secret.chance, *rivals, strict=True))
        assert answers
        gains = {
            index: gain
            for index, (ranking, errors) in enumerate(zip(secret.rankings, ranked, strict=True))
            if errors and (gain := self._gain(ranking, errors, baselines[index], counts))
        }
        overall = worst([stats.share_removed(METRIC, answers, on_answers, counts[0], self.tries), *gains.values()])
        if secret.too_few or not secret.rankings:
            overall = replace(overall, high=1.0)
        if not gains:
            return [overall]
        clearest, widest = (max(gains, key=lambda index: gains[index].bounds[end]) for end in (0, 1))
        named = {secret.rankings[index].group.label: gains[index] for index in (widest, clearest)}
        return [
            overall,
            *(replace(row, metric=GROUP_METRIC).placed(group=label) for label, row in named.items()),
            *self._ranking_rows(secret, secret.rankings[clearest], recovery, k),
        ]

    def _gain(self, ranking: Ranking, errors: Errors, baselines: list[Errors], counts: tuple[int, int]) -> Row | None:
        """Return the advantage on one group. A narrow group has one only where the attack picks it out."""
        if ranking.group.kind != "narrow":
            return stats.share_removed(METRIC, errors, baselines, counts[0], self.tries)
        gain = stats.share_removed(METRIC, errors, baselines, counts[1], self.tries)
        # A handful of people who are all ranked first are no luck, though no interval can show it.
        striking = gain.value > 0.9 and stats.chance_of_ranking(errors, int(ranking.held.sum())) < 0.025 / counts[1]
        return gain if gain.bounds[0] > 0 or striking else None

    def _ranking_rows(self, secret: Secret, ranking: Ranking, recovery: Recovery, k: int) -> Iterator[Row]:
        """Yield the AUC on one group and the precision of the surest guesses, each beside the best baseline's."""

        def scores(of: Recovery) -> np.ndarray:
            return ranking.sign * _at(of, k)[1][secret.filled, ranking.coordinate]

        held = ranking.held
        able = [each for each in (self.rivals if k else ()) if ranking.coordinate < _at(each, k)[1].shape[1]]
        blind = [(secret.chance[-1], np.zeros(len(held)))]
        blind += [(stats.ranking_errors(scores(each), held), scores(each)) for each in able]
        errors, best = min(blind, key=lambda each: each[0].rate)
        top = min(int(held.sum()), max(FEWEST_CONFIDENT, round(CONFIDENT * len(held))))
        yield stats.ranking_errors(scores(recovery), held).score("auc")
        yield errors.score("baseline_auc")
        yield stats.precision("precision", scores(recovery), held, top)
        yield stats.precision("baseline_precision", best, held, top)


def _at(recovery: Recovery, k: int) -> tuple[np.ndarray, np.ndarray]:
    assert recovery.scores is not None
    return recovery.values[k], recovery.scores[k]
