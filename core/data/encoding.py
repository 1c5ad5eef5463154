"""This module turns a table's rows into vectors and back, once for every model and attack."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from .tables import Column


@dataclass(frozen=True)
class RowEncoder:
    """A category becomes a one-hot block, and a number is standardised. A masked (NaN) cell becomes zeros."""

    columns: tuple[Column, ...]
    centre: np.ndarray  # (columns,)
    deviation: np.ndarray  # (columns,)

    @classmethod
    def fit(cls, columns: Sequence[Column], rows: np.ndarray) -> Self:
        rows = np.where(np.isnan(rows).all(axis=0), 0, rows)
        return cls(tuple(columns), np.nanmean(rows, axis=0), np.nanstd(rows, axis=0))

    @classmethod
    def unscaled(cls, columns: Sequence[Column]) -> Self:
        return cls(tuple(columns), np.zeros(len(columns)), np.ones(len(columns)))

    @property
    def sizes(self) -> list[int]:
        """Return the number of coordinates that each column takes."""
        return [len(column.categories) or 1 for column in self.columns]

    @property
    def sources(self) -> np.ndarray:
        """Return the column that each coordinate of a vector comes from."""
        return np.repeat(np.arange(len(self.columns)), self.sizes)

    def encode(self, rows: np.ndarray) -> np.ndarray:
        """Map rows (n, columns) to vectors (n, coordinates) in float32."""
        scaled = np.nan_to_num((rows - self.centre) / self._scale)
        blocks = [
            rows[:, [index]] == np.arange(len(column.categories)) if column.categories else scaled[:, [index]]
            for index, column in enumerate(self.columns)
        ]
        return np.hstack(blocks).astype(np.float32)

    def decode(self, vectors: np.ndarray) -> np.ndarray:
        """Map vectors (..., coordinates) to the likeliest categories, and to numbers within their columns' ranges."""
        blocks = np.split(vectors, np.cumsum(self.sizes)[:-1], axis=-1)
        cells = [
            block.argmax(axis=-1)
            if column.categories
            else (block[..., 0] * scale + centre).clip(column.low, column.high)
            for column, block, centre, scale in zip(self.columns, blocks, self.centre, self._scale, strict=True)
        ]
        return np.stack(cells, axis=-1).astype(float)

    @property
    def _scale(self) -> np.ndarray:
        return np.where(self.deviation > 0, self.deviation, 1)
