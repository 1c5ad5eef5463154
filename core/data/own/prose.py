"""This module writes a user's rows as sentences, for a sentence encoder."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..tables import Column
from .fields import Field
from .kinds import FREE_TEXT, LIKE_AN_ID, LONG_TEXT
from .roles import ColumnRoles


def sentence(cells: Iterable[tuple[str, str]]) -> str:
    return " ".join(f"{name}: {cell.rstrip('.')}." for name, cell in cells)


def free_text(roles: ColumnRoles) -> list[Field]:
    """Return the columns that no attack reads back, and that an encoder reads all the same."""
    texts = (each for each in roles.sheet.fields if each.why_ignored.startswith((FREE_TEXT, LONG_TEXT)))
    return [each for each in texts if not LIKE_AN_ID.search(each.name)]


def sentences(fields: Sequence[Field], rows: Sequence[int]) -> tuple[str, ...]:
    """Write those rows with their columns in the sheet's order, and without their missing cells."""
    fields = sorted(fields, key=lambda each: each.raw.place)
    cells = (((each.name, _shown(each, row)) for each in fields) for row in rows)
    return tuple(sentence((name, cell) for name, cell in row if cell is not None) for row in cells)


def _shown(field: Field, row: int) -> str | None:
    if np.isnan(cell := field.values[row]):
        return None if field.worded is None or np.isnan(field.worded[row]) else field.words[int(field.worded[row])]
    if field.kind == "numeric":
        return f"{cell:,.12g}"
    return Column(field.name, field.categories, 0, 0, dated=field.kind == "date").show(cell)
