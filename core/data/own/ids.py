"""This module holds a column that may say whose row or vector it is, in a form that compares across files."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from .cells import Cells
from .kinds import LIKE_AN_ID

UNNAMED = re.compile(r"|Unnamed: 0|index|level_0")  # what an index is called once it has been saved
OWN_ID = re.compile(r"(_additional\.)?_?(id|uuid|pk|key)|(.*\.)?(chunk|point|vector)_?(id|index|no)?", re.IGNORECASE)
NO_ID = r"\s\S+\s\S+\s|^.{200}|^[-+]?\d*[.,]\d*[1-9]\d*$"  # a sentence or a fraction
FEWEST_IDS = 10
MANY_IDS = 100  # Text with more values than this is taken for ids, even where both files repeat them.


def same_name(first: object, second: object) -> bool:
    return str(first).casefold().split() == str(second).casefold().split()


def last_name(label: object) -> str:
    """Return the name of a record's field without that of the record."""
    return str(label).rpartition(".")[2]


def is_named(label: object, name: object) -> bool:
    return name is not None and (same_name(label, name) or same_name(last_name(label), name))


@dataclass(frozen=True, eq=False)
class Key:
    label: Hashable  # An index without a name has the empty one.
    cells: Cells
    values: pd.Series  # as the source holds them, to be written back

    @classmethod
    def of(cls, label: Hashable, column: pd.Series | pd.Index) -> Self:
        values = pd.Series(column.to_flat_index() if isinstance(column, pd.Index) else column).reset_index(drop=True)
        return cls("" if label is None else label, Cells.typed(values), values)

    @cached_property
    def texts(self) -> pd.Index:
        """Return the distinct ids as text, in which 7, "007" and "7.0" are one unless the column tells them apart."""
        exact = self.cells.texts.str.strip()
        loose = exact.str.lower().str.replace(r"^0*(\d+?)(?:\.0*)?$", r"\1", regex=True)
        return pd.Index(loose if loose.is_unique else self.cells.texts)

    @property
    def count(self) -> int:
        return len(self.cells.distinct)

    @property
    def is_unique(self) -> bool:
        return self.count == len(self.cells.codes)

    @property
    def has_name(self) -> bool:
        return not UNNAMED.fullmatch(str(self.label))

    @property
    def is_named_id(self) -> bool:
        return bool(LIKE_AN_ID.search(str(self.label)))

    @cached_property
    def could_be_id(self) -> bool:
        """Tell whether the values are whole numbers or short text, unlike sentences, amounts and dates."""
        if self.cells.type not in ("written", "text", "bytes", "number"):
            return False
        return self.is_named_id or self.cells.texts.iloc[:1000].str.contains(NO_ID).mean() < 0.5

    @cached_property
    def is_numeric(self) -> bool:
        return bool(self.cells.texts.iloc[:1000].str.fullmatch(r"[-+\d.,:/ ]*").all())

    @property
    def looks_like_ids(self) -> bool:
        rows = len(self.cells.codes)
        many = self.count > 0.9 * rows or (self.count > max(MANY_IDS, rows / 50) and not self.is_numeric)
        return self.count >= FEWEST_IDS and (self.is_named_id or many) and self.could_be_id

    @cached_property
    def row_numbers(self) -> np.ndarray | None:
        """Return the rows that the values stand for, if they count from 0 or 1 in any order."""
        if not self.is_unique or not self.is_numeric:
            return None
        numbers = pd.to_numeric(self.texts, errors="coerce").to_numpy(float, na_value=np.nan)[self.cells.codes]
        starts = (start for start in (0, 1) if np.array_equal(np.sort(numbers), np.arange(self.count) + start))
        return next(((numbers - start).astype(int) for start in starts), None)

    @property
    def counts_rows(self) -> bool:
        return self.row_numbers is not None and bool((np.diff(self.row_numbers) == 1).all())

    def among(self, other: "Key") -> np.ndarray:
        """Return for each row the code of its id in the other column, or -1 if that lacks it."""
        places = pd.Series(np.arange(other.count), other.texts)
        return places[~other.texts.duplicated()].reindex(self.texts, fill_value=-1).to_numpy()[self.cells.codes]


def keys_of(labels: pd.DataFrame | None) -> list[Key]:
    """Return the columns and the index of embeddings' labels, apart from what merely numbers the rows."""
    if labels is None:
        return []
    if any(name is not None for name in labels.index.names):
        labels = labels.reset_index(allow_duplicates=True)
    columns = [(label, labels.iloc[:, place]) for place, label in enumerate(labels.columns)]
    index = [] if labels.index.equals(pd.RangeIndex(len(labels))) else [(None, labels.index)]
    keys = (Key.of(label, column) for label, column in columns + index)
    return [key for key in keys if key.has_name or not key.counts_rows]


def person_among(keys: list[Key], name: str | None) -> Key | None:
    """Return the label of that name or, where there is only one label, that one if it is plainly ids."""
    if named := [key for key in keys if is_named(key.label, name)]:
        return min(named, key=lambda key: not same_name(key.label, name))
    only = keys[0] if len(keys) == 1 and keys[0].could_be_id and (keys[0].is_unique or keys[0].is_named_id) else None
    return only if only and not only.cells.texts.str.contains(" ").any() else None


def ids_to_write(keys: list[Key], person: Key | None, unnamed: str = "id") -> pd.DataFrame | None:
    """Return each vector's own id and its person's, under names that differ. Other metadata is never written."""
    columns = {_name(key, "id"): key.values for key in keys if _is_own_id(key) and key is not person}
    if person:
        name = _name(person, unnamed)
        columns[f"person_{name}" if name in columns else name] = person.values
    return pd.DataFrame(columns) if columns else None


def _is_own_id(key: Key) -> bool:
    """Tell whether a label is a store's id of the vector, which comes first in a file without a header."""
    return key.could_be_id and bool(OWN_ID.fullmatch(str(key.label)) or (key.label == 0 and key.is_unique))


def _name(key: Key, unnamed: str) -> str:
    return last_name(key.label) if key.has_name and isinstance(key.label, str) else unnamed
