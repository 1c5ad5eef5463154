"""This module defines what a study's results hold, so that an incomplete one is refused and a user's records can be
taken out.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, ValidationError

from ..base.errors import LeaklabError
from ..base.row import Row
from ..base.spec import Spec
from .result import SHARED_COORDINATES, Result

OWN_PICTURE = "own_"  # The name of a user's picture in a result starts with this.
Place = tuple[str, dict[str, Any]]  # This is a metric and its coordinates.


class NoDetails(BaseModel):
    """A study whose results hold only rows has no details."""


@dataclass(frozen=True, eq=False)
class Schema:
    """The spec type declares the names of the metrics and the coordinates, and this record declares the rest."""

    spec: type[Spec]
    rows: Callable[[Result], Iterable[Place]]  # It lists the rows that a whole result has, with all seeds together.
    details: type[BaseModel] = NoDetails
    images: Callable[[Result], Iterable[str]] = lambda result: ()
    redact: Callable[[Result], Result] = lambda result: result  # It takes cells out of the details and the spec.
    # It brings a result of an earlier release up to date as the store reads it. A second call changes nothing.
    upgrade: Callable[[Result], Result] = lambda result: result

    def check(self, result: Result) -> None:
        """Raise an error that names the first thing wrong with the result."""
        try:
            self.details.model_validate(result.details)
        except ValidationError as error:
            name = ".".join(map(str, error.errors()[0]["loc"]))
            raise LeaklabError(f"It is incomplete, since the detail {name!r} is missing or wrong.") from error
        if problem := next(self._problems(result), None):
            raise LeaklabError(f"It is incomplete, since {problem}.")

    def _problems(self, result: Result) -> Iterator[str]:
        if not result.rows:
            yield "it has no rows"
        coordinates, places = {*SHARED_COORDINATES, *self.spec.coordinates}, set()
        for row in result.rows:
            place = row.metric, frozenset(row.at.items())
            if row.metric not in self.spec.metrics or not row.at.keys() <= coordinates or not _is_number(row):
                yield f"{_named(row.metric, row.at)} is no row of the study {result.study}"
            if place in places:
                yield f"it holds {_named(row.metric, row.at)} twice"
            places.add(place)
        pooled = ((row.metric, row.at | {"seed": None}) for row in result.rows if "seed" in row.at)
        for metric, at in (*self.rows(result), *pooled):
            given = {name: value for name, value in at.items() if value is not None}
            if (metric, frozenset(given.items())) not in places:
                yield f"it lacks {_named(metric, given)}"
        yield from (f"it lacks the picture {name!r}" for name in self.images(result) if name not in result.images)

    def without_records(self, result: Result, public: bool = False) -> Result:
        """Return the result as it may leave its owner, with no cell, no picture and no network that learned from them.

        The rows of a table in the catalogue are taken out only if `public` is set.
        """
        if not result.spec.is_own and not public:
            return result
        images = {name: png for name, png in result.images.items() if f"/{OWN_PICTURE}" not in name}
        return replace(self.redact(result), images=images, weights={})


@dataclass(frozen=True, eq=False)
class Schemas:
    """This is what the store knows of a study: its type of spec, and the schema of each spec's variant."""

    spec: type[Spec]
    of: Callable[[Spec], Schema]


def for_each_seed(result: Result, places: Iterable[Place]) -> list[Place]:
    """Return each place with all seeds together, and at every seed."""
    return [(metric, at | {"seed": seed}) for metric, at in places for seed in (None, *result.spec.seeds)]


def _is_number(row: Row) -> bool:
    finite = all(isinstance(number, int | float) and math.isfinite(number) for number in (row.value, *row.bounds))
    return finite and isinstance(row.n, int)


def _named(metric: str, at: dict[str, Any]) -> str:
    return repr(" ".join([str(metric), *(f"{name}={value}" for name, value in at.items())]))
