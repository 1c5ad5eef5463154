"""This module follows single people through a run, for the page's picture."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...data.catalogue import DATASETS
from .outcomes import Outcomes, Predict
from .requests import Request, Trial
from .standard import confidence

CROWD = 100  # people whose scores are kept for one case, at most


def follow(request: Request, trial: Trial, cases: Sequence[Outcomes]) -> dict[str, Any]:
    """Return each model's confidence in some of those who withdrew.

    The first of them is the one, among those who withdraw in every case, whom the original model remembered best.
    """
    train, scored = request.data.train, request.scored(trial)[:, request.data.train.first]

    def sure(predict: Predict, people: np.ndarray) -> np.ndarray:
        return confidence(predict(train.x[train.first[people]]), train.y[train.first[people]])

    order = np.argsort(-scored.sum(axis=0), kind="stable")[:CROWD]  # Those of a smaller request come first.
    always = order[scored[:, order].all(axis=0)]
    memory = np.mean(
        [sure(each["", "original"].predict, always) - sure(each["", "retrain"].predict, always) for each in cases],
        axis=0,
    )
    person = always[memory.argmax()]
    order = np.append(person, order[order != person])
    scores = [
        {
            prefix + method: [round(each, 3) for each in sure(outcome.predict, order[gone[order]]).tolist()]
            for (prefix, method), outcome in outcomes.items()
        }
        for gone, outcomes in zip(scored, cases, strict=True)
    ]
    return {
        "seed": trial.seed,
        "memory": round(float(memory.max()), 6),
        "among": len(always) * request.spec.repeats,
        "scores": scores,
    } | _record(request, int(train.first[person]))


def _record(request: Request, row: int) -> dict[str, Any]:
    """Return a person's cells and label, but only if the table is bundled with Leaklab."""
    data, spec = request.data, request.spec
    if spec.is_own or not DATASETS[spec.dataset].bundled:
        return {}
    cells = {
        column.name: column.show(cell)
        for column, cell in zip(data.encoder.columns, data.train.values[row], strict=True)
    }
    return {"cells": cells, "label": bool(data.train.y[row])}
