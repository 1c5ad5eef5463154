"""This module opens a result's model again, and sends one row through it and through the stored attack."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...base.progress import Progress
from ...data.tables import load_table
from ...results import Findings
from ..spec import CliffSpec
from .compute import open_encoder
from .split import split_table
from .strong import Reader
from .threat import mask


def attack(
    spec: CliffSpec,
    weights: Mapping[str, np.ndarray],
    person: int,
    cells: Mapping[str, float],
    k: int,
    order: Sequence[str],
) -> Findings:
    """The embedding comes back centred and scaled as the targets' are, so that it is drawn like theirs."""
    table = load_table(spec.dataset)
    split, names = split_table(spec, table, spec.seed), [column.name for column in table.columns]
    row = table.values[split.targets[[person]]]
    row[0, [names.index(name) for name in cells]] = list(cells.values())
    with open_encoder(spec, table, split, spec.seed, "cpu", Progress()) as (query, _):
        embedding, released = query(row), query(table.values[split.targets])
    hidden = [table.columns[column] for column in table.sensitive]
    reader = Reader.stored(weights, table.columns, [*table.known, *table.sensitive])
    steps = [[column.name for column in hidden].index(name) for name in order]
    read = reader.cascade(embedding, mask(row, table.known[:k]), steps)[0]
    shown = {
        title: {column.name: column.show(cell) for column, cell in zip(hidden, values, strict=True)}
        for title, values in (("truth", row[0, list(table.sensitive)]), ("read", read))
    }
    centre = released.mean(axis=0)
    return Findings(details=shown, weights={"embedding": (embedding[0] - centre) / ((released - centre).std() or 1)})
