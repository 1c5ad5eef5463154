"""This module fits defences to a user's embeddings, and attacks them for the search.

The people are divided four ways. Defences are fitted to the first part, and attackers learn from the second. The search
attacks the third. The fourth are the targets of an ordinary audit, which confirms a release.
"""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from ...base import stats
from ...base.progress import Progress
from ...contract.protection import Candidate, Scores
from ...data.tables import Table
from ...data.transform import Transform
from ...engine.tensors import choose_device
from ...results import Row
from ..parts import DEFENCES
from ..spec import CliffSpec
from ..verdict import METRIC, worst
from .audit import Audit
from .defences import Owner, released_once
from .linkage import link_informed
from .plan import plan
from .queries import unanswered
from .split import Split, split_table
from .threat import Recovery

FITTING, LEARNING = 0.4, 0.3  # These are shares of the people who are no target of an ordinary audit.
SLOW = ("boosting", "kernel")  # These attacks are left to the confirmation.


@dataclass(frozen=True)
class Trials:
    spec: CliffSpec
    table: Table
    with_encoder: bool  # If this is set, people are also sought by someone with their row and the encoder.
    _rivals: dict[bool, Sequence[Recovery]] = field(default_factory=dict)

    @property
    def embeddings(self) -> np.ndarray:
        assert self.table.embeddings is not None
        return self.table.embeddings

    @cached_property
    def people(self) -> np.ndarray:
        return np.arange(len(self.embeddings)) if self.table.people is None else self.table.people

    @cached_property
    def parts(self) -> list[np.ndarray]:
        """Divide the people by a seed that follows from the embeddings, which whoever gets the release lacks.

        An attacker who knew to whom erasure was fitted could learn from those people alone, and would do better.
        """
        seed = int.from_bytes(hashlib.blake2b(np.ascontiguousarray(self.embeddings).data).digest()[:8])
        split = split_table(self.spec, self.table, seed)
        firsts = np.sort(np.unique(self.people[split.reference], return_index=True)[1])
        edges = firsts[(len(firsts) * np.array([FITTING, FITTING + LEARNING])).astype(int)]
        return [*np.split(split.reference, edges), split.targets]

    def released(self, defence: str | None, strength: float | None) -> tuple[Transform, Table]:
        """Fit a defence, and return it with the table whose embeddings have gone through it."""
        fitted, part = np.isin(self.people, self.people[self.parts[0]]), DEFENCES.get(defence or "")
        held = self.table.values[fitted], self.embeddings[fitted]
        owner = Owner(self.spec, self.spec.seed, choose_device(self.spec.device), self.table, *held)
        transform = replace(part.function(owner, strength) if part else Transform(), takes=owner.width)
        embeddings = released_once(transform, self.embeddings, self.table)
        released = replace(self.table, embeddings=embeddings, fitted=fitted if part and part.of_secrets else None)
        if encoder := self.table.encoder:  # The attacker who has the encoder is taken to know the transform too.
            released = replace(released, encoder=lambda rows: transform(encoder(rows)).astype(np.float32))
        return transform, released

    # Between the many small fits, NumPy's idle threads would spin and take the cores from torch.
    @threadpool_limits.wrap(limits=1, user_api="blas")  # type: ignore[untyped-decorator]
    def tried(self, name: str, defence: str | None, strength: float | None, progress: Progress) -> Candidate:
        """Train the quicker attacks afresh behind a defence, the network with half of its passes."""
        progress.named(f"Trying: {name}")
        transform, table = self.released(defence, strength)
        audit = self._audit(table)
        found = (row for piece in plan(audit.spec) for row in audit.attack(piece, Progress()).rows)
        uses = {row.metric: row for row in audit.utility(self.embeddings[audit.split.targets]).rows}
        linked = self.informed(transform, table, 1, audit.split.targets)
        if table.known:
            linked += [stats.share("linkage", hits) for hits in audit.risks(Progress()).found[1:]]
        advantage, most = worst(row for row in found if row.metric == METRIC), max(linked, key=_value, default=None)
        return Candidate(name, defence, strength, Scores(advantage, uses["retrieval"], uses.get("task_auc"), most))

    def informed(self, transform: Transform, table: Table, tries: int, rows: np.ndarray | None = None) -> list[Row]:
        """Return the share of the targets that someone with their rows and the encoder finds, if that is asked for."""
        if not self.with_encoder:
            return []
        assert table.embeddings is not None
        rows = (self.parts[-1] if rows is None else rows)[: self.spec.released]
        picks = link_informed(transform.without_noise(self.embeddings[rows]), table.embeddings[rows])
        return [stats.share("informed_linkage", picks == np.arange(len(rows)), tries)]

    def _audit(self, table: Table) -> Audit:
        *known, targets = self.parts[:-1]
        # In the rows that erasure was fitted to, no linear attack can learn, so the attacker takes the others.
        reference = np.concatenate(known[(erases := table.fitted is not None) :])
        targets = targets[np.sort(np.unique(self.people[targets], return_index=True)[1])]
        attacks = tuple(name for name in self.spec.attacks if name not in SLOW)
        spec = self.spec.model_copy(
            update={"strong_epochs": math.ceil(self.spec.strong_epochs / 2), "attacks": attacks, "queries": 0}
        )
        split, device = Split(reference[:0], reference, targets), choose_device(spec.device)
        audit = Audit(spec, table, split, table.values[reference], unanswered, spec.seed, device, table.embeddings)
        if erases not in self._rivals:
            self._rivals[erases] = audit.with_rivals(Progress()).rivals
        return replace(audit, rivals=self._rivals[erases])


def _value(row: Row) -> float:
    return row.value
