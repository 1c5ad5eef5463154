"""This module builds made-up rows that fit a table's schema."""

from collections.abc import Sequence

import numpy as np

from ...data.tables import Column

# Ours. The chance that a cell comes from another row, and that a category comes from the schema; the blur on a number.
SWAPPED, UNSEEN, BLUR = 0.3, 0.05, 0.2


def from_schema(columns: Sequence[Column], count: int, random: np.random.Generator) -> np.ndarray:
    """Draw rows in which every category is equally likely, and every number is uniform over its range."""
    cells = [
        random.integers(int(column.low), int(column.high) + 1, count)
        if column.whole
        else random.uniform(column.low, column.high, count)
        for column in columns
    ]
    return np.column_stack(cells).astype(float)


def vary(columns: Sequence[Column], examples: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Return rows near the examples.

    Each starts as an example, which keeps how the columns go together. Some of its cells are then taken from other
    examples, with numbers blurred, and a few categories from the schema, so that those that the examples lack
    occur too.
    """
    shape = (count, len(columns))
    rows = examples[random.integers(len(examples), size=count)]
    swapped = np.take_along_axis(examples, random.integers(len(examples), size=shape), axis=0)
    numeric = np.array([not column.categories for column in columns])
    swapped = swapped + numeric * BLUR * examples.std(axis=0) * random.normal(size=shape)
    rows = np.where(random.random(shape) < SWAPPED, fit_schema(columns, swapped), rows)
    unseen = (random.random(shape) < UNSEEN) & ~numeric
    return np.where(unseen, from_schema(columns, count, random), rows)


def fit_schema(columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    rows = np.where([column.whole for column in columns], rows.round(), rows)
    return rows.clip([column.low for column in columns], [column.high for column in columns])
