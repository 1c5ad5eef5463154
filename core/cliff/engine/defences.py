"""This module defines what the data owner can do to an embedding before releasing it.

Queries are answered the same way. Each defence is fitted to the owner's support rows. The paper gives no settings, so
the units of strength are ours.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch

from ...data.tables import Column
from ...privacy import gaussian_epsilon
from ...tensors import derive_seed, seeded
from ...work import Progress
from ..parts import DEFENCES
from ..spec import CliffSpec
from .networks import RowCode, minimise, mlp, tensor
from .queries import Query

STUDENT_WIDTH = 128


@dataclass(frozen=True)
class Owner:
    spec: CliffSpec
    seed: int
    device: torch.device
    columns: tuple[Column, ...]
    support: np.ndarray
    query: Query

    def normalised(self, rows: np.ndarray) -> np.ndarray:
        """Return embeddings centred and scaled, so that the support rows' have a root mean square of 1."""
        own = self.query(self.support)
        return (self.query(rows) - own.mean(axis=0)) / (math.sqrt(own.var(axis=0).mean()) or 1)

    @property
    def width(self) -> int:
        return int(self.query(self.support[:1]).shape[1])

    def kept(self, dropped: float) -> int:
        return max(1, round((1 - dropped) * self.width))


def defend(owner: Owner, name: str, strength: float) -> Query:
    return DEFENCES[name].function(owner, strength) if strength else owner.query


def epsilon(owner: Owner, sigma: float) -> float:
    """Return the epsilon of one release, under clipped noise, of a row that is not in the support set."""
    return gaussian_epsilon(2 * math.sqrt(owner.width), sigma)  # any two clipped embeddings are at most this far apart


def clipped_and_noisy(owner: Owner, sigma: float) -> Query:
    return noisy(owner, sigma, clipped=True)


def noisy(owner: Owner, sigma: float, clipped: bool = False) -> Query:
    random = np.random.default_rng(derive_seed(owner.seed, "embedding noise"))

    def query(rows: np.ndarray) -> np.ndarray:
        """Every answer gets fresh noise."""
        embeddings = owner.normalised(rows)
        if clipped:
            embeddings = embeddings / np.sqrt(np.square(embeddings).mean(axis=1, keepdims=True)).clip(min=1)
        return embeddings + sigma * random.standard_normal(embeddings.shape, dtype=np.float32)

    return query


def projected(owner: Owner, dropped: float) -> Query:
    _, directions = np.linalg.eigh(np.cov(owner.normalised(owner.support), rowvar=False))  # least variance first
    components = directions[:, -owner.kept(dropped) :]
    return lambda rows: owner.normalised(rows) @ components


def distilled(owner: Owner, dropped: float) -> Query:
    """A student learns the model's embeddings from the rows, through a bottleneck, and its bottleneck is released."""
    code, teacher = RowCode.of(owner.columns, owner.support, owner.device), owner.normalised(owner.support)
    inputs, outputs = code.encode(owner.support), tensor(teacher, owner.device)
    with seeded(owner.device, owner.seed, "student"):
        student = mlp(inputs.shape[1], STUDENT_WIDTH, owner.kept(dropped)).to(owner.device)
        whole = torch.nn.Sequential(student, mlp(owner.kept(dropped), STUDENT_WIDTH, owner.width).to(owner.device))
        minimise(
            lambda batch: (whole(inputs[batch]) - outputs[batch]).square().mean(),
            whole.parameters(),
            Progress(),
            rows=len(inputs),
            epochs=owner.spec.surrogate_epochs,
            batch_size=32,
            learning_rate=owner.spec.learning_rate,
        )
    student.requires_grad_(False)
    return lambda rows: student(code.encode(rows)).cpu().numpy()
