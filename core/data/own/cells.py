"""This module holds one column as its distinct values, so that each is parsed once, with the type that it came in."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd

from .spellings import to_days

EXACT = 2**53  # Past this, a float no longer holds every whole number.
NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")
CONTAINERS = (list, dict, set, np.ndarray)
# Only what is `written` in a file without types may be guessed at. `bytes` is text that was stored as binary.
Type = Literal["written", "text", "bytes", "number", "date", "duration", "binary", "nested"]


@dataclass(frozen=True)
class Cells:
    codes: np.ndarray  # (rows,) positions in `distinct`
    distinct: pd.Series  # text, or else floats: numbers, days or seconds
    type: Type

    @classmethod
    def written(cls, column: pd.Series) -> Self:
        return cls._of(column.astype("string[pyarrow]").fillna("").str.strip(), "written")

    @classmethod
    def typed(cls, column: pd.Series) -> Self:
        """Take a column of a DataFrame as its own type says."""
        found = pd.api.types.infer_dtype(column)
        if found in NUMBERS and not (found == "integer" and _is_vast(column)):
            return cls._of(pd.Series(column.to_numpy(float, na_value=np.nan)), "number")
        if found in ("datetime64", "datetime", "date", "period"):
            return cls._of(_days(column), "date")
        if found in ("timedelta64", "timedelta"):
            return cls._of(_seconds(column), "duration")
        if found in ("string", "boolean", "integer", "empty") and column.dtype != object:
            return cls._of(column.astype("string[pyarrow]"), "text")
        return cls._of_objects(column.astype(object), mixed=found.startswith("mixed"))

    @classmethod
    def _of_objects(cls, column: pd.Series, mixed: bool) -> Self:
        kinds, unread = set(map(type, column)), pd.Series(np.where(column.isna(), np.nan, 0))
        if any(issubclass(kind, CONTAINERS) for kind in kinds):
            return cls._of(unread, "nested")
        try:
            texts = column.astype("string[pyarrow]")
        except UnicodeError:
            return cls._of(unread, "binary")
        if kinds & {bytes, bytearray}:
            return cls._of(unread, "binary") if texts.str.contains(r"[\x00-\x08]").any() else cls._of(texts, "bytes")
        return cls.written(texts) if mixed else cls._of(texts, "text")  # Words among numbers have no one type.

    @classmethod
    def _of(cls, column: pd.Series, kind: Type) -> Self:
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        return cls(codes.astype(np.int32), pd.Series(distinct), kind)

    @property
    def is_text(self) -> bool:
        return isinstance(self.distinct.dtype, pd.StringDtype)

    @cached_property
    def blank(self) -> np.ndarray:
        """Tell which of the distinct values are no value at all."""
        return (self.distinct == "" if self.type == "written" else self.distinct.isna()).to_numpy(bool)

    @cached_property
    def filled(self) -> np.ndarray:
        return ~self.blank[self.codes]

    @cached_property
    def texts(self) -> pd.Series:
        """Return the distinct values as text, which is empty for a blank."""
        if self.is_text:
            return self.distinct.fillna("")
        return self.distinct.astype("string[pyarrow]").fillna("").str.removesuffix(".0")

    def text(self, row: int) -> str:
        return str(self.texts.iloc[self.codes[row]])

    def only(self, rows: np.ndarray) -> Self:
        codes, used = pd.factorize(self.codes[rows])
        return replace(self, codes=codes.astype(np.int32), distinct=self.distinct.iloc[used].reset_index(drop=True))


def _is_vast(integers: pd.Series) -> bool:
    present = integers.dropna()
    return len(present) > 0 and max(int(present.max()), -int(present.min())) > EXACT


def _seconds(column: pd.Series) -> pd.Series:
    if column.dtype == object:  # Python's durations can be longer than pandas' can.
        column = pd.Series(np.array(column.where(column.notna(), None).tolist(), "timedelta64[ms]"))
    return column.dt.total_seconds().astype(float)


def _days(column: pd.Series) -> pd.Series:
    """Return the days since 1970. A time counts as its clock showed it, in whichever zone."""
    if not isinstance(column.dtype, pd.DatetimeTZDtype) and not pd.api.types.is_datetime64_dtype(column):
        moments = [_moment(cell) for cell in column.astype(object).where(column.notna(), None)]
        column = pd.Series(np.array(moments, "datetime64[s]"))
    return pd.Series(to_days(column))


def _moment(cell: object) -> object:
    if isinstance(cell, pd.Period):
        return cell.start_time
    return cell.replace(tzinfo=None) if isinstance(cell, datetime) else cell
