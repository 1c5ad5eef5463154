"""This module adds two attacks on a release from which the secrets were erased.

In the rows that erasure was fitted to, the secrets balance exactly. A probe that learns from those rows is dulled by
them, so one attack learns from the others alone. And what a probe learns from some of them holds backwards for the
rest, so the second attack takes them as its targets, and turns its ranking round.
"""

from dataclasses import replace

import numpy as np

from ...base.progress import Progress
from ...data.encoding import RowEncoder
from ...results import Findings, Row
from . import probes
from .audit import Audit
from .split import Split
from .threat import Recovery

FOLDS = 4  # The attacker then holds three quarters of those people's secrets, as it does in an ordinary audit.


def attack(audit: Audit, progress: Progress) -> Findings:
    assert audit.table.fitted is not None
    fitted, reference = audit.table.fitted, audit.split.reference
    others = audit.learning_from(reference[~fitted[reference]])
    beside = others.judged(probes.linear(*others.sides(), progress))
    rows = [row.placed(attack="unfitted") for row in beside] + [
        row.placed(attack="fitted") for row in _backwards(audit)
    ]
    return Findings([row.placed(attacker="strong") for row in rows])


def _backwards(audit: Audit) -> list[Row]:
    table, split = audit.table, audit.split
    assert table.fitted is not None
    people = np.arange(len(table.labels)) if table.people is None else table.people
    rows = np.concatenate([split.reference, split.targets])
    targets = rows[table.fitted[rows]]
    targets = targets[np.unique(people[targets], return_index=True)[1]]
    folds = [targets[start::FOLDS] for start in range(FOLDS)]

    def scores(fold: np.ndarray) -> np.ndarray:
        taught = split.reference[~np.isin(people[split.reference], people[fold])]
        found = probes.linear(
            *replace(audit.learning_from(taught), split=Split(rows[:0], taught, fold)).sides(0), Progress()
        )
        assert found.scores is not None
        return found.scores[:, :, :coordinates] - found.scores[:, :, :coordinates].mean(axis=1, keepdims=True)

    heads = RowEncoder.unscaled(audit.judge.columns)
    coordinates = len(heads.sources)
    judged = replace(audit, split=replace(split, targets=np.concatenate(folds)), rivals=())
    backwards = -np.concatenate([scores(fold) for fold in folds], axis=1)
    return judged.judged(
        Recovery(audit.baselines()["guess"].values[:1, :1].repeat(len(targets), axis=1), scores=backwards)
    )
