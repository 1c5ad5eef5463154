"""This module defines what is to be forgotten, and which client holds which row.

A run has one case for each rate or column, and otherwise a single case. A trial is one draw of the clients and of the
people who withdraw, in every case at once.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np
import torch

from ...base.errors import LeaklabError, unknown
from ...data.tables import Column
from ...engine.tensors import derive_seed, generator
from ...results import Coordinate
from ..parts import LISTED, METHODS
from ..spec import UnlearnSpec
from .data import Data, Rows

# Our choices. The first column is the table's first, which the paper's Table 1 forgets.
USUAL_COLUMNS = {
    "adult": ("age", "sex", "race", "marital status", "education"),
    "german": ("checking account", "age", "status and sex", "foreign worker"),
    "loan": ("age", "income", "family size", "education"),
    "diabetes": ("pregnancies", "age", "BMI", "glucose"),
    "hospital": ("race", "sex", "age", "earlier stays"),
    "credit": ("credit limit", "sex", "age", "marital status", "education"),
    "heart": ("age", "sex", "cholesterol"),
}
USUAL_GROUPS = {
    "adult": ("race", "Black"),
    "german": ("housing", "Rents"),
    "loan": ("education", "Graduate"),
    "diabetes": ("pregnancies", "0"),
    "hospital": ("race", "African American"),
    "credit": ("education", "High school"),
    "heart": ("sex", "Female"),
}


@dataclass(frozen=True)
class Case:
    at: dict[str, Coordinate]
    features: np.ndarray  # (d,) false for those that are set to zero
    strengths: Mapping[str, float | None] = field(default_factory=dict)  # By method. None is to do nothing.

    def is_idle(self, method: str) -> bool:
        return method in self.strengths and self.strengths[method] is None

    def strength(self, method: str) -> float:
        """Return the setting of a method's knob: the tuned one, or else the usual one."""
        knob = METHODS[method].knob if method in METHODS else None
        return self.strengths.get(method) or (knob.usual if knob else 1)


@dataclass(frozen=True)
class Trial:
    seed: int
    owners: np.ndarray  # (rows,) each training row's client
    present: np.ndarray  # (rows,) whether the original model learns from it
    forgotten: np.ndarray  # (cases, rows), among those present

    @property
    def retained(self) -> np.ndarray:
        return self.present & ~self.forgotten


@dataclass(frozen=True)
class Group:
    column: int  # the number of columns stands for the outcome
    value: float
    name: str

    def holds(self, rows: Rows) -> np.ndarray:
        return np.column_stack([rows.values, rows.y])[:, self.column] == self.value


