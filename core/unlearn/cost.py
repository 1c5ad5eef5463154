"""This module estimates the seconds that one repeat of an unlearning run takes.

The constants are fitted to timed runs.
"""

from ..data.catalogue import describe
from .spec import UnlearnSpec


def seconds(spec: UnlearnSpec) -> float:
    rows = min(spec.rows, describe(spec.dataset).rows)
    cases = {"rows": len(spec.rates), "columns": 4}.get(spec.forget, 1)
    trials = 1.5 + (2 * (spec.shadows / spec.repeats + spec.audits) if spec.is_attacked else 0)
    if spec.model == "forest":
        return trials * (1 + 2 * cases) * spec.trees * (2e-4 * spec.clients * spec.shards + 5e-7 * rows)
    tries = (spec.step_sizes if spec.tune else 1) * (1 if spec.forget == "columns" else 4)
    steps = ((3 + cases) * spec.rounds + cases * tries * spec.unlearning_rounds) * spec.local_steps
    return trials * 3e-9 * rows * steps
