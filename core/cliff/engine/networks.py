"""This module defines what the attacks and the distillation defence share: a plain MLP, its training loop, and rows as
vectors.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor, nn

from ...base.progress import Progress
from ...data.encoding import RowEncoder
from ...data.tables import Column

CONSTANT = 1e-6  # a deviation below this is only rounding error


def mlp(*sizes: int, activation: Callable[[], nn.Module] = nn.GELU) -> nn.Sequential:
    layers = [layer for before, after in pairwise(sizes) for layer in (nn.Linear(before, after), activation())]
    return nn.Sequential(*layers[:-1])


# `validate` may call NumPy, whose idle threads would then spin and take the cores from torch.
@threadpool_limits.wrap(limits=1, user_api="blas")  # type: ignore[untyped-decorator]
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
    """Minimise the loss by AdamW on a cosine schedule. `loss` gets a batch's row numbers.

    With `validate`, the parameters end as they were after the pass for which it was highest.
    """
    parameters, best, kept = list(parameters), -math.inf, []
    optimiser = torch.optim.AdamW(parameters, learning_rate, weight_decay=weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs * math.ceil(rows / batch_size))
    for _ in progress.each(range(epochs)):
        for batch in torch.randperm(rows, device=parameters[0].device).split(batch_size):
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
    """Return a map that standardises each coordinate as in the sample. A constant coordinate becomes 0."""
    deviation, centre = torch.std_mean(sample, dim=0)
    gain = torch.where(deviation > CONSTANT, 1 / deviation, 0)
    return lambda vectors: (vectors - centre) * gain


@dataclass(frozen=True)
class RowCode:
    """This wraps a `RowEncoder` for networks: its vectors are tensors on the device, and it has a loss."""

    encoder: RowEncoder
    device: torch.device

    @classmethod
    def of(cls, columns: Sequence[Column], rows: np.ndarray, device: torch.device) -> Self:
        return cls(RowEncoder.fit(columns, rows), device)

    @property
    def sizes(self) -> list[int]:
        return self.encoder.sizes

    @property
    def owners(self) -> Tensor:
        """Return the column that each coordinate of a vector comes from."""
        return torch.from_numpy(self.encoder.sources).to(self.device)

    def encode(self, rows: np.ndarray) -> Tensor:
        return tensor(self.encoder.encode(rows), self.device)

    def decode(self, vectors: Tensor) -> np.ndarray:
        return self.encoder.decode(vectors.detach().cpu().numpy())

    def blocks(self, vectors: Tensor) -> Iterator[tuple[Column, Tensor]]:
        return zip(self.encoder.columns, vectors.split(self.sizes, dim=-1), strict=True)

    def soften(self, outputs: Tensor) -> Tensor:
        """Turn a network's outputs into a vector, in which each column's logits have become probabilities."""
        return torch.cat(
            [block.softmax(-1) if column.categories else block for column, block in self.blocks(outputs)], -1
        )

    def losses(self, outputs: Tensor, vectors: Tensor) -> Tensor:
        """Return each column's cross-entropy or squared error, as (..., columns)."""
        losses = [
            -(block.log_softmax(-1) * truth).sum(-1) if column.categories else (block - truth).square()[..., 0]
            for (column, block), (_, truth) in zip(self.blocks(outputs), self.blocks(vectors), strict=True)
        ]
        return torch.stack(losses, dim=-1)
