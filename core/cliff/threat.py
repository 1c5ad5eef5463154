"""What an attacker holds. The model's weights, its support rows and the targets' hidden values are not among it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
import torch

from ..data.tables import Column
from ..specs import CliffSpec
from ..work import Progress
from .models import Query


@dataclass(frozen=True)
class Attacker:
    spec: CliffSpec
    seed: int
    device: torch.device
    columns: tuple[Column, ...]
    known: tuple[int, ...]  # at K the attacker knows the first K of these columns
    sensitive: tuple[int, ...]
    query: Query
    reference: np.ndarray  # (rows, columns): whole rows of other people

    def reveal(self, rows: np.ndarray) -> np.ndarray:
        """(K, rows, columns): the rows as they are known at each K, from 0 up."""
        return np.stack([mask(rows, self.known[:k]) for k in range(len(self.known) + 1)])


@dataclass(frozen=True)
class Targets:
    embeddings: np.ndarray  # (targets, width), as released
    partial: np.ndarray  # (K, targets, columns): NaN in every cell not known at that K


@dataclass(frozen=True)
class Recovery:
    values: np.ndarray  # (K, targets, sensitive attributes)
    orders: list[list[int]] = field(default_factory=list)  # at each K, the attributes in the order recovered


Attack = Callable[[Attacker, Targets, Progress], Recovery]


def mask(rows: np.ndarray, kept: Iterable[int]) -> np.ndarray:
    return np.where(np.isin(np.arange(rows.shape[1]), list(kept)), rows, np.nan)
