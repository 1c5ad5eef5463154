"""An audit releases the targets' embeddings, attacks them and scores the attacks. Only it sees the hidden values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch

from ...base import stats
from ...base.progress import Progress
from ...data.tables import Table
from ...engine.tensors import derive_seed
from ...results import Findings, Row
from ..parts import ATTACKS, ON_ERASURE
from ..spec import CliffSpec
from ..verdict import FEWER, METRIC
from . import baselines, probes, scoring
from .cells import fences
from .judge import Judge
from .linkage import link
from .plan import Piece
from .queries import Ledger, Query
from .risks import Risks
from .rounding import with_faults
from .split import Split
from .threat import Attacker, Recovery, Siblings, Targets

EXAMPLES, DRAWS = (10, 30, 100, 300, 1000, 3000, 10_000, 30_000), 5  # Below 1,000 examples, a score is a mean of draws.
FAR = 5  # A number in a user's embedding is an outlier this many spans beyond the ordinary ones.


@dataclass(frozen=True)
class Audit:
    spec: CliffSpec
    table: Table
    split: Split
    reference: np.ndarray  # the attacker's rows, which are made up outside the shadow regime
    query: Query
    seed: int
    device: torch.device
    given: np.ndarray | None = None  # (rows, width): every row's embedding, where those do not come from queries
    rivals: Sequence[Recovery] = ()  # These are the attackers without an embedding.

    @property
    def people(self) -> np.ndarray:
        return self.table.values[self.split.targets]

    @cached_property
    def released(self) -> np.ndarray:
        """Every attack meets this one release of the targets."""
        return self.embed(self.split.targets)

    @cached_property
    def judge(self) -> Judge:
        judge = Judge.of(self.table, self.split, self.spec.rarest, self.spec.tries)
        return replace(judge, rivals=[judge.completed(rival) for rival in self.rivals])

    def embed(self, rows: np.ndarray) -> np.ndarray:
        """Return what is released for the table's rows with those numbers."""
        return self.query(self.table.values[rows]) if self.given is None else self.given[rows]

    @cached_property
    def _ordinary(self) -> Callable[[np.ndarray], np.ndarray]:
        """Return a map that draws a user's outliers in, since a few would otherwise set the scale and hide the rest."""
        if self.given is None or self.spec.regime != "shadow":
            return lambda vectors: vectors
        low, high = fences(self.given[self.split.reference], FAR)
        return lambda vectors: vectors.clip(low, high)

    @cached_property
    def _siblings(self) -> list[Siblings | None]:
        """Return those of the reference rows and those of the targets, if anybody has several rows."""
        people = self.table.people
        if people is None or people.max() + 1 == len(people) or self.spec.regime != "shadow":
            return [None, None]
        vectors = self._ordinary(self.embed(np.arange(len(people))))
        return [Siblings(vectors, people, rows) for rows in (self.split.reference, self.split.targets)]

    def sides(self, most_k: int | None = None) -> tuple[Attacker, Targets]:
        table, ordinary, (taught, asked) = self.table, self._ordinary, self._siblings
        roles, query = (table.columns, table.known[:most_k], table.sensitive), lambda rows: ordinary(self.query(rows))
        attacker = Attacker(self.spec, self.seed, self.device, *roles, Ledger(query), self.reference)
        if self.spec.regime == "shadow":
            real = self.split.reference
            given = None if self.given is None else ordinary(self.given[real])
            people = None if table.people is None else table.people[real]
            attacker = replace(attacker, given=given, people=people, siblings=taught, groups=self.judge.taught)
        return attacker, Targets(ordinary(self.released), attacker.reveal(self.people), asked)

    def learning_from(self, rows: np.ndarray) -> Self:
        """Return the audit in which the attacker holds those rows of the table."""
        return replace(self, split=replace(self.split, reference=rows), reference=self.table.values[rows])

    def _blind(self) -> tuple[Attacker, Targets]:
        """The baselines learn from real rows in every regime, since a guess from made-up rows is easy to beat."""
        attacker, targets = self.sides()
        return replace(attacker, reference=self.table.values[self.split.reference]), targets

    def with_rivals(self, progress: Progress) -> Self:
        return replace(self, rivals=baselines.rivals(*self._blind(), progress))

    def baselines(self) -> dict[str, Recovery]:
        guess = baselines.guess(*self._blind())
        best = self.judge.best_of([guess, *self.judge.rivals]).values
        return {"guess": guess, "known_only": Recovery(np.concatenate([guess.values[:1], best[1:]]))}

    def risks(self, progress: Progress) -> Risks:
        """Seek each person among the released embeddings, at every K."""
        (attacker, targets), count = self.sides(), self.spec.released
        seen = [(attacker, targets.embeddings)]
        if attacker.siblings and targets.siblings and attacker.known:  # The mean of a person's vectors may tell more.
            pooled = replace(
                attacker, spec=self.spec.model_copy(update={"queries": 0}), given=attacker.siblings.mean(np.asarray)
            )
            seen.append((pooled, targets.siblings.mean(np.asarray)))
        tried = [
            link(who, Targets(vectors[:count], targets.partial[:, :count]), part)
            for (who, vectors), part in progress.each(seen)
        ]
        picks = max(tried, key=lambda each: (each == np.arange(each.shape[1])).sum())
        return Risks(self.spec, self.table, self.split.targets, self.judge, picks)

    def score(self, recovery: Recovery) -> list[Row]:
        return scoring.score_each_k(self.judge.columns, recovery.values, self.judge.truth)

    def judged(self, recovery: Recovery) -> list[Row]:
        """Score a recovery, and measure how far it beats the baselines."""
        recovery = self.judge.completed(recovery)
        return [*self.score(recovery), *self.judge.rows(recovery, self._attempts)]

    def attack(self, piece: Piece, progress: Progress, risks: Risks | None = None, every_k: bool = True) -> Findings:
        """Run one piece of the plan. With `risks`, its cascade is also scored for who is found and singled out."""
        attacker, targets = self.sides(None if every_k and piece.every_k else self.spec.other_k)
        findings, found = Findings(), piece.run(attacker, targets, progress)
        for name in (name for name in found if name in ("cascade", *self.spec.attacks)):
            recovery, ks = self.judge.completed(found[name]), range(len(found[name].values))
            rows = self.judged(recovery)
            rows += [stats.exact("queries", attacker.query.count(k), len(self.people)).placed(k=k) for k in ks]
            if name == "cascade":
                joined = risks.after_reading(recovery, piece.attacker) if risks else Findings()
                steps, rows = self._steps(recovery) | joined.details, rows + joined.rows
                findings += Findings(details={piece.attacker: steps}, weights=recovery.weights)
            findings += Findings([row.placed(attack=name, attacker=piece.attacker) for row in rows])
        return findings

    @property
    def _attempts(self) -> int:
        """Count every attack once for each K."""
        kinds = [ATTACKS[name].kind for name in {"cascade", *self.spec.attacks}]
        kinds += [] if self.table.fitted is None else ["ours"] * len(ON_ERASURE)
        return sum(len(self.spec.attackers) if kind == "probing" else 1 for kind in kinds) * (len(self.table.known) + 1)

    def by_examples(self, progress: Progress) -> Findings:
        """Run the linear probe at K = 0 with ever more of the reference rows, and no other query."""
        (attacker, targets), rows = self.sides(0), []
        embedded, random = attacker.embedded(), np.random.default_rng(derive_seed(self.seed, "examples"))

        def scores(count: int) -> dict[str, np.ndarray]:
            drawn = random.permutation(len(embedded))[:count]
            people = None if attacker.people is None or len(set(attacker.people[drawn])) < 2 else attacker.people[drawn]
            few = replace(attacker, reference=self.reference[drawn], given=embedded[drawn], people=people)
            few = replace(few, siblings=None, groups=None)
            values = self.judge.completed(probes.linear(few, targets, Progress())).values[0]
            return scoring.person_scores(self.judge.columns, values, self.judge.truth)

        for count, _ in progress.each([count for count in EXAMPLES if count <= len(embedded)]):
            draws = [scores(count) for _ in range(DRAWS if count < 1000 else 1)]
            mean = {metric: np.mean([each[metric] for each in draws], axis=0) for metric in draws[0]}
            rows += [row.placed(examples=count) for row in scoring.means("examples_", mean)]
        return Findings(rows)

    def with_fewer_examples(self) -> Findings:
        """Run the probes at K = 0 with a quarter of the reference rows, and none that a defence was fitted to."""
        rows = (
            self.split.reference
            if self.table.fitted is None
            else self.split.reference[~self.table.fitted[self.split.reference]]
        )
        fewer = self.learning_from(rows[: len(rows) // 4])
        found = probes.probe([probes.PLAIN, *probes.KERNEL, *probes.SUMMARIES], *fewer.sides(0), Progress())
        return Findings([replace(row, metric=FEWER) for row in fewer.judged(found) if row.metric == METRIC])

    def rounding(self, progress: Progress) -> Findings:
        found = with_faults(*self.sides(1), progress)
        place = {"attack": "joint_floored", "attacker": "published"}
        return Findings([row.placed(fault=size, **place) for size, each in found.items() for row in self.score(each)])

    def utility(self, undefended: np.ndarray) -> Findings:
        """Measure what the embedding is for: a linear model's AUC on the task, and the search for similar rows."""
        labels, split, count = self.table.labels, self.split, self.spec.released
        taught, scored = split.reference[labels[split.reference] >= 0], labels[split.targets] >= 0
        examples = self.embed(split.reference)[labels[split.reference] >= 0]
        task = scoring.task_auc(examples, labels[taught], self.released[scored], labels[split.targets][scored])
        return Findings([*task, scoring.retrieval(undefended[:count], self.released[:count])])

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
