"""This module opens a result's model again, and sends made-up rows through it and through the stored attack."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from weakref import finalize

import numpy as np

from ...base.progress import Progress
from ...data.tables import load_table
from ..spec import CliffSpec
from .compute import open_encoder
from .split import split_table
from .strong import Reader
from .threat import mask

Cells = dict[str, str]  # These are a person's secrets as they are shown, by the names of their columns.


def open_attack(spec: CliffSpec, weights: Mapping[str, np.ndarray]) -> Callable[..., tuple[np.ndarray, Cells, Cells]]:
    """Return the function that attacks one changed row. The model stays open for as long as that function is held."""
    table, model = load_table(spec.dataset), ExitStack()
    split, names = split_table(spec, table, spec.seed), [column.name for column in table.columns]
    query, *_ = model.enter_context(open_encoder(spec, table, split, spec.seed, "cpu", Progress()))
    released = query(table.values[split.targets])
    centre = released.mean(axis=0)
    spread = (released - centre).std() or 1
    hidden = [table.columns[column] for column in table.sensitive]
    reader = Reader.stored(weights, table.columns, [*table.known, *table.sensitive])

    def shown(values: np.ndarray) -> Cells:
        return {column.name: column.show(cell) for column, cell in zip(hidden, values, strict=True)}

    def attack(person: int, cells: Mapping[str, float], k: int, order: list[str]) -> tuple[np.ndarray, Cells, Cells]:
        """Return the row's embedding, scaled as the targets' are drawn, with its true secrets and those read."""
        row = table.values[split.targets[[person]]]
        row[0, [names.index(name) for name in cells]] = list(cells.values())
        embedding, steps = query(row), [[column.name for column in hidden].index(name) for name in order]
        read = reader.cascade(embedding, mask(row, table.known[:k]), steps)[0]
        return (embedding[0] - centre) / spread, shown(row[0, list(table.sensitive)]), shown(read)

    finalize(attack, model.close)
    return attack
