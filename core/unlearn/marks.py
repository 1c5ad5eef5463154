"""A user's table reaches the engine with marks in its last columns: who withdrew, and what their models answered.

As columns, the marks count towards the data's hash and travel with its copy to a background job.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..data.tables import Column, Table

WITHDREW = "(withdrew)"  # This is the first mark.
STAYED = "(stayed)"  # Only a check has this one.


def marked(table: Table, withdrew: np.ndarray, more: Mapping[str, np.ndarray] | None = None) -> Table:
    marks = {WITHDREW: withdrew, **(more or {})}
    columns = (*table.columns, *(Column(name, (), 0, 1) for name in marks))
    return replace(table, columns=columns, values=np.column_stack([table.values, *marks.values()]))


def unmarked(table: Table) -> tuple[Table, dict[str, np.ndarray]]:
    """Return the table as it was, and its marks by name."""
    first = max(index for index, column in enumerate(table.columns) if column.name == WITHDREW)
    marks = {column.name: table.values[:, index] for index, column in enumerate(table.columns) if index >= first}
    return replace(table, columns=table.columns[:first], values=table.values[:, :first]), marks


def confidence_mark(model: str) -> str:
    """Name the mark that holds the probability which a model gives to each row's own label."""
    return f"({model}: confidence)"


def answer_mark(model: str) -> str:
    """Name the mark that holds the class which a model finds likeliest."""
    return f"({model}: answer)"
