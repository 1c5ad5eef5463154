"""This module holds a fitted defence as plain data, which applies to new embeddings without their secrets."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Transform:
    """The steps are taken in the order of the fields, each only if its field is set."""

    centre: np.ndarray | float = 0.0
    scale: float = 1.0
    matrix: np.ndarray | None = None
    width: int | None = None  # Only so many numbers are kept.
    clipped: bool = False  # No embedding's root mean square stays above 1.
    steps: np.ndarray | None = None  # Each number is rounded to one of 256 multiples of its step.
    signs: bool = False
    sigma: float = 0.0

    def without_noise(self, embeddings: np.ndarray) -> np.ndarray:
        """Return what anyone can compute who has the embedding and knows the defence."""
        vectors = (embeddings - self.centre) / self.scale
        vectors = (vectors if self.matrix is None else vectors @ self.matrix)[:, : self.width]
        if self.clipped:
            vectors = vectors / np.sqrt(np.square(vectors).mean(axis=1, keepdims=True)).clip(min=1)
        if self.steps is not None:
            vectors = (vectors / self.steps).round().clip(-128, 127) * self.steps
        return (vectors > 0).astype(np.float32) if self.signs else vectors

    def __call__(self, embeddings: np.ndarray, random: np.random.Generator | None = None) -> np.ndarray:
        """The noise is fresh in every call. Unless a generator is given, it comes from the system and has no seed."""
        vectors = self.without_noise(embeddings)
        if not self.sigma:
            return vectors
        return vectors + self.sigma * np.random.default_rng(random).standard_normal(vectors.shape, dtype=np.float32)
