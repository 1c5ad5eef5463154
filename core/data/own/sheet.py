"""This module holds a user's table as Leaklab understands it: each column's kind, its values, and what is in doubt."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...base.errors import unknown
from .fields import Draft, Field
from .folders import LEVELS
from .formats import Grid, from_frame, read_grid
from .kinds import KINDS, ignored, settle
from .layout import RawColumn, find_body
from .limits import File


@dataclass(frozen=True)
class Reading:
    """This class holds what a user may say about how to read a file. An ordinary file needs none of it."""

    encoding: str = "utf-8"
    sheet: str | None = None
    decimal: str | None = None
    dates: str | None = None
    kinds: Mapping[Hashable, str] = field(default_factory=dict)
    missing: Sequence[str] | None = None  # These spellings replace the usual ones. A blank is always missing.
    id: Hashable = None  # This column says whose row it is.
    classes: str | None = None  # Of images in folders within folders, this level holds the classes.

    def __post_init__(self) -> None:
        chosen = [("decimal mark", self.decimal, (".", ",")), ("order of dates", self.dates, ("dmy", "mdy"))]
        chosen += [("level of folders", self.classes, LEVELS)]
        for what, given, choices in (*chosen, *(("kind", kind, KINDS) for kind in self.kinds.values())):
            if given is not None and given not in choices:
                raise unknown(what, str(given), choices)


@dataclass(frozen=True)
class Sheet:
    name: str
    reading: Reading
    fields: tuple[Field, ...]
    lines: np.ndarray  # (rows,) where each row stands in the file, counted from 1
    notes: tuple[str, ...] = ()  # These say which rows were left out.
    frame: pd.DataFrame | None = None  # A DataFrame or Parquet has its own values,
    index: pd.Index | None = None  # and its own labels of the rows.
    sha256: str = ""  # of the file, unless it is a DataFrame

    @property
    def in_python(self) -> bool:
        return not self.sha256

    @property
    def rows(self) -> int:
        return len(self.lines)

    @property
    def ids(self) -> Field | None:
        return None if self.reading.id is None else self.field(self.reading.id)

    def field(self, name: Hashable) -> Field:
        return self.fields[_place(name, [each.raw for each in self.fields])]


def read_sheet(source: File | pd.DataFrame, reading: Reading, wanted: Collection[Hashable] | None = ()) -> Sheet:
    """`wanted` are the columns that the user has named. None stands for all of them, which an encoder may need."""
    name = source.name if isinstance(source, File) else "The DataFrame"
    grid = read_grid(source, reading.encoding, reading.sheet) if isinstance(source, File) else from_frame(source, name)
    body = find_body(grid, name)
    kinds = {_place(column, body.columns): kind for column, kind in reading.kinds.items()}
    drafts = [Draft(raw, body.lines, kinds.get(place), reading.missing) for place, raw in enumerate(body.columns)]
    named = range(len(drafts)) if wanted is None else {_place(column, body.columns) for column in wanted}
    usual = _conventions(drafts, reading, grid)
    fields = [
        settle(draft, usual[draft.parsed[0]] if draft.parsed else None, place in named).noted(
            grid.notes.get(draft.raw.place, "")
        )
        for place, draft in enumerate(drafts)
    ]
    if reading.id is not None:
        place = _place(reading.id, body.columns)
        fields[place] = ignored(Field(drafts[place].raw, "ignored", _people(drafts[place])), "It says whose row it is.")
    frame = grid.cells if grid.typed else None
    sha256 = source.sha256 if isinstance(source, File) else ""
    return Sheet(name, reading, tuple(fields), body.lines, tuple(body.notes), frame, grid.index, sha256)


def _people(ids: Draft) -> np.ndarray:
    """Number the ids as they are written. NA may well be one, so only a blank or a named spelling is missing."""
    return np.where((ids.cells.blank if ids.is_guessed else ids.missing)[ids.cells.codes], np.nan, ids.cells.codes)


def _place(name: Hashable, columns: Sequence[RawColumn]) -> int:
    """Find a column by its own label or, failing that, by its name in any case and spacing."""
    key = " ".join(str(name).split()).casefold()
    exact = (place for place, column in enumerate(columns) if str(column.label) == str(name))
    loose = (place for place, column in enumerate(columns) if column.name.casefold() == key)
    if (place := next(exact, next(loose, None))) is None:
        raise unknown("column", str(name), [column.name for column in columns], always_nearest=True)
    return place


def _conventions(drafts: Sequence[Draft], reading: Reading, grid: Grid) -> dict[str, str | None]:
    """Return the decimal mark and the order of dates: the user's, or else those that the file shows."""
    return {
        "numeric": reading.decimal or _shown(drafts, "numeric") or grid.decimal,
        "date": reading.dates or _shown(drafts, "date"),
    }


def _shown(drafts: Sequence[Draft], kind: str) -> str | None:
    """Return the convention of the columns that leave no doubt, if they agree."""
    fits = (draft.parsed[1].fitting for draft in drafts if draft.parsed and draft.parsed[0] == kind)
    clear = {fitting[0] for fitting in fits if len(fitting) == 1} - {"typed"}
    return clear.pop() if len(clear) == 1 else None
