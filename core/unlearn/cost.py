"""This module estimates the seconds that one repeat of an unlearning run takes.

The constants are fitted to timed runs.
"""

from ..data.catalogue import describe
from .parts import METHODS
from .spec import UnlearnSpec


def seconds(spec: UnlearnSpec) -> float:
    rows = min(spec.rows, describe(spec.dataset).rows)
    cases = {"rows": len(spec.rates), "columns": 4}.get(spec.forget, 1)
    audits = 2 * (spec.shadows / spec.repeats + spec.audits) if spec.is_attacked else 0
    if spec.model == "forest":
        trees = 1.5 * (1 + 2 * cases) + audits * (1 + 1.3 * cases)
        return trees * spec.trees * (2e-4 * spec.clients * spec.shards + 5e-7 * rows)
    tries = (spec.step_sizes if spec.tunes else 1) * len(
        [name for name in spec.chosen_methods if not METHODS[name].beforehand]
    )
    each_case = (spec.rounds + tries * spec.unlearning_rounds) * spec.local_steps
    each_audit = 2.5 if spec.model == "mlp" else 2  # A control doubles a trial, and an MLP has an attack more.
    trials = 1.5 + audits * each_audit
    trials += (1 + audits / 2) * spec.step_sizes / 2 if spec.knobbed else 0  # Each setting is tried, and attacked.
    steps = trials * (cases * each_case + 2 * spec.rounds * spec.local_steps)
    return steps * rows * (5e-9 * spec.hidden if spec.model == "mlp" else 2e-9)
