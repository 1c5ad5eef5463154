"""Which rows the model holds, which the attacker may learn from, and which are attacked."""

from dataclasses import dataclass

import numpy as np

from ..specs import CliffSpec
from ..tensors import derive_seed

SUPPORT_SHARE, REFERENCE_SHARE = 0.4, 0.5  # authors' code


@dataclass(frozen=True)
class Split:
    """Row numbers. No row is in two parts."""

    support: np.ndarray
    reference: np.ndarray
    targets: np.ndarray


def split_rows(spec: CliffSpec, count: int, seed: int) -> Split:
    """Every repeat attacks the same targets, and draws its own support and reference rows from the rest."""
    support = min(spec.support_rows, round(SUPPORT_SHARE * count))
    reference = min(spec.reference_rows, round(REFERENCE_SHARE * count))
    order = np.random.default_rng(derive_seed(spec.seed, "targets")).permutation(count)
    targets, rest = np.split(order, [min(spec.target_rows, count - support - reference)])
    rest = np.random.default_rng(derive_seed(seed, "reference")).permutation(rest)
    return Split(rest[:support], rest[support : support + reference], targets)
