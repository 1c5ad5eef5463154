"""This module fits defences to a user's embeddings and attacks them: first to search, and then to confirm.

The people are divided four ways. Defences are fitted to the first part, and attackers learn from the second. The search
attacks the third, and a confirmation the fourth, which are the targets of an ordinary audit.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from ...base import stats
from ...base.progress import Progress
from ...contract.protection import Scores
from ...data.tables import Table
from ...data.transform import Transform
from ...engine.tensors import choose_device
from ..parts import DEFENCES
from ..spec import CliffSpec
from ..verdict import METRIC, worst
from .audit import Audit
from .defences import Owner
from .linkage import link_informed
from .plan import plan
from .queries import unanswered
from .split import Split, split_table
from .threat import Recovery

FITTING, LEARNING = 0.4, 0.3  # These are shares of the people who are no target of an ordinary audit.


@dataclass(frozen=True)
class Trials:
    spec: CliffSpec
    table: Table
    links: bool  # If this is set, people are also sought.
    _rivals: dict[tuple[bool, bool], Sequence[Recovery]] = field(default_factory=dict)

    @property
    def embeddings(self) -> np.ndarray:
        assert self.table.embeddings is not None
        return self.table.embeddings

    @cached_property
    def parts(self) -> list[np.ndarray]:
        """The reference rows come person by person, with every secret value spread evenly."""
        split = split_table(self.spec, self.table, self.spec.seed)
        people = split.reference if self.table.people is None else self.table.people[split.reference]
        firsts = np.sort(np.unique(people, return_index=True)[1])
        edges = firsts[(len(firsts) * np.array([FITTING, FITTING + LEARNING])).astype(int)]
        return [*np.split(split.reference, edges), split.targets]

    def fit(self, defence: str | None, strength: float | None) -> Transform:
        rows, device = self.parts[0], choose_device(self.spec.device)
        owner = Owner(self.spec, self.spec.seed, device, self.table, self.table.values[rows], self.embeddings[rows])
        return replace(DEFENCES[defence].function(owner, strength) if defence else Transform(), takes=owner.width)

    # Between the many small fits, NumPy's idle threads would spin and take the cores from torch.
    @threadpool_limits.wrap(limits=1, user_api="blas")  # type: ignore[untyped-decorator]
    def attack(self, defence: str | None, transform: Transform, released: np.ndarray, confirming: bool) -> Scores:
        """Train every attack afresh on `released`.

        The search gives the network half of its passes. A confirmation gives it all, and adds boosted trees.
        """
        audit = self._audit(bool(defence and DEFENCES[defence].of_secrets), confirming, released)
        found = (row for piece in plan(audit.spec) for row in audit.attack(piece, Progress()).rows)
        before = self.embeddings[audit.split.targets]
        uses = {row.metric: row for row in audit.utility(before).rows}
        scores = Scores(worst(row for row in found if row.metric == METRIC), uses["retrieval"], uses.get("task_auc"))
        if not self.links:
            return scores
        risks = audit.risks(Progress())
        informed = link_informed(transform.without_noise(before)[: risks.count], audit.released[: risks.count])
        hits = max([*risks.found, informed == np.arange(risks.count)], key=np.sum)
        return replace(scores, linkage=stats.share("linkage", hits))

    def _audit(self, erases: bool, confirming: bool, released: np.ndarray) -> Audit:
        *known, targets = self.parts if confirming else self.parts[:-1]
        # In the rows that erasure was fitted to, no linear attack can learn, so the attacker takes the others.
        reference = np.concatenate(known[erases:])
        if self.table.people is not None:
            targets = targets[np.sort(np.unique(self.table.people[targets], return_index=True)[1])]
        searching = {"strong_epochs": math.ceil(self.spec.strong_epochs / 2)}
        spec = self.spec.model_copy(update={"attacks": (*self.spec.attacks, "boosting")} if confirming else searching)
        split, device = Split(reference[:0], reference, targets), choose_device(spec.device)
        audit = Audit(spec, self.table, split, self.table.values[reference], unanswered, spec.seed, device, released)
        if (erases, confirming) not in self._rivals:
            self._rivals[erases, confirming] = audit.with_rivals(Progress()).rivals
        return replace(audit, rivals=self._rivals[erases, confirming])
