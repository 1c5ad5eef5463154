"""This module tells whether embeddings are signs that were packed eight to a byte, as vector stores keep them."""

import numpy as np

from ..transform import unpacked
from .limits import MOST_WIDTH

UNPACKED = "The embeddings look like bits that were packed into bytes, so each bit is read as one number."
ALIKE = 0.2  # Two correlations that differ by less than this are alike.


def are_bytes(vectors: np.ndarray) -> bool:
    """Tell whether the numbers are whole, and use more than half of a signed or an unsigned byte."""
    low, high = vectors.min(), vectors.max()
    return bool(low >= -128 and high <= 255 and 127 < high - low <= 255 and (vectors == vectors.round()).all())


def are_packed(vectors: np.ndarray) -> bool:
    """Tell packed bits from numbers that were rounded to bytes, in which only the two highest bits go together.

    A mistake hides nothing, since one attack reads the bits of any bytes, and a linear one reads bytes from their bits.
    """
    if 8 * vectors.shape[1] > MOST_WIDTH or not are_bytes(vectors):
        return False
    bits = unpacked(vectors[:2000]).reshape(-1, vectors.shape[1], 8)
    bits = (bits - bits.mean(axis=0)) / bits.std(axis=0).clip(min=1e-6)
    highest, lowest = (np.abs((bits[..., place] * bits[..., place + 1]).mean(axis=0)).mean() for place in (0, 6))
    return bool(highest < lowest + ALIKE)
