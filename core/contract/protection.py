"""This module defines what `protect` is asked for, and what it answers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..base.passing import FOUND, Bound, Goal, Ruling
from ..data.transform import Transform
from ..results import Result, Row

if TYPE_CHECKING:
    import pandas as pd

    from ..data.own.embeddings import Embeddings

# Ours: a useful release keeps this share of the task's AUC above chance, or else of the nearest neighbours.
LEAST_OF_TASK, LEAST_OF_NEIGHBOURS = 0.5, 0.2


@dataclass(frozen=True)
class Scores:
    """These are measured on one group of people. The advantage is the worst over all secrets, attacks and K."""

    advantage: Row
    neighbours: Row
    task: Row | None = None
    linkage: Row | None = None
    relevance: Row | None = None  # This is the share of a search's results that have the query's target.

    @property
    def kept(self) -> str:
        """Name what `neighbours` is a share of."""
        return "each query's ten best notes" if self.of_search else "each row's nearest neighbours"

    @property
    def of_search(self) -> bool:
        return self.neighbours.metric == "search_retrieval"

    def bounds(self, goal: Goal) -> list[Bound]:
        found = [Bound(FOUND, self.linkage, goal.linkage)] if self.linkage else []
        return [Bound("the advantage", self.advantage, goal.max_advantage), *found]

    def to_json(self) -> dict[str, Any]:
        return {name: row.flat() for name, row in vars(self).items() if row}

    @classmethod
    def from_json(cls, given: dict[str, Any]) -> Self:
        return cls(**{name: Row.from_flat(flat) for name, flat in given.items()})


@dataclass(frozen=True)
class Candidate:
    """A candidate is one defence at one strength."""

    name: str
    defence: str | None
    strength: float | None
    search: Scores
    confirmation: Scores | None = None  # This is on people whom the search never saw, if it came to that.
    useful: bool = True
    chosen: bool = False
    missing: Sequence[str] = ()  # These sentences say what, besides its figures, kept its confirmation from passing.

    @property
    def judged(self) -> Scores:
        return self.confirmation or self.search

    def to_json(self) -> dict[str, Any]:
        return {name: each.to_json() if isinstance(each, Scores) else each for name, each in vars(self).items()}

    @classmethod
    def from_json(cls, given: dict[str, Any]) -> Self:
        scores = {name: Scores.from_json(given[name]) for name in ("search", "confirmation") if given[name]}
        values: dict[str, Any] = given | scores
        return cls(**values)


@dataclass(frozen=True)
class Written:
    """These are all the vectors of a release, a piece at a time, with the ids and the nulls of their `layout`."""

    layout: "Embeddings"
    pieces: Callable[[], Iterator[np.ndarray]]
    notes: list[str]


@dataclass(frozen=True)
class Protection:
    """This is the outcome of `protect`. If no useful release meets the limit, it has no transform and no embeddings."""

    goal: Goal
    candidates: list[Candidate]  # The first, if the search began, is the release without a defence.
    by_task: bool  # Otherwise usefulness is the share of nearest neighbours kept.
    result: Result  # This is the audit of the protected embeddings or, if there are none, of those that were given.
    ruling: Ruling  # This is the pass of the chosen release, or else says what no defence could make up for.
    missing: Sequence[str] = ()  # The ruling's sentences on that stand here with the values spelled, for the owner.
    width: int = 0  # The protected embeddings have so many numbers a row.
    notes: list[str] = field(default_factory=list)
    transform: Transform | None = None
    ids: "pd.DataFrame | None" = None  # These go with the protected embeddings, row by row.
    pieces: Callable[[], Iterator[np.ndarray]] = field(default=lambda: iter(()), repr=False)  # It is called only once.

    @property
    def chosen(self) -> Candidate | None:
        return next((each for each in self.candidates if each.chosen), None)

    @property
    def met(self) -> bool:
        return self.chosen is not None

    @cached_property
    def embeddings(self) -> np.ndarray | None:
        """These are the protected embeddings, every row in its input order."""
        return np.concatenate(list(self.pieces())) if self.met else None
