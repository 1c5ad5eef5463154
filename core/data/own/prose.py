"""This module writes a user's rows as sentences, for a sentence encoder."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..tables import Column
from .fields import Field
from .kinds import FREE_TEXT, LIKE_AN_ID
from .roles import ColumnRoles


def sentence(cells: Iterable[tuple[str, str]]) -> str:
    return " ".join(f"{name}: {cell.rstrip('.')}." for name, cell in cells)


def free_text(roles: ColumnRoles) -> list[Field]:
    """No attack reads these columns back, but a sentence holds them."""
    return [each for each in roles.sheet.fields if each.why_ignored == FREE_TEXT and not LIKE_AN_ID.search(each.name)]


def sentences(roles: ColumnRoles, rows: Sequence[int]) -> tuple[str, ...]:
    """A missing cell is left out."""
    names = {each.name for each in (*roles.features, *free_text(roles))}
    fields = [each for each in roles.sheet.fields if each.name in names]
    cells = ([(each.name, each.values[row], each) for each in fields] for row in rows)
    return tuple(
        sentence((name, _shown(each, cell)) for name, cell, each in row if not np.isnan(cell)) for row in cells
    )


def _shown(field: Field, cell: float) -> str:
    if field.kind == "numeric":
        return f"{cell:,.12g}"
    return Column(field.name, field.categories, 0, 0, dated=field.kind == "date").show(cell)
