"""This module reads one case of an `unlearn` result."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...results import Result, Row
from ...views.claims import published
from ..details import Details, federation_of
from ..parts import AUDITS, BASELINES, METHODS, ORDINARY, Audit, is_beforehand
from ..spec import FALSE_ALARMS, TUNED, TUNING, UnlearnSpec, found, prefixed, spec_of

Position = float | str | None  # a rate, a column, or nothing where a request has one case
CLEARLY = 1.5  # An attack names people once its whole interval lies above this many times its false alarms.


def positions(result: Result) -> list[Any]:
    spec = spec_of(result)
    return list(spec.rates) if spec.forget == "rows" else result.details_as(Details).columns or [None]


def usual_position(result: Result) -> Any:
    """Return the measured rate nearest to the paper's, or the first column."""
    if spec_of(result).forget != "rows":
        return positions(result)[0]
    return min(positions(result), key=lambda rate: abs(rate - published("unlearn")["rate"]))


@dataclass(frozen=True)
class View:
    """This class holds one case of a result. With `tuned`, it shows the tuned run of each method that has one."""

    result: Result
    position: Position
    tuned: bool = False

    @property
    def spec(self) -> UnlearnSpec:
        return spec_of(self.result)

    @property
    def at(self) -> dict[str, Any]:
        return {self.spec.along: self.position}

    @property
    def details(self) -> Details:
        return self.result.details_as(Details)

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
        return self.details.usefulness

    @property
    def yardstick(self) -> str:
        """Name the model whose usefulness a method is to keep."""
        return "retrain" if "retrain" in self.measured else "original"

    @property
    def audits(self) -> list[Audit]:
        return [audit for audit in AUDITS if self.find(audit.name, "original")]

    def prefix(self, method: str) -> str:
        return TUNED if self.tuned and self.result.select(f"{TUNED}f1", method=method) else ""

    def named(self, metric: str, method: str) -> str:
        """Return the name that a metric has in the run on show."""
        return prefixed(self.prefix(method), metric)

    def rows(self, metric: str, method: str, **more: Any) -> list[Row]:
        if metric in TUNING and self.spec.tunes and not self.tuned:
            return []
        return self.result.select(self.named(metric, method), method=method, **self.at, **more)

    def find(self, metric: str, method: str) -> Row | None:
        return next(iter(self.rows(metric, method)), None)

    def score(self, metric: str, method: str) -> Row:
        return self.rows(metric, method)[0]

    def curve(self, metric: str, method: str) -> list[Row]:
        return sorted(self.rows(metric, method, by_round=True), key=lambda row: row["round"])

    def along_rates(self, metric: str, method: str) -> list[Row]:
        return self.result.series("rate", self.named(metric, method), method=method)

    def f1_curves(self, method: str) -> list[list[float]]:
        return self._of(federation_of(self.result).f1_curves, method) or []

    def seconds(self, method: str) -> float:
        return self._of(federation_of(self.result).seconds, method)

    def _of(self, cases: list[dict[str, Any]], method: str) -> Any:
        return cases and cases[positions(self.result).index(self.position)].get(self.prefix(method) + method)

    @property
    def people(self) -> int:
        return self.details.forgotten_people[positions(self.result).index(self.position)]

    def runs(self, metric: str, method: str) -> int:
        """Say in how many seeds a method collapsed, did nothing or reached the standard."""
        row = self.find(metric, method)
        return round(row.value * self.spec.repeats) if row else 0

    def idle(self, method: str) -> bool:
        """Tell whether tuning left every model as it was. It chooses anew in each logistic model that is attacked."""
        attacks = {row.value for each in (method, "original") if (row := self.find(ORDINARY.name, each))}
        return self.runs("did_nothing", method) == self.spec.repeats and len(attacks) <= 1

    @property
    def overtrained(self) -> bool:
        """Tell whether the validation rows show that the original model was trained too long."""
        return bool(self.find("chosen_strength", "early_stopping")) and not self.idle("early_stopping")

    def is_exact(self, method: str) -> bool:
        """Tell whether Leaklab retrained the model, or got the retrained model's very answers."""
        gaps = ("residual", "test_residual")
        return method in ("retrain", "exact") and not any(self.score(gap, method).value for gap in gaps)

    def names(self, method: str, audit: Audit) -> bool:
        """Tell whether an attack names clearly more people than its false alarms explain."""
        named = self.find(audit.named, method) if audit.named in self.spec.metrics else None
        return bool(named and named.bounds[0] > CLEARLY * FALSE_ALARMS and not self._is_luck(audit.named, method))

    def finds(self, method: str, audit: Audit) -> bool | None:
        """Tell whether an attack finds those who withdrew, or return None if that cannot be told.

        Noise blinds an attack without forgetting anyone. So one that fails counts only where its control finds the
        same people, and does clearly better. A way to train has the usual training as its control.
        """
        attack = self.score(audit.name, method)
        if self.names(method, audit):
            return True
        if found(attack):
            return None if self._is_luck(audit.name, method) else True
        control = self.score(audit.name, "original") if is_beforehand(method) else self.find(audit.control, method)
        return False if control and found(control) and control.exceeds(attack) else None

    def _is_luck(self, metric: str, method: str) -> bool:
        """Tell whether the attack does as well on the retrained model. Both are judged on the same few people."""
        low, high = self.score(metric, method).bounds
        return low <= self.score(metric, "retrain").value <= high
