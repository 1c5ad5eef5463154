"""This module writes rows as sentences, as a vector database would get them."""

from collections.abc import Sequence

import numpy as np

from ...data.own.prose import sentence
from ...data.tables import Column
from .cells import unblanked


def written(columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    """A masked cell is left out, and so is a blank."""
    cells = (zip(columns, row, strict=True) for row in unblanked(columns, rows))
    texts = [sentence((column.name, column.show(cell)) for column, cell in row if not np.isnan(cell)) for row in cells]
    return np.array(texts, dtype=object)
