"""An audit releases the targets' embeddings, attacks them and scores the attacks. Only it sees the hidden values."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch

from ... import stats
from ...data.tables import Table
from ...results import Findings, Row
from ...work import Progress
from ..spec import CliffSpec
from . import scoring
from .baselines import guess, known_only
from .plan import Piece
from .queries import Ledger, Query
from .rounding import with_faults
from .split import Split
from .threat import Attacker, Recovery, Targets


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
        """Return what is released for the table's rows with those numbers."""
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
        """Score the baselines.

        They learn from real rows in every regime, since a guess from made-up rows is easy to beat.
        """
        attacker, targets = replace(self, reference=self.table.values[self.split.reference]).sides()
        found = {"guess": guess(attacker, targets), "known_only": known_only(attacker, targets, progress)}
        return Findings([row.placed(attack=name) for name, recovery in found.items() for row in self.score(recovery)])

    def attack(self, piece: Piece, progress: Progress) -> Findings:
        audit = self if piece.every_k else self.up_to(self.spec.other_k)
        attacker, targets = audit.sides()
        who, findings, found = piece.attacker, Findings(), piece.function(attacker, targets, progress)
        for name, recovery in (found if isinstance(found, dict) else {piece.name: found}).items():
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
        """Measure what the embedding is for: the task's AUC, by a linear model trained on real rows' embeddings."""
        parts = (self.split.reference, self.split.targets)
        train, test = ((self.embed(part), self.table.labels[part]) for part in parts)
        return Findings(scoring.task_auc(*train, *test))

    def records(self) -> list[dict[str, Any]]:
        """Return the first targets, not chosen in any way."""
        known, hidden = list(self.table.known), list(self.table.sensitive)
        return [
            {"known": self._show(known, person[known]), "hidden": self._show(hidden, person[hidden])}
            for person in self.people[: self.spec.records]
        ]

    def _steps(self, recovery: Recovery) -> dict[str, Any]:
        """Return the cascade's order at each K, and what it made of the records."""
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
