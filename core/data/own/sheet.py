"""This module holds a user's table as Leaklab understands it: each column's kind, its values, and what is in doubt."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ...errors import LeaklabError, unknown
from .formats import from_frame, read_grid
from .layout import Cells, find_body
from .limits import File
from .spellings import LONGEST, MISSING, NOT_A_NUMBER, Readings, read_dates, read_numbers, to_days

KINDS = ("numeric", "categorical", "date", "ignored")
MOSTLY = 0.9  # of a column's cells must be numbers, or dates, for it to be a column of those
LIKE_AN_ID = re.compile(r"(?i:(^|[\W_])(id|uuid|key|ssn|phone|no|nr|number)\W*$)|[a-z](Id|ID)$")
CONSTANT = "It has one value only."
DOUBTS = {
    "numeric": "may have a decimal mark or a thousands mark, as in 1.234 or 1,234; set 'decimal' (--decimal) to . or ,",
    "date": "may have the day or the month first, as in 01/02/2024; set 'dates' (--dates) to dmy or mdy",
}


@dataclass(frozen=True)
class Reading:
    """This class holds what a user may say about how to read a file. An ordinary file needs none of it."""

    encoding: str = "utf-8"
    sheet: str | None = None
    decimal: str | None = None
    dates: str | None = None
    kinds: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        chosen = [("decimal mark", self.decimal, (".", ",")), ("order of dates", self.dates, ("dmy", "mdy"))]
        for what, given, choices in (*chosen, *(("kind", kind, KINDS) for kind in self.kinds.values())):
            if given is not None and given not in choices:
                raise unknown(what, given, choices)


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    values: np.ndarray  # (rows,) a number, a day, or a position in `categories`; NaN where missing
    categories: tuple[str, ...] = ()
    note: str = ""
    doubt: str = ""  # why it cannot be used until the user says how to read it

    @property
    def missing(self) -> int:
        return int(np.isnan(self.values).sum())

    @property
    def remark(self) -> str:
        return self.doubt or self.note

    def summary(self) -> dict[str, Any]:
        return {"name": self.name, "kind": self.kind, "missing": self.missing}


@dataclass(frozen=True)
class Sheet:
    name: str
    reading: Reading
    fields: tuple[Field, ...]
    frame: pd.DataFrame | None = None  # This is the table as a caller in Python gave it.

    @property
    def rows(self) -> int:
        return len(self.fields[0].values)

    def field(self, name: str) -> Field:
        names = [each.name for each in self.fields]
        return self.fields[names.index(_spelled(name, names))]


def read_sheet(source: File | pd.DataFrame, reading: Reading) -> Sheet:
    name = source.name if isinstance(source, File) else "The DataFrame"
    grid = read_grid(source, reading.encoding, reading.sheet) if isinstance(source, File) else from_frame(source, name)
    body = find_body(grid, name)
    kinds = {_spelled(column, list(body.columns)): kind for column, kind in reading.kinds.items()}
    parsed = {column: _parse(cells, kinds.get(column)) for column, cells in body.columns.items()}
    told = {"numeric": reading.decimal, "date": reading.dates}
    usual = {kind: told[kind] or _shown_elsewhere(parsed, kind) for kind in told}
    if grid.decimal and not reading.decimal:
        usual["numeric"] = usual["numeric"] or grid.decimal
    fields = []
    for column, cells in body.columns.items():
        found = parsed[column]
        each = _measured(column, cells, *found, usual[found[0]], body.lines) if found else _worded(column, cells)
        fields.append(_of_kind(each, kinds[column]) if column in kinds else _inferred(each))
    return Sheet(name, reading, tuple(fields), None if isinstance(source, File) else source)


def _spelled(name: str, names: list[str]) -> str:
    """Return the column's own name, whatever the case and spacing of the one given."""
    by_key = {each.casefold(): each for each in names}
    key = " ".join(str(name).split()).casefold()
    if key not in by_key:
        raise unknown("column", str(name), names, always_nearest=True)
    return by_key[key]


def _parse(cells: Cells, kind: str | None) -> tuple[str, Readings] | None:
    """Read the distinct cells as numbers or as dates, if most cells are that, or the user says so."""
    if not cells.is_text:
        if pd.api.types.is_float_dtype(cells.distinct):
            return "numeric", Readings({"typed": np.where(np.isfinite(cells.distinct), cells.distinct, np.nan)})
        return "date", Readings({"typed": to_days(cells.distinct)})
    counts = np.bincount(cells.codes) * ~_among(cells.distinct, NOT_A_NUMBER)
    likely = (cells.distinct.str.contains(r"\d") & (cells.distinct.str.len() <= LONGEST)).to_numpy(bool)
    least = 1 if kind in DOUBTS else max(1, MOSTLY * counts.sum())
    if counts[likely].sum() < least:
        return None
    for name, read in (("numeric", read_numbers), ("date", read_dates)):
        if kind == name or kind not in DOUBTS:
            readings = read(cells.distinct)
            odd = ~np.isfinite(readings.by[readings.fitting[0]]) & (counts > 0)
            if counts[~odd].sum() >= least and (kind == name or not odd.any() or (~odd).sum() > 10):
                return name, readings  # with few values and a word among them, such as "5 or more", it is a scale
    return None


