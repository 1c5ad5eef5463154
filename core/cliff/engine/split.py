"""This module defines which rows the model holds, which the attacker may learn from, and which are attacked."""

from dataclasses import dataclass

import numpy as np

from ...tensors import derive_seed
from ..parts import OWN_MODELS
from ..spec import OWN_REFERENCE_SHARE, REFERENCE_SHARE, SUPPORT_SHARE, CliffSpec


@dataclass(frozen=True)
class Split:
    """This class holds row numbers. No row is in two parts."""

    support: np.ndarray
    reference: np.ndarray
    targets: np.ndarray

    def with_both_classes(self, labels: np.ndarray) -> "Split":
        """Where a rare class missed the support rows, one of its reference rows changes places with one of them."""
        others = np.flatnonzero(~np.isin(labels[self.reference], labels[self.support]))
        if not len(self.support) or not len(others):
            return self
        support, reference = self.support.copy(), self.reference.copy()
        support[0], reference[others[0]] = reference[others[0]], support[0]
        return Split(support, reference, self.targets)


def split_rows(spec: CliffSpec, count: int, seed: int) -> Split:
    """Every repeat attacks the same targets, and draws its own support and reference rows from the rest."""
    shares = (0, OWN_REFERENCE_SHARE) if spec.model in OWN_MODELS else (SUPPORT_SHARE, REFERENCE_SHARE)
    support = min(spec.support_rows, round(shares[0] * count))
    reference = min(spec.reference_rows, round(shares[1] * count))
    order = np.random.default_rng(derive_seed(spec.seed, "targets")).permutation(count)
    targets, rest = np.split(order, [min(spec.target_rows, count - support - reference)])
    rest = np.random.default_rng(derive_seed(seed, "reference")).permutation(rest)
    return Split(rest[:support], rest[support : support + reference], targets)
