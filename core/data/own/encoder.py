"""This module lets the attacks query a user's encoder, which takes a DataFrame like the user's own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...base.errors import LeaklabError
from .fields import Field
from .sheet import Sheet
from .vectors import as_vectors

ANSWER = "The encoder's answer"


@dataclass(frozen=True)
class Encoder:
    """A real row reaches the function as the user gave it. A made-up row has the same labels and types.

    A query knows a row by its numbers, so of rows that differ only in a rare category, a filled gap or their free text,
    one stands for all. A made-up row's free text is empty.
    """

    function: Callable[[pd.DataFrame], Any]
    sheet: Sheet
    fields: Sequence[Field]
    texts: Sequence[Field]
    rows: np.ndarray  # These are the sheet's rows in use,
    values: np.ndarray  # and this is how the attacks hold them.

    @cached_property
    def _own(self) -> list[pd.Series]:
        return [_own_values(self.sheet, each, self.rows).reset_index(drop=True) for each in self.fields]

    @cached_property
    def _real(self) -> dict[bytes, int]:
        return {row.tobytes(): place for place, row in enumerate(self.values)}

    def of_real_rows(self) -> np.ndarray:
        return self._embed(self.values, np.arange(len(self.values)))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return self._embed(rows, np.array([self._real.get(row.tobytes(), -1) for row in rows]))

    def _embed(self, rows: np.ndarray, real: np.ndarray) -> np.ndarray:
        """`real` has each row's place among those in use, or -1 if it is made up."""
        columns = {each.raw.place: self._column(place, rows[:, place], real) for place, each in enumerate(self.fields)}
        for each in self.texts:
            text = _own_values(self.sheet, each, self.rows[real]).reset_index(drop=True)
            columns[each.raw.place] = text if (real >= 0).all() else text.astype(object).where(real >= 0, "")
        frame = pd.concat([columns[place] for place in sorted(columns)], axis=1)
        try:
            answer = self.function(frame)
        except KeyError as error:
            error.add_note("An encoder gets neither the target nor identifiers; pass its embeddings as an array.")
            raise
        if isinstance(answer, pd.DataFrame | pd.Series) and set(answer.index) == set(range(len(rows))):
            answer = answer.sort_index()  # The function may have sorted or grouped the rows.
        if len(vectors := as_vectors(ANSWER, answer)) != len(rows):
            raise LeaklabError(f"{ANSWER} has {len(vectors):,} rows, for {len(rows):,} given; return one for each.")
        return vectors

    def _column(self, place: int, cells: np.ndarray, real: np.ndarray) -> pd.Series:
        """A made-up number is used as it is. Any other made-up cell is the user's value that lies nearest to it."""
        own, field, masked = self._own[place], self.fields[place], np.isnan(cells)
        if field.kind == "numeric" and field.raw.cells.type != "text" and own.dtype.kind in "iuf":
            numbers = pd.Series(np.where(real < 0, cells, own.to_numpy(float, na_value=np.nan)[real]), name=own.name)
            lacks_missing = masked.any() and isinstance(own.dtype, np.dtype) and own.dtype.kind != "f"
            return (
                numbers if lacks_missing else (numbers if own.dtype.kind == "f" else numbers.round()).astype(own.dtype)
            )
        present = np.isfinite(field.values[self.rows]) | (field.kind == "categorical")
        sources = np.where(real < 0, _nearest(np.where(present, self.values[:, place], np.inf), cells), real)
        return own.reindex(np.where(masked, -1, sources)).reset_index(drop=True)


def _nearest(values: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Return the place of the value that lies nearest to each cell."""
    distinct, places = np.unique(values, return_index=True)
    return places[np.searchsorted(distinct[:-1] / 2 + distinct[1:] / 2, cells)]


def _own_values(sheet: Sheet, field: Field, rows: np.ndarray) -> pd.Series:
    """A file without types has no values but those that were read from it."""
    if sheet.frame is not None:
        return sheet.frame.iloc[rows, field.raw.place]
    if field.kind == "ignored":  # Free text stays as it was written.
        return pd.Series(field.raw.cells.texts.to_numpy()[field.raw.cells.codes[rows]], name=field.name, dtype="str")
    values = pd.Series(field.values[rows], name=field.name)
    if field.kind == "date":
        return pd.to_datetime((values * 86_400).round(), unit="s")
    if field.categories:
        values = values.map(dict(enumerate(map(float, field.categories) if field.counted else field.categories)))
    whole = values.dtype.kind == "f" and (values == values.round()).all() and values.abs().max() < 2**53
    return values.astype(np.int64) if whole else values