def _among(texts: pd.Series, spellings: set[str]) -> np.ndarray:
    return texts.str.lower().isin(spellings).to_numpy(bool)


def _shown_elsewhere(parsed: Mapping[str, tuple[str, Readings] | None], kind: str) -> str | None:
    """Return the convention of the columns that leave no doubt, if they agree."""
    fits = (found[1].fitting for found in parsed.values() if found and found[0] == kind)
    clear = {fitting[0] for fitting in fits if len(fitting) == 1} - {"typed"}
    return clear.pop() if len(clear) == 1 else None


def _measured(name: str, cells: Cells, kind: str, readings: Readings, usual: str | None, lines: np.ndarray) -> Field:
    values = readings.by[usual if usual in readings.fitting else readings.fitting[0]][cells.codes]
    doubt = f"The column {name!r} {DOUBTS[kind]}." if readings.ambiguous and not usual else ""
    if not cells.is_text:
        return Field(name, kind, values)
    odd = np.isnan(values) & ~_among(cells.distinct, NOT_A_NUMBER)[cells.codes]
    other = np.any([np.isfinite(each) for each in readings.by.values()], axis=0)[cells.codes] & odd
    if other.any():
        what = "decimal marks" if kind == "numeric" else "orders of day and month"
        doubt = f"The column {name!r} mixes two {what}, first in row {lines[other.argmax()]}; make them alike."
    what = "no number" if kind == "numeric" else "no date"
    note = f"Cells that hold {what} count as missing: {odd.sum():,}, the first in row {lines[odd.argmax()]}."
    return Field(name, kind, values, note=note if odd.any() else "", doubt=doubt)


def _worded(name: str, cells: Cells) -> Field:
    """Spellings that differ in case, spacing or a last full stop are one category, named by the commonest."""
    texts = cells.distinct.to_numpy(object)
    keys = [" ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".") for text in texts]
    codes, distinct = pd.factorize(pd.Series(keys, dtype=object).mask(_among(cells.distinct, MISSING)), sort=True)
    commonest_last = np.argsort(np.bincount(cells.codes), kind="stable")
    spelling = dict(zip(codes[commonest_last].tolist(), texts[commonest_last], strict=True))
    categories = tuple(spelling[code] for code in range(len(distinct)))
    return Field(name, "categorical", np.where(codes < 0, np.nan, codes)[cells.codes], categories)


def _inferred(column: Field) -> Field:
    present = column.values[~np.isnan(column.values)]
    distinct = np.unique(present)
    if len(distinct) < 2:
        return _ignored(column, CONSTANT if len(distinct) else "It is empty.")
    named_so = bool(LIKE_AN_ID.search(column.name)) and len(distinct) > max(50, len(present) / 20)
    if column.kind == "categorical":
        wordy = len(distinct) > 50 and np.mean([len(text) for text in column.categories[:1000]]) > LONGEST
        if named_so or wordy or (len(distinct) > max(20, len(present) / 2)) or len(distinct) == len(present) >= 10:
            return _ignored(column, "It looks like an identifier or free text.")
    if column.kind == "numeric" and (present == present.round()).all():
        unique = len(distinct) == len(present) >= 10
        counts_rows = np.ptp(distinct) < 1.1 * len(distinct)
        one_length = len(str(int(distinct[0]))) == len(str(int(distinct[-1]))) >= 8
        if named_so or (unique and (counts_rows or one_length or LIKE_AN_ID.search(column.name))):
            return _ignored(column, "It looks like an identifier.")
    return _of_kind(column, "categorical") if column.kind == "numeric" and len(distinct) == 2 else column


def _ignored(column: Field, why: str) -> Field:
    return replace(column, kind="ignored", note=why, doubt="")


def _of_kind(column: Field, kind: str) -> Field:
    if kind == column.kind:
        return column
    if kind == "ignored":
        return _ignored(column, "You chose to leave it out.")
    if kind != "categorical":
        raise LeaklabError(f"The column {column.name!r} cannot be {kind}, since none of its cells reads as that.")
    codes, distinct = pd.factorize(column.values, sort=True)
    names = (str(np.datetime64(int(each), "D")) if column.kind == "date" else f"{each:.15g}" for each in distinct)
    return replace(column, kind=kind, values=np.where(codes < 0, np.nan, codes), categories=tuple(names))
