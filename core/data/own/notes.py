"""This module reads a column of free text from a user's table."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...base.errors import LeaklabError
from ...results import Origin
from .audited import reading_arguments
from .fields import Field
from .remarks import quoted, rows_named
from .sheet import Sheet

SENTENCE = 15  # A column whose cells have more characters on average may be free text.


def cells_of(field: Field, rows: np.ndarray) -> list[str]:
    """Return a column's cells in those rows as text, as they were written."""
    cells = field.raw.cells
    return list(cells.texts.iloc[cells.codes[rows]].str.strip())


def free_text_in(sheet: Sheet) -> list[Field]:
    """List the columns that look like free text, the longest first."""
    lengths = {each: each.raw.cells.texts[:1000].str.len().mean() for each in sheet.fields if each.raw.cells.is_text}
    texts = (each for each in lengths if each.kind == "ignored" and each is not sheet.ids and lengths[each] > SENTENCE)
    return sorted(texts, key=lambda each: -lengths[each])


@dataclass(frozen=True)
class Notes:
    """This class holds some rows of a table whose text is not empty."""

    sheet: Sheet
    field: Field
    usable: np.ndarray  # These are all such rows,
    rows: np.ndarray  # and these are the ones that were drawn.

    @classmethod
    def of(cls, sheet: Sheet, column: Hashable, fewest: int) -> Self:
        field = sheet.field(column)
        if not field.raw.cells.is_text:
            raise LeaklabError(f"The column {field.name!r} holds no text; name the one with the notes or sentences.")
        usable = np.flatnonzero((field.raw.cells.texts.str.strip() != "").to_numpy(bool)[field.raw.cells.codes])
        if len(usable) < fewest:
            raise LeaklabError(f"The column {field.name!r} has {len(usable)} texts, and this audit needs {fewest}.")
        return cls(sheet, field, usable, usable)

    def sample(self, count: int, seed: int) -> Self:
        """Return at most that many, in a random order."""
        return replace(self, rows=np.random.default_rng([seed, len(self.rows)]).permutation(self.rows)[:count])

    @cached_property
    def texts(self) -> list[str]:
        return cells_of(self.field, self.rows)

    def labels(self, column: Hashable) -> np.ndarray | None:
        """Number the classes of a column, if one is named. A missing cell gets -1."""
        if column is None:
            return None
        values = self.sheet.field(column).values[self.rows]
        labels = np.where(np.isnan(values), -1, np.unique(values, return_inverse=True)[1])
        if not 1 <= labels.max() < len(labels) / 2:
            raise LeaklabError(f"The target {str(column)!r} must have two or more classes, with several texts in each.")
        return labels

    def origin(self, target: Hashable) -> Origin:
        sheet, empty = self.sheet, np.setdiff1d(np.arange(self.sheet.rows), self.usable)
        roles = {"text": self.field.name} | ({} if target is None else {"target": sheet.field(target).name})
        left_out = (
            [f"Left out for an empty {quoted(self.field.name)}: {rows_named(sheet.lines[empty])}."]
            if len(empty)
            else []
        )
        return Origin(
            name="Your DataFrame" if sheet.in_python else sheet.name,
            rows=len(self.usable),
            usable=len(self.usable),
            used=len(self.rows),
            arguments=roles | reading_arguments(sheet),
            in_python=sheet.in_python,
            notes=(*sheet.notes, *left_out),
            table_sha256=sheet.sha256,
        )
