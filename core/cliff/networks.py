"""What the attacks and the distillation defence share: a plain MLP, its training loop, and rows as vectors."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from ..data.tables import Column, one_hot
from ..tensors import derive_seed
from ..work import Progress

CONSTANT = 1e-6  # a deviation below this is only rounding error


@contextmanager
def seeded(device: torch.device, *labels: object) -> Iterator[None]:
    """Seeds torch's own generators, which its layers draw from, and restores them afterwards."""
    with torch.random.fork_rng([] if device.type == "cpu" else [0], device_type=device.type):
        torch.manual_seed(derive_seed(*labels))
        yield


def mlp(*sizes: int, activation: Callable[[], nn.Module] = nn.GELU) -> nn.Sequential:
    layers = [layer for before, after in pairwise(sizes) for layer in (nn.Linear(before, after), activation())]
    return nn.Sequential(*layers[:-1])


def minimise(
    loss: Callable[[Tensor], Tensor],
    parameters: Iterable[Tensor],
    progress: Progress,
    *,
    rows: int,
    epochs: int,
    batch_size: int,
    learning_rate: float,
    weight_decay: float = 1e-4,
    validate: Callable[[], float] | None = None,
) -> None:
    """AdamW on a cosine schedule. `loss` gets a batch's row numbers.

    With `validate`, the parameters end as they were after the pass for which it was highest.
    """
    parameters, best, kept = list(parameters), -math.inf, []
    optimiser = torch.optim.AdamW(parameters, learning_rate, weight_decay=weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs * math.ceil(rows / batch_size))
    for _ in progress.each(range(epochs)):
        for batch in torch.randperm(rows).split(batch_size):
            optimiser.zero_grad()
            loss(batch).backward()
            optimiser.step()
            schedule.step()
        if validate and (score := validate()) >= best:
            best, kept = score, [parameter.detach().clone() for parameter in parameters]
    for parameter, value in zip(parameters, kept, strict=False):
        parameter.data = value


def tensor(array: np.ndarray, device: torch.device) -> Tensor:
    return torch.tensor(array, dtype=torch.float32, device=device)


def standardiser(sample: Tensor) -> Callable[[Tensor], Tensor]:
    """To the sample's mean and deviation in each coordinate. A constant coordinate becomes 0."""
    deviation, centre = torch.std_mean(sample, dim=0)
    gain = torch.where(deviation > CONSTANT, 1 / deviation, 0)
    return lambda vectors: (vectors - centre) * gain


@dataclass(frozen=True)
class RowCode:
    """Rows as vectors: an indicator for each category, and each number standardised. A masked cell is zeros."""

    columns: tuple[Column, ...]
    centre: np.ndarray  # (columns,); 0 for a categorical column
    deviation: np.ndarray
    device: torch.device

    @classmethod
    def of(cls, columns: Sequence[Column], rows: np.ndarray, device: torch.device) -> Self:
        numeric = np.array([not column.categories for column in columns])
        deviation = np.where(numeric & (rows.std(axis=0) > 0), rows.std(axis=0), 1)
        return cls(tuple(columns), np.where(numeric, rows.mean(axis=0), 0), deviation, device)

    @property
    def sizes(self) -> list[int]:
        return [len(column.categories) or 1 for column in self.columns]

    @property
    def owners(self) -> Tensor:
        """For each coordinate of a vector, its column."""
        return torch.arange(len(self.columns)).repeat_interleave(torch.tensor(self.sizes)).to(self.device)

    def encode(self, rows: np.ndarray) -> Tensor:
        return tensor(one_hot(self.columns, (rows - self.centre) / self.deviation), self.device)

    def blocks(self, vectors: Tensor) -> Iterator[tuple[Column, Tensor]]:
        return zip(self.columns, vectors.split(self.sizes, dim=-1), strict=True)

    def soften(self, outputs: Tensor) -> Tensor:
        """A network's outputs as a vector: each column's logits become probabilities."""
        return torch.cat(
            [block.softmax(-1) if column.categories else block for column, block in self.blocks(outputs)], -1
        )

    def losses(self, outputs: Tensor, vectors: Tensor) -> Tensor:
        """(n, columns): cross-entropy or squared error."""
        losses = [
            -(block.log_softmax(-1) * truth).sum(-1) if column.categories else (block - truth).square()[:, 0]
            for (column, block), (_, truth) in zip(self.blocks(outputs), self.blocks(vectors), strict=True)
        ]
        return torch.stack(losses, dim=-1)

    def decode(self, vectors: Tensor) -> np.ndarray:
        """The likeliest categories, and numbers within their columns' ranges."""
        cells = [
            block.argmax(-1).float() if column.categories else block[:, 0] for column, block in self.blocks(vectors)
        ]
        rows = torch.stack(cells, dim=-1).detach().cpu().numpy() * self.deviation + self.centre
        return rows.clip([column.low for column in self.columns], [column.high for column in self.columns])