@dataclass(frozen=True)
class Request:
    spec: UnlearnSpec
    data: Data
    cases: list[Case]
    group: Group | None
    own_methods: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    tries: int = 0  # In a sweep, each case stands this many times, and no model is retrained.

    def tuned(self, strengths: Sequence[Mapping[str, float | None]]) -> "Request":
        cases = [replace(case, strengths=chosen) for case, chosen in zip(self.cases, strengths, strict=True)]
        return replace(self, cases=cases)

    def swept(self) -> "Request":
        """Return the request for the methods that have a knob, with a case for each setting of the knobs."""
        spec, tries = self.spec.model_copy(update={"methods": self.spec.knobbed}), self.spec.step_sizes
        grids = {name: knob.grid(tries) for name in spec.methods if (knob := METHODS[name].knob)}
        cases = [
            Case(case.at | {"strength": k}, case.features, {name: grid[k] for name, grid in grids.items()})
            for case, k in product(self.cases, range(tries))
        ]
        return Request(spec, self.data, cases, self.group, tries=tries)

    @property
    def functions(self) -> dict[str, Callable[..., Any]]:
        """Return the plain function of each method that is to run."""
        ours = {name: METHODS[name].function for name in self.spec.chosen_methods}
        return {name: function for name, function in ours.items() if function} | dict(self.own_methods)

    @property
    def eligible(self) -> np.ndarray:
        """Return a mask of the people whom the request could name. Someone is in a group if any of their rows is."""
        train = self.data.train
        return np.bincount(train.people, self.group.holds(train) if self.group else self.data.listed) > 0

    @property
    def sizes(self) -> list[int]:
        """Return how many people withdraw in each case. A client's size is its usual one."""
        spec, people = self.spec, int(self.eligible.sum())
        return {
            "rows": [max(1, round(rate * people)) for rate in spec.rates],
            "person": [1],
            "client": [people // spec.clients],
            "group": [people],
            LISTED: [people],
            "columns": [0] * len(self.cases),
        }[spec.forget]

    def trial(
        self,
        seed: int,
        inside: np.ndarray | None = None,
        outside: np.ndarray | None = None,
        partition: int | None = None,
    ) -> Trial:
        """Draw the clients and who withdraws. The people `inside` withdraw, and those `outside` never took part.

        `partition` is the seed of the clients and of a forest's trees, where that is not the request's.
        """
        spec, people, rng = self.spec, self.data.train.people, np.random.default_rng(derive_seed(seed, "request"))
        seed = seed if partition is None else partition
        owners = self._partition(seed)
        inside, outside = (np.zeros(len(owners), bool) if mask is None else mask for mask in (inside, outside))
        if spec.forget == "client":
            leaver = derive_seed(seed, "leaver") % spec.clients
            owners[inside | outside] = leaver
            named = (owners == leaver)[None]
        else:
            lots = np.where(inside, -1, np.where(outside | ~self.eligible, len(owners), rng.permutation(len(owners))))
            named = (np.argsort(np.argsort(lots, kind="stable")) < np.array(self.sizes)[:, None]) & self.eligible
        forgotten = (named & ~outside)[:, people].repeat(self.tries or 1, axis=0)
        return Trial(seed, owners[people], ~outside[people], forgotten)

    def scored(self, trial: Trial) -> np.ndarray:
        """Return the forgotten rows (cases, rows). A column is forgotten in every row."""
        return trial.retained if self.spec.forget == "columns" else trial.forgotten

    def controlled(self, trial: Trial, inside: np.ndarray, seed: int) -> Trial:
        """Add a control for each case, in which the people `inside` stay and as many others withdraw in their place.

        The request keeps its size, so that a method does the same harm in both.
        """
        train, order = self.data.train, np.random.default_rng(derive_seed(seed, "control")).permutation(len(inside))
        controls = trial.forgotten[:, train.first] & ~inside
        for named, retained in zip(controls, trial.retained[:, train.first], strict=True):
            named[order[retained[order]][: inside.sum()]] = True
        return replace(trial, forgotten=np.vstack([trial.forgotten, controls[:, train.people]]))

    def repartitioned(self, trial: Trial) -> Trial:
        """Return the same people and the same request, for a second honest retraining."""
        seed = derive_seed(trial.seed, "again")
        return replace(trial, seed=seed, owners=self._partition(seed)[self.data.train.people])

    def check(self, trial: Trial) -> None:
        y, outcome = self.data.train.y, self.data.outcome
        for retained in trial.retained:
            if not retained.any():
                raise LeaklabError("The request names every training row, so nothing is left to learn from.")
            if y[retained].all() or not y[retained].any():
                gone = f"{outcome.name} is {outcome.show(not y[retained].any())}"
                raise LeaklabError(f"The request removes every row whose {gone}, so no classifier can be retrained.")

    def _partition(self, seed: int) -> np.ndarray:
        """Give each person a client, so that all have equal sizes.

        The skewed share is sorted by label and cut into runs.
        """
        clients, labels = self.spec.clients, self.data.train.y[self.data.train.first]
        order = torch.randperm(len(labels), generator=generator(seed, "clients")).numpy()
        turns, fair = np.arange(len(labels)) % clients, round((1 - self.spec.skew) * len(labels))
        order[fair:], turns[fair:] = (
            order[fair:][np.argsort(labels[order[fair:]], kind="stable")],
            np.sort(turns[fair:]),
        )
        return turns[np.argsort(order)]


def read_request(spec: UnlearnSpec, data: Data) -> Request:
    sources = data.sources
    if spec.is_own and not {"columns": spec.columns, "group": spec.group_column}.get(spec.forget, True):
        raise LeaklabError(f"Your own table has no usual request for {spec.forget}; name it in the settings.")
    cases = [Case({"rate": rate}, sources > -2) for rate in (spec.rates if spec.forget == "rows" else [None])]
    if spec.forget == "columns":
        names = spec.columns or USUAL_COLUMNS[spec.dataset]
        cases = [Case({"column": name}, sources != find_column(data.encoder.columns, name)) for name in names]
    return Request(spec, data, cases, _find_group(spec, data) if spec.forget == "group" else None)


def find_column(columns: tuple[Column, ...], name: str) -> int:
    names = [column.name for column in columns]
    if name not in names:
        raise unknown("column", name, names)
    return names.index(name)


def _find_group(spec: UnlearnSpec, data: Data) -> Group:
    name, text = (spec.group_column, spec.group_value) if spec.group_column else USUAL_GROUPS[spec.dataset]
    columns = (*data.encoder.columns, data.outcome)
    index = find_column(columns, name)
    cells = np.unique(np.column_stack([data.train.values, data.train.y])[:, index])
    found = {columns[index].show(cell) if columns[index].categories else f"{cell:.12g}": cell for cell in cells}
    if text not in found:
        if spec.is_own:  # a job keeps its error, which must hold no cell
            raise LeaklabError(f"No training row has that 'group_value' in the column {name!r}.")
        raise unknown(f"training row whose {name} is", text, list(found)[: None if columns[index].categories else 12])
    return Group(index, found[text], f"{name} is {text}")
