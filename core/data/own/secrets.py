"""This module reads a secret column for an audit, in which a cell that is not blank is a value.

`NA` may be North America, and "refused" among salaries tells something too. Only the user can call those missing.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..groups import Secrets, divide
from .fields import COUNTS_AS_MISSING, UNREAD, Draft, Field
from .kinds import CONSTANT
from .remarks import rows_named
from .sheet import Sheet

AS_VALUE = "A secret's cell that is not blank is tested as a value, unless you name it as missing (--missing)"


def with_every_value(sheet: Sheet, names: Sequence[Hashable]) -> Sheet:
    """Return the sheet in which those columns keep the cells that the usual reading takes for missing."""
    named = {sheet.field(name).name for name in names}
    return replace(sheet, fields=tuple(_whole(sheet, each) if each.name in named else each for each in sheet.fields))


def _whole(sheet: Sheet, field: Field) -> Field:
    unread = np.isnan(field.values) & ~_is_missing(sheet, field)
    revived = field.why_ignored == CONSTANT and bool(field.categories)
    if not unread.any() or (field.kind == "ignored" and not revived):
        return field
    spelled = Draft(replace(field.raw, cells=field.raw.cells.only(unread)), sheet.lines[unread], None, ()).worded()
    words = np.full(sheet.rows, np.nan)
    words[unread] = spelled.values
    kept = (
        note for note in field.notes if UNREAD not in note and (sheet.reading.missing or COUNTS_AS_MISSING not in note)
    )
    field = replace(field, notes=(*kept, f"{AS_VALUE}: {rows_named(sheet.lines[unread])}."))
    if not field.categories:
        return replace(field, words=spelled.categories, worded=words)
    values, categories = (
        np.where(unread, len(field.categories) + words, field.values),
        field.categories + spelled.categories,
    )
    return replace(field, kind="categorical", why_ignored="", values=values, categories=categories, counted=False)


def _is_missing(sheet: Sheet, field: Field) -> np.ndarray:
    """Tell which cells are blank, or hold what the user named as missing."""
    draft = Draft(field.raw, sheet.lines, None, sheet.reading.missing or ())
    numbers = pd.to_numeric(draft.cells.texts.str.replace(",", "."), errors="coerce").to_numpy(float, na_value=np.nan)
    return (draft.missing | np.isin(numbers, draft.named_numbers))[draft.cells.codes]


def secrets_in(fields: Sequence[Field], rows: np.ndarray) -> Secrets:
    """Divide those rows by each secret."""

    def of(field: Field) -> tuple[np.ndarray, Sequence[object]]:
        nothing = np.full(len(rows), np.nan)
        if field.kind == "categorical":
            return divide(nothing, field.values[rows], field.categories, False)
        words = nothing if field.worded is None else field.worded[rows]
        return divide(field.values[rows], words, field.words, field.kind == "date")

    codes, groups = zip(*map(of, fields), strict=True)
    return Secrets(np.column_stack(codes), tuple(map(tuple, groups)))
