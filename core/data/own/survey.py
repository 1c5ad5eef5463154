"""This module goes through embeddings once, to find the vectors that are missing and those that are equal."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...base.errors import LeaklabError

PIECE = 2048  # rows
SPARSE = 0.05  # With this share of zeros in the other vectors, zero is an ordinary value.
NARROW = 3  # So few numbers can all be zero by nature.
DISCRETE = 20  # Vectors that each come this often on average are codes, and zero may be one of them.


@dataclass(frozen=True)
class Survey:
    width: int
    missing: np.ndarray  # (vectors,) whether each is null, or is the zeros that a failed encoder returns
    fingerprints: np.ndarray  # (vectors,) uint64, equal for equal vectors


def survey(name: str, pieces: Iterable[np.ndarray]) -> Survey:
    """Survey pieces in which a null vector is a row of NaN."""
    widths, parts = set(), []
    for piece in pieces:
        widths.add(piece.shape[1])
        parts.append((np.isnan(piece[:, :1]).all(axis=1), np.count_nonzero(piece, axis=1), _fingerprints(piece)))
    if not (widths := widths - {0}):
        raise LeaklabError(f"{name} holds no vectors; give one row of numbers for each row of the table.")
    if len(widths) > 1:
        raise LeaklabError(f"{name} must hold numbers only, and equally many for each row.")
    width, (null, filled, fingerprints) = widths.pop(), map(np.concatenate, zip(*parts, strict=True))
    empty = null | (filled == 0)
    ordinary = _is_zero_ordinary(width, filled[~empty], fingerprints[~empty])
    return Survey(width, null if ordinary else empty, fingerprints)


def _fingerprints(piece: np.ndarray) -> np.ndarray:
    rows = np.array([row.tobytes() for row in piece + np.float32(0)], object)  # The sum makes -0.0 equal to 0.0.
    return pd.util.hash_array(rows, categorize=False)


def _is_zero_ordinary(width: int, filled: np.ndarray, fingerprints: np.ndarray) -> bool:
    """Tell from the other vectors whether one of zeros is a value like any other, which may give a secret away."""
    if not len(filled):
        return False
    discrete = len(pd.unique(fingerprints)) <= min(len(filled) / DISCRETE, 256)
    return bool(width <= NARROW or discrete or filled.mean() <= (1 - SPARSE) * width)
