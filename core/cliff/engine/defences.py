"""This module defines what the data owner can do to an embedding before releasing it.

Queries are answered the same way. Each defence is fitted to rows that the owner holds. The paper gives no settings, so
the units of strength are ours.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from scipy.linalg import orth
from sklearn.covariance import ledoit_wolf

from ...base.privacy import gaussian_epsilon
from ...base.progress import Progress
from ...data.encoding import RowEncoder
from ...data.tables import Table
from ...data.transform import Transform
from ...engine.tensors import seeded
from ..spec import CliffSpec
from .cells import fences, unblanked
from .linear import targets_of
from .networks import RowCode, minimise, mlp, tensor
from .queries import Query

STUDENT_WIDTH = 128


class Holder:
    """This is all that a defence needs, unless it looks at the rows behind the embeddings."""

    embeddings: np.ndarray
    centred = True

    @cached_property
    def normalised(self) -> Transform:
        """Centre and scale embeddings, so that the owner's have a spread of 1."""
        centre = self.embeddings.mean(axis=0) if self.centred else 0.0
        return Transform(centre, math.sqrt(self.embeddings.var(axis=0).mean()) or 1)

    @property
    def width(self) -> int:
        return int(self.embeddings.shape[1])

    def kept(self, dropped: float) -> int:
        return max(1, round((1 - dropped) * self.width))


@dataclass(frozen=True)
class Owner(Holder):
    spec: CliffSpec
    seed: int
    device: torch.device
    table: Table
    rows: np.ndarray  # These are some of the table's rows,
    embeddings: np.ndarray  # and these are their embeddings.


def released_once(defence: Query, embeddings: np.ndarray, table: Table) -> np.ndarray:
    """Put the table's embeddings through a defence. Rows that share one vector share one draw of the noise."""
    if table.shared is None:
        return defence(embeddings).astype(np.float32)
    return defence(embeddings[np.unique(table.shared, return_index=True)[1]]).astype(np.float32)[table.shared]


def epsilon(width: int, sigma: float) -> float:
    """Return the epsilon of one release, under clipped noise, of a row that is not in the support set."""
    return gaussian_epsilon(2 * math.sqrt(width), sigma)  # any two clipped embeddings are at most this far apart


def noisy(owner: Holder, sigma: float) -> Transform:
    return replace(owner.normalised, sigma=sigma)


def clipped_and_noisy(owner: Holder, sigma: float) -> Transform:
    return replace(owner.normalised, clipped=True, sigma=sigma)


def _main_directions(embeddings: np.ndarray, count: int) -> np.ndarray:
    _, directions = np.linalg.eigh(np.atleast_2d(np.cov(embeddings, rowvar=False)))  # least variance first
    return directions[:, -count:]


def projected(owner: Holder, dropped: float) -> Transform:
    return replace(owner.normalised, matrix=_main_directions(owner.normalised(owner.embeddings), owner.kept(dropped)))


def erased(owner: Owner, sigma: float) -> Transform:
    """Apply LEACE (Belrose and others, 2023), and then noise.

    It is the least change after which no direction covaries with a secret, in the owner's rows.
    """
    columns = [owner.table.columns[column] for column in owner.table.sensitive]
    cells = owner.rows[:, owner.table.sensitive]
    numeric = [not column.categories for column in columns]
    cells = np.where(numeric, unblanked(columns, cells).clip(*fences(cells)), unblanked(columns, cells))
    secrets = targets_of(RowEncoder.fit(columns, cells), cells)
    vectors = owner.normalised(owner.embeddings.astype(float))
    variances, directions = np.linalg.eigh(ledoit_wolf(vectors)[0])  # The rows may be fewer than the width.
    roots = np.sqrt(variances.clip(min=1e-12))
    leaking = orth((directions / roots).T @ vectors.T @ (secrets - secrets.mean(axis=0)), rcond=1e-8)
    removed = (directions / roots) @ leaking @ leaking.T @ (directions * roots).T
    return replace(owner.normalised, matrix=np.eye(owner.width) - removed, sigma=sigma)


def erased_and_projected(owner: Owner, dropped: float) -> Transform:
    """What erasure misses is spread over all directions, so keeping only the main ones removes most of it."""
    erasure = erased(owner, 0)
    return replace(erasure, matrix=erasure.matrix @ _main_directions(erasure(owner.embeddings), owner.kept(dropped)))


def in_bytes(owner: Holder, _strength: float) -> Transform:
    """Round each number to 256 levels over its range, as vector databases do."""
    low, high = owner.embeddings.min(axis=0), owner.embeddings.max(axis=0)
    return Transform((low + high) / 2, steps=np.where(high > low, high - low, 1) / 255)


def in_bits(_owner: Holder, _strength: float) -> Transform:
    return Transform(signs=True)


def truncated(owner: Holder, dropped: float) -> Transform:
    return Transform(width=owner.kept(dropped))


def distilled(owner: Owner, dropped: float) -> Query:
    """A student learns the model's embeddings from the rows, through a bottleneck, and its bottleneck is released."""
    code, teacher = RowCode.of(owner.table.columns, owner.rows, owner.device), owner.normalised(owner.embeddings)
    inputs, outputs = code.encode(owner.rows), tensor(teacher, owner.device)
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
