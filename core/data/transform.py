"""This module holds a fitted defence as plain data, which applies to new embeddings without their secrets."""

from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from ..base.errors import LeaklabError
from ..base.files import write_atomically

FORMAT = 1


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
    takes: int | None = None  # If this is set, embeddings of any other width are refused.

    def without_noise(self, embeddings: np.ndarray) -> np.ndarray:
        """Return what anyone can compute who has the embedding and knows the defence."""
        if self.takes and np.shape(embeddings)[1:] != (self.takes,):
            shape = np.shape(embeddings)
            raise LeaklabError(f"The transform takes rows of {self.takes:,} numbers, and these have the shape {shape}.")
        vectors = (np.asarray(embeddings) - self.centre) / self.scale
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

    def save(self, path: str | PathLike[str]) -> None:
        """Write a safetensors file, which holds numbers and no code."""
        given = {name: np.array(value, float, order="C") for name, value in vars(self).items() if value is not None}
        write_atomically(Path(path), safetensors.numpy.save(given | {"format": np.array(FORMAT)}), private=True)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        try:
            stored = safetensors.numpy.load_file(path)
        except (OSError, SafetensorError) as error:
            raise LeaklabError(f"{path} cannot be read as a transform; give the file that `protect` wrote.") from error
        names = {each.name for each in fields(cls)}
        if stored.pop("format", np.zeros(0)).tolist() != FORMAT or not {"takes", "sigma"} <= stored.keys() <= names:
            raise LeaklabError(f"{path} is no transform of this release; give the file that `protect` wrote.")
        kinds = {"width": int, "takes": int, "clipped": bool, "signs": bool, "scale": float, "sigma": float}
        values: dict[str, Any] = {name: kinds[name](each) if name in kinds else each for name, each in stored.items()}
        return cls(**values)
