"""This module measures what a release is still good for: whether a query finds the notes that it found before."""

from dataclasses import replace

import numpy as np

from ...base import stats
from ...results import Row
from .note_encoder import Chunks, unit
from .scoring import NEIGHBOURS


def best_notes(queries: np.ndarray, stored: Chunks) -> np.ndarray:
    """Return the numbers of each query's best notes. A note is as near as its nearest chunk, by their cosine."""
    notes, places = np.unique(stored.notes, return_inverse=True)
    near = replace(stored, people=places).highest(unit(stored.vectors) @ unit(queries).T)
    count = min(NEIGHBOURS, len(notes) - 1)
    return np.asarray(notes[np.argpartition(-near, count, axis=0)[:count].T])


def usefulness(before: np.ndarray, after: np.ndarray, labels: np.ndarray | None, asked: np.ndarray | None) -> list[Row]:
    """Compare two sets of best notes. With each note's label and each query's, count the results that share it too."""
    rows = [stats.mean_share("search_retrieval", (before[:, :, None] == after[:, None]).any(axis=2).mean(axis=1))]
    if labels is not None and asked is not None and (asked >= 0).any():
        rows.append(stats.mean_share("search_precision", (labels[after] == asked[:, None]).mean(axis=1)[asked >= 0]))
    return rows
