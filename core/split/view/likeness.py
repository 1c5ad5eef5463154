"""This module judges a reconstruction by that very picture: by its edges as a whole, and by its best part.

PSNR would call a blur of a smooth photo recognisable, and would miss a few digits that can be read on a wrong colour.
"""

import io
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

# A word holds from that correlation of edges up, with both pictures scaled down to at most that side. A large photo is
# recognised long before its finest edges come back.
SMALL = 128  # pixels
WORDS = {"almost perfectly": (128, 0.985), "clearly": (128, 0.89), "recognisably": (128, 0.78), "roughly": (128, 0.2)}
LARGE_WORDS = WORDS | {"clearly": (64, 0.9), "recognisably": (64, 0.72), "roughly": (16, 0.7)}
IN_PART = 0.78  # From this correlation up, a part of the picture came back, whatever became of the rest.
CHANCE = 0.2  # The best part of an unrelated photo stays under this nine times in ten.
PART, STEP = 32, 4  # A part has this side, or half of the picture's, and one begins at every so many pixels.


@dataclass(frozen=True)
class Likeness:
    psnr: float
    word: str  # It says how well the picture came back, and is empty if the measures cannot say that it did.
    failed: bool  # If this is set, no part of it came back better than by chance.


def _grey_edges(picture: Image.Image, side: int) -> np.ndarray:
    """Return the differences downwards and across, as (2, side - 1, side - 1)."""
    side = min(picture.width, side)
    grey = np.asarray(picture.resize((side, side), Image.Resampling.LANCZOS)).mean(axis=2) / 255
    return np.stack([np.diff(grey, axis=0)[:, 1:], np.diff(grey, axis=1)[1:]])


def _best_part(ours: np.ndarray, theirs: np.ndarray) -> float:
    """Return the highest correlation of edges over the parts in which the original has more than its usual detail."""
    side = min(PART, (ours.shape[1] + 1) // 2)

    def by_part(products: np.ndarray) -> np.ndarray:
        columns = sliding_window_view(products.sum(axis=0), side, axis=0)[::STEP].sum(axis=-1)
        return sliding_window_view(columns, side, axis=1)[:, ::STEP].sum(axis=-1)

    detail = by_part(ours**2)
    correlations = by_part(ours * theirs) / np.sqrt(detail * by_part(theirs**2)).clip(min=1e-9)
    return float(correlations[detail >= np.median(detail)].max())


def compare(original: bytes, rebuilt: bytes) -> Likeness:
    first, second = (Image.open(io.BytesIO(content)).convert("RGB") for content in (original, rebuilt))
    error = max(np.square(np.asarray(first) / 255 - np.asarray(second) / 255).mean(), 1e-10)
    words = WORDS if first.width <= SMALL else LARGE_WORDS
    edges = {side: (_grey_edges(first, side), _grey_edges(second, side)) for side, _ in words.values()}

    def correlation(side: int) -> float:
        ours, theirs = edges[side]
        lengths = np.linalg.norm(ours) * np.linalg.norm(theirs)
        return float((ours * theirs).sum() / lengths) if lengths else float(error < 1e-4)

    word = next((word for word, (side, least) in words.items() if correlation(side) >= least), "")
    part = _best_part(*edges[SMALL])
    if word in ("", "roughly") and part >= IN_PART:
        word = "in part"
    return Likeness(float(-10 * np.log10(error)), word, not word and part < CHANCE)
