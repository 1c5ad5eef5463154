"""This module defines what a run leaves behind: a tidy table, pictures, weights and where they came from."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from pydantic import BaseModel

from ..base.errors import unknown
from ..base.row import MEASURES, Coordinate, Row
from ..base.spec import Spec
from .provenance import Provenance

if TYPE_CHECKING:
    import pandas as pd

Details = TypeVar("Details", bound=BaseModel)
SHARED_COORDINATES = ("seed", "round")


def to_csv(records: Iterable[dict[str, Any]]) -> str:
    lines = list(records)
    names = list(dict.fromkeys(name for line in lines for name in line))
    return grid_to_csv([names, *(map(line.get, names) for line in lines)])


def grid_to_csv(lines: Iterable[Iterable[object]]) -> str:
    """Return lines of cells as CSV. A text that a spreadsheet would run as a formula gets an apostrophe before it."""

    def inert(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(inert, line) for line in lines)
    return text.getvalue()


@dataclass(frozen=True)
class Findings:
    """This class holds what a study, or one piece of it, computed."""

    rows: list[Row] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)  # JSON that is no score: sizes, orders, example records
    images: dict[str, bytes] = field(default_factory=dict)  # PNG or WebP
    weights: dict[str, np.ndarray] = field(default_factory=dict)

    def __add__(self, other: "Findings") -> "Findings":
        return Findings(
            self.rows + other.rows,
            self.details | other.details,
            self.images | other.images,
            self.weights | other.weights,
        )


@dataclass(frozen=True, kw_only=True)
class Result(Findings):
    """This class is a finished run."""

    key: str
    spec: Spec
    provenance: Provenance

    @property
    def study(self) -> str:
        return self.spec.study

    @cached_property
    def _by_metric(self) -> dict[tuple[str, bool, bool], list[Row]]:
        index = defaultdict(list)
        for row in self.rows:
            index[row.metric, row["seed"] is None, row["round"] is None].append(row)
        return dict(index)

    @cached_property
    def _typed(self) -> dict[type[BaseModel], Any]:
        return {}

    def details_as(self, kind: type[Details]) -> Details:
        """Return the details as the typed record that the result's schema declares."""
        if kind not in self._typed:
            self._typed[kind] = kind.model_validate(self.details)
        return self._typed[kind]

    @cached_property
    def _by_place(self) -> dict[object, dict[tuple[Coordinate, ...], list[Row]]]:
        return {}

    def select(self, metric: str, *, by_seed: bool = False, by_round: bool = False, **where: Coordinate) -> list[Row]:
        """Return a metric's rows at the given coordinates, by default with all seeds together and at the end."""
        pooled = not by_seed and where.get("seed") is None
        final = not by_round and where.get("round") is None
        kind, names = (metric, pooled, final), tuple(where)
        if (kind, names) not in self._by_place:  # A page asks hundreds of times.
            self._check_names("metric", [metric], self.spec.metrics)
            self._check_coordinates(*names)
            index = defaultdict(list)
            for row in self._by_metric.get(kind, []):
                index[tuple(map(row.at.get, names))].append(row)
            self._by_place[kind, names] = index
        return list(self._by_place[kind, names].get(tuple(where.values()), ()))

    def _check_coordinates(self, *names: str) -> None:
        self._check_names("coordinate", names, (*SHARED_COORDINATES, *self.spec.coordinates))

    def _check_names(self, kind: str, names: Iterable[str], declared: tuple[str, ...]) -> None:
        for name in names:
            if name not in declared:
                raise unknown(f"{self.study} {kind}", name, declared, always_nearest=True)

    def find(self, metric: str, **where: Any) -> Row | None:
        """Return the first row that `select` gives, if there is one."""
        return next(iter(self.select(metric, **where)), None)

    def one(self, metric: str, **where: Any) -> Row:
        rows = self.select(metric, **where)
        if len(rows) != 1:
            raise LookupError(f"{len(rows)} rows hold {metric} at {where}.")
        return rows[0]

    def series(self, coordinate: str, metric: str, **where: Any) -> list[Row]:
        """Return a metric's rows along one coordinate, in order."""
        self._check_coordinates(coordinate)
        rows = self.select(metric, by_round=coordinate == "round", **where)
        return sorted((row for row in rows if row[coordinate] is not None), key=lambda row: row[coordinate])

    def positions(self, coordinate: str, metric: str, **where: Any) -> list[Any]:
        """Return the measured values of one coordinate, in order."""
        self._check_coordinates(coordinate)
        return sorted({row[coordinate] for row in self.select(metric, **where)} - {None})

    def records(self) -> list[dict[str, Any]]:
        """Return the rows as flat dictionaries that all have the same keys."""
        blank = dict.fromkeys([*MEASURES, "seed", *(name for row in self.rows for name in row.at)])
        return [blank | row.flat() for row in self.rows]

    @property
    def table(self) -> "pd.DataFrame":
        import pandas as pd  # slow to import, and pages draw without it

        return pd.DataFrame(self.records())

    def to_csv(self) -> str:
        return to_csv(self.records())

    def to_json(self) -> dict[str, Any]:
        return {
            "key": self.key,
            "study": self.study,
            "spec": self.spec.model_dump(mode="json"),
            "provenance": self.provenance.model_dump(mode="json"),
            "rows": self.records(),
        }
