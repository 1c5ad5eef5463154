"""This module reads one case of an `unlearn` result.

A result of revision 1 holds only the models' quality and their gaps. One of revision 2 has attacks without controls,
and counts rounds until a model settles.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..results import Result, Row
from ..views.claims import published
from .parts import AUDITS, BASELINES, METHODS, OWN_MODEL, Audit
from .spec import OF_A_METHOD, UNTUNED, UnlearnSpec, spec_of

Position = float | str | None  # a rate, a column, or nothing where a request has one case


def positions(result: Result) -> list[Any]:
    spec = spec_of(result)
    return list(spec.rates) if spec.forget == "rows" else result.details.get("columns") or [None]


def usual_position(result: Result) -> Any:
    """Return the measured rate nearest to the paper's, or the first column."""
    if spec_of(result).forget != "rows":
        return positions(result)[0]
    return min(positions(result), key=lambda rate: abs(rate - published("unlearn")["rate"]))


def has_untuned(result: Result) -> bool:
    return bool(result.select(f"{UNTUNED}f1"))


@dataclass(frozen=True)
class View:
    """This class holds one case of a result.

    Where a result has both, it shows the untuned methods and not the tuned.
    """

    result: Result
    position: Position
    tuned: bool = False

    @property
    def spec(self) -> UnlearnSpec:
        return spec_of(self.result)

    @property
    def at(self) -> dict[str, Any]:
        return {"column" if self.spec.forget == "columns" else "rate": self.position}

    @property
    def is_check(self) -> bool:
        """Tell whether the models are a user's own, of which Leaklab saw only the answers."""
        return self.spec.model == OWN_MODEL

    @cached_property
    def measured(self) -> list[str]:
        return [row["method"] for row in self.result.select(self.usefulness, **self.at)]

    @property
    def methods(self) -> list[str]:
        """List the unlearning methods, with a user's own first."""
        own = [method for method in self.measured if method not in METHODS and method not in BASELINES]
        return [*own, *(method for method in METHODS if method in self.measured)]

    @property
    def models(self) -> list[str]:
        return [method for method in ("original", "retrain", *self.methods) if method in self.measured]

    @property
    def usefulness(self) -> str:
        """Name the metric by which the first screen shows usefulness."""
        return "balanced_accuracy" if self.result.provenance.revision > 2 else "f1"

    @property
    def yardstick(self) -> str:
        """Name the model whose usefulness a method is to keep."""
        return "retrain" if "retrain" in self.measured else "original"

    @property
    def audits(self) -> list[Audit]:
        return [audit for audit in AUDITS if self.find(audit.name, "original")]

    def prefix(self, method: str) -> str:
        return UNTUNED if not self.tuned and self.result.select(f"{UNTUNED}f1", method=method) else ""

    def rows(self, metric: str, method: str, **more: Any) -> list[Row]:
        if self.prefix(method) and metric not in OF_A_METHOD:
            return []  # It describes the tuning, or only a forest has it.
        return self.result.select(self.prefix(method) + metric, method=method, **self.at, **more)

    def find(self, metric: str, method: str) -> Row | None:
        return next(iter(self.rows(metric, method)), None)

    def score(self, metric: str, method: str) -> Row:
        return self.rows(metric, method)[0]

    def curve(self, metric: str, method: str) -> list[Row]:
        return sorted(self.rows(metric, method, by_round=True), key=lambda row: row["round"])

    def along_rates(self, metric: str, method: str) -> list[Row]:
        return self.result.series("rate", self.prefix(method) + metric, method=method)

    def detail(self, name: str, method: str) -> Any:
        cases = self.result.details.get(name)
        return cases and cases[self._index].get(self.prefix(method) + method)

    def confidences(self, method: str) -> list[float]:
        """Return how sure a model is of some who withdrew, the followed person first. An old result has none."""
        cases = (self.result.details.get("person") or {}).get("scores")
        return cases[self._index].get(self.prefix(method) + method, []) if cases else []

    @property
    def _index(self) -> int:
        return positions(self.result).index(self.position)

    @property
    def people(self) -> int:
        details = self.result.details
        return details.get("forgotten_people", details["forgotten_rows"])[self._index]

    @property
    def everyone(self) -> int:
        return self.result.details.get("train_people", self.result.details["train_rows"])

    def runs(self, metric: str, method: str) -> int:
        """Say in how many seeds a method collapsed, did nothing or reached the standard."""
        row = self.find(metric, method)
        return round(row.value * self.spec.repeats) if row else 0

    def idle(self, method: str) -> bool:
        return self.runs("did_nothing", method) == self.spec.repeats

    def collapses(self, method: str) -> int:
        """Say in how many runs a model collapsed. Revision 1 did not count them, so its mean stands for them all."""
        if self.result.provenance.revision > 1:
            return self.runs("collapsed", method)
        return self.spec.repeats if self.score("f1", method).value <= self.score("f1", "constant").value else 0
