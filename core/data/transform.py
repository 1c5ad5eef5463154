"""This module holds a fitted defence as plain data, which applies to new embeddings without their secrets."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from ..base.errors import LeaklabError
from ..base.outputs import claim, sha256_of

FORMAT = 1
SUFFIX = ".transform.safetensors"


@dataclass(frozen=True)
class TextSteps:
    """These say how a note becomes the vectors that a transform takes. They hold the phrases, and no identifier."""

    encoder: str
    column: str
    person: str  # This is the column of ids, if there is one.
    identifiers: Sequence[str]  # These are columns too.
    phrases: Sequence[str]
    whole: bool  # If this is set, a long note is not split.
    redacts: bool = False


@dataclass(frozen=True)
class Transform:
    """The steps are taken in the order of the fields, each only if its field is set. Those on text, and
    `unit`, come first.
    """

    centre: np.ndarray | float = 0.0
    scale: float = 1.0
    matrix: np.ndarray | None = None
    width: int | None = None  # Only so many numbers are kept.
    clipped: bool = False  # No embedding's root mean square stays above 1.
    steps: np.ndarray | None = None  # Each number is rounded to one of 256 multiples of its step.
    signs: bool = False
    sigma: float = 0.0
    takes: int | None = None  # If this is set, embeddings of any other width are refused.
    unit: bool = False  # Each embedding is scaled to a length of 1.
    text: TextSteps | None = None

    def without_noise(self, embeddings: np.ndarray) -> np.ndarray:
        """Return what anyone can compute who has the embedding and knows the defence."""
        if self.takes and _is_packed(np.asarray(embeddings), self.takes):
            embeddings = unpacked(embeddings)
        if self.takes and np.shape(embeddings)[1:] != (self.takes,):
            shape = np.shape(embeddings)
            raise LeaklabError(f"The transform takes rows of {self.takes:,} numbers, and these have the shape {shape}.")
        if self.unit:
            embeddings = embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True).clip(min=1e-30)
        vectors = (np.asarray(embeddings) - self.centre) / self.scale
        vectors = (vectors if self.matrix is None else vectors @ self.matrix)[:, : self.width]
        if self.clipped:
            vectors = vectors / np.sqrt(np.square(vectors).mean(axis=1, keepdims=True)).clip(min=1)
        if self.steps is not None:
            vectors = (vectors / self.steps).round().clip(-128, 127) * self.steps
        return (vectors > 0).astype(np.float32) if self.signs else vectors

    def __call__(self, embeddings: np.ndarray, random: np.random.Generator | None = None) -> np.ndarray:
        """Return the protected embeddings. The noise is fresh, and secure unless a study gives its seeded generator."""
        if self.text and self.text.redacts:
            raise LeaklabError(
                "This transform redacts a note's text, so it cannot protect vectors; give it the notes (--notes)."
            )
        vectors = self.without_noise(embeddings)
        if not self.sigma:
            return vectors
        if random is None:
            return vectors + self.sigma * _secure_normal(vectors.size).reshape(vectors.shape)
        return vectors + self.sigma * np.random.default_rng(random).standard_normal(vectors.shape, dtype=np.float32)

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write a safetensors file, which holds numbers and no code. Another's file is replaced only with `force`."""
        claim(Path(path), "Transform.save", force=force).write(self.to_bytes(), private=True)

    def to_bytes(self, release: dict[str, str] | None = None) -> bytes:
        """Return the file's content. `release` has the `suffix` and the `sha256` of the file written beside it."""
        numbers = {name: value for name, value in vars(self).items() if value is not None and name != "text"}
        given = {name: np.array(value, float, order="C") for name, value in numbers.items()}
        notes = (release or {}) | ({"text": json.dumps(vars(self.text))} if self.text else {})
        return safetensors.numpy.save(given | {"format": np.array(FORMAT)}, notes or None)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a transform, and refuse one that lies beside another release than its own."""
        try:
            with safe_open(path, "numpy") as file:
                stored, release = {name: file.get_tensor(name) for name in file.keys()}, file.metadata()  # noqa: SIM118
            _check_beside(Path(path), release or {})
            text = TextSteps(**json.loads(release["text"])) if release and "text" in release else None
        except (OSError, SafetensorError, ValueError, TypeError) as error:
            raise LeaklabError(f"{path} cannot be read as a transform; give the file that `protect` wrote.") from error
        names = {each.name for each in fields(cls)}
        if stored.pop("format", np.zeros(0)).tolist() != FORMAT or not {"takes", "sigma"} <= stored.keys() <= names:
            raise LeaklabError(f"{path} is no transform of this release; give the file that `protect` wrote.")
        kinds = {
            "width": int,
            "takes": int,
            "clipped": bool,
            "signs": bool,
            "unit": bool,
            "scale": float,
            "sigma": float,
        }
        values: dict[str, Any] = {name: kinds[name](each) if name in kinds else each for name, each in stored.items()}
        return cls(**values, text=text)


def unpacked(vectors: np.ndarray) -> np.ndarray:
    """Return the bits of rows of signed or unsigned bytes, eight for each number, with the highest bit first."""
    return np.unpackbits((np.asarray(vectors).astype(np.int16) & 255).astype(np.uint8), axis=1).astype(np.float32)


def _is_packed(vectors: np.ndarray, bits: int) -> bool:
    if vectors.ndim != 2 or 8 * vectors.shape[1] != bits:
        return False
    return bool(np.all((vectors >= -128) & (vectors <= 255) & (vectors == vectors.round())))


def _secure_normal(count: int) -> np.ndarray:
    """Draw standard normal numbers from the operating system's secure generator, by Box and Muller's transform.

    NumPy's generators are not secure: whoever knows enough of the rows could work out the noise on the others.
    """
    words = np.frombuffer(os.urandom(8 * -(-count // 2)), np.uint32).reshape(2, -1)
    uniform = (words.astype(np.float32) + 0.5) / 2**32  # It is never 0, which has no logarithm.
    radius, angle = np.sqrt(-2 * np.log(uniform[0])), 2 * np.pi * uniform[1]
    return np.concatenate([radius * np.cos(angle), radius * np.sin(angle)])[:count]


def _check_beside(path: Path, release: dict[str, str]) -> None:
    beside = path.parent / (path.name.removesuffix(SUFFIX) + release.get("suffix", ""))
    if "sha256" in release and beside.is_file() and sha256_of(beside) != release["sha256"]:
        raise LeaklabError(
            f"{path} was written with another release than {beside}; use that release's own transform, "
            "or move this one to a folder of its own."
        )
