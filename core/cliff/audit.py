"""Release the targets' embeddings, run each attack on them, and score it. Only this module sees the hidden values."""

from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Self

import numpy as np
import torch

from .. import stats
from ..data.tables import Table
from ..specs import ADDED_ATTACKS, OTHER_ATTACKS, CliffSpec, Findings, Row
from ..work import Progress
from . import scoring
from .baselines import guess, known_only
from .probing import cascade, joint
from .queries import Ledger, Query
from .rounding import with_faults
from .search import comparisons
from .split import Split
from .strong import strong
from .threat import Attack, Attacker, Recovery, Targets


@dataclass(frozen=True)
class Audit:
    spec: CliffSpec
    table: Table
    split: Split
    reference: np.ndarray  # the attacker's rows, which are made up outside the shadow regime
    query: Query
    seed: int
    device: torch.device
    given: np.ndarray | None = None  # (rows, width): every row's embedding, where there are no queries

    @property
    def people(self) -> np.ndarray:
        return self.table.values[self.split.targets]

    def up_to(self, k: int) -> Self:
        return replace(self, table=replace(self.table, known=self.table.known[:k]))

    def embed(self, rows: np.ndarray) -> np.ndarray:
        """What is released for the table's rows with those numbers."""
        return self.query(self.table.values[rows]) if self.given is None else self.given[rows]

    def sides(self) -> tuple[Attacker, Targets]:
        table, given = self.table, None if self.given is None else self.given[self.split.reference]
        roles = table.columns, table.known, table.sensitive
        attacker = Attacker(self.spec, self.seed, self.device, *roles, Ledger(self.query), self.reference, given)
        return attacker, Targets(self.embed(self.split.targets), attacker.reveal(self.people))

    def score(self, recovery: Recovery) -> list[Row]:
        columns = [self.table.columns[column] for column in self.table.sensitive]
        return scoring.score_each_k(columns, recovery.values, self.people[:, self.table.sensitive])

    def baselines(self, progress: Progress) -> Findings:
        """They learn from real rows in every regime. A guess from made-up rows would be too easy to beat."""
        attacker, targets = replace(self, reference=self.table.values[self.split.reference]).sides()
        found = {"guess": guess(attacker, targets), "known_only": known_only(attacker, targets, progress)}
        return Findings([row.placed(attack=name) for name, recovery in found.items() for row in self.score(recovery)])

    def plan(self) -> list[tuple[str, float]]:
        """The pieces that the spec asks for, and roughly how long each takes beside the others."""
        spec, published = self.spec, "published" in self.spec.attackers
        pieces = [
            ("cascade", 10 * published),
            ("joint", 3 * (published and "joint" in spec.attacks)),
            ("strong", 8 * ("strong" in spec.attackers)),
            ("comparisons", 4 * len(set(spec.attacks) & set(OTHER_ATTACKS))),
            *((name, 2 * (name in spec.attacks)) for name in ADDED_ATTACKS),
        ]
        return [(piece, cost) for piece, cost in pieces if cost]

    def attack(self, piece: str, progress: Progress) -> Findings:
        audit = self.up_to(self.spec.other_k) if piece == "comparisons" else self
        attacker, targets = audit.sides()
        who, findings = "strong" if piece in ("strong", *ADDED_ATTACKS) else "published", Findings()
        for name, recovery in ATTACKS[piece](attacker, targets, progress).items():
            if name in ("cascade", *self.spec.attacks):
                ks, people = range(len(recovery.values)), len(self.people)
                counts = [stats.exact("queries", attacker.query.count(k), people).placed(k=k) for k in ks]
                rows = [row.placed(attack=name, attacker=who) for row in audit.score(recovery) + counts]
                findings += Findings(rows, {who: self._steps(recovery)} if name == "cascade" else {})
        return findings

    def rounding(self, progress: Progress) -> Findings:
        found = with_faults(*self.up_to(1).sides(), progress)
        place = {"attack": "joint_floored", "attacker": "published"}
        return Findings([row.placed(fault=size, **place) for size, each in found.items() for row in self.score(each)])

    def utility(self) -> Findings:
        """What the embedding is for: the task's AUC, by a linear model that learns from real rows' embeddings."""
        parts = (self.split.reference, self.split.targets)
        train, test = ((self.embed(part), self.table.labels[part]) for part in parts)
        return Findings(scoring.task_auc(*train, *test))

    def records(self) -> list[dict[str, Any]]:
        """The first targets, not chosen in any way."""
        known, hidden = list(self.table.known), list(self.table.sensitive)
        return [
            {"known": self._show(known, person[known]), "hidden": self._show(hidden, person[hidden])}
            for person in self.people[: self.spec.records]
        ]

    def _steps(self, recovery: Recovery) -> dict[str, Any]:
        """At each K: the cascade's order, and what it made of the records."""
        hidden = list(self.table.sensitive)
        return {
            "orders": [
                [self.table.columns[hidden[attribute]].name for attribute in order] for order in recovery.orders
            ],
            "recovered": [[self._show(hidden, row) for row in rows[: self.spec.records]] for rows in recovery.values],
        }

    def _show(self, columns: list[int], cells: np.ndarray) -> dict[str, str]:
        shown = (self.table.columns[column] for column in columns)
        return {column.name: column.show(cell) for column, cell in zip(shown, cells, strict=True)}


def _added(name: str) -> Attack:
    return lambda *sides: {name: import_module(f".{name}", __package__).attack(*sides)}


ATTACKS: dict[str, Attack] = {"cascade": cascade, "joint": joint, "strong": strong, "comparisons": comparisons}
ATTACKS |= {name: _added(name) for name in ADDED_ATTACKS}
