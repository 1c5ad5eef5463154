"""This module finds the table in a grid: its header, and the rows and columns that hold something."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ...errors import LeaklabError
from .formats import Grid, too_many_cells
from .spellings import NOT_A_NUMBER

HEAD = 100  # rows among which the header is sought
NUMBER = re.compile(r"\W*\d")
TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


@dataclass(frozen=True)
class Cells:
    """This class holds one column as its distinct values, so that each is parsed once."""

    codes: np.ndarray  # (rows,) positions in `distinct`
    distinct: pd.Series  # numbers or times where the source had such a type, and otherwise stripped text

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        if pd.api.types.is_float_dtype(column) or pd.api.types.is_integer_dtype(column):
            column = column.astype(float)
        elif not pd.api.types.is_datetime64_any_dtype(column):
            column = column.astype("string[pyarrow]").fillna("").str.strip()
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        return cls(codes, pd.Series(distinct))

    @property
    def is_text(self) -> bool:
        return isinstance(self.distinct.dtype, pd.StringDtype)

    @cached_property
    def filled(self) -> np.ndarray:
        return (self.distinct != "" if self.is_text else self.distinct.notna()).to_numpy(bool)[self.codes]

    def text(self, row: int) -> str:
        return str(self.distinct.iloc[self.codes[row]])

    def only(self, rows: np.ndarray) -> "Cells":
        codes, used = pd.factorize(self.codes[rows])
        return Cells(codes, self.distinct.iloc[used].reset_index(drop=True))


@dataclass(frozen=True)
class Body:
    columns: dict[str, Cells]
    lines: np.ndarray  # (rows,) where each row stands in the file, counted from 1


def find_body(grid: Grid, name: str) -> Body:
    columns = [Cells.of(grid.cells.iloc[:, place]) for place in range(grid.cells.shape[1])]
    if not any(cells.filled.any() for cells in columns):
        raise LeaklabError(f"{name} is empty.")
    filled = np.column_stack([cells.filled for cells in columns])
    rows = np.flatnonzero(filled.any(axis=1))
    titles = [str(label) for label in grid.cells.columns]
    if not grid.named:
        header, rows = _split_header(filled, rows)
        titles = [cells.text(header) for cells in columns]
        repeated = np.all([cells.codes[rows] == cells.codes[header] for cells in columns], axis=0)  # files were joined
        rows = _without_footer(columns, filled, rows[~repeated])
        rows = rows[1:] if len(rows) > 1 and _are_units(columns, rows) else rows
        _check_overflow(name, titles, filled, rows)
    if not len(rows):
        raise LeaklabError(f"{name} has a header and no rows.")
    kept = [(title, cells.only(rows)) for title, cells in zip(titles, columns, strict=True)]
    kept = [(title, cells) for title, cells in kept if title or cells.filled.any()]
    if not grid.named and _is_data(kept):
        raise LeaklabError(f"The first row of {name} looks like data; add a header row that names the columns.")
    return Body(dict(zip(_names([title for title, _ in kept]), (cells for _, cells in kept), strict=True)), rows + 1)


def _split_header(filled: np.ndarray, rows: np.ndarray) -> tuple[int, np.ndarray]:
    """A title fills a cell or two. The header is the first row to fill most columns, or all but an index."""
    head = filled[rows[:HEAD]]
    head = head[:, head.any(axis=0)]
    counts = head.sum(axis=1)
    width = counts.max()
    wide = ((counts > width / 2) & (counts >= min(width, 3))) | (head[:, 1:].all(axis=1) & (width > 2))
    first = int(wide.argmax())
    return int(rows[first]), rows[first + 1 :]


def _without_footer(columns: list[Cells], filled: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Drop the notes and totals below the table."""
    width, end = filled[rows[:HEAD]].sum(axis=1).max(initial=0), len(rows)
    for row in rows[: -HEAD - 1 : -1]:
        note = filled[row].sum() == 1 and width > 2
        if not note and not TOTAL.fullmatch(columns[filled[row].argmax()].text(row)):
            break
        end -= 1
    return rows[:end]


def _are_units(columns: list[Cells], rows: np.ndarray) -> bool:
    """Tell whether the first row is words that never come again, one of them above a number."""
    first, second = rows[:2]
    filled = [cells for cells in columns if cells.filled[first]]
    if any(NUMBER.match(cells.text(first)) or cells.codes[first] in cells.codes[rows[1:]] for cells in filled):
        return False
    return any(NUMBER.match(cells.text(second)) and cells.text(first).lower() not in NOT_A_NUMBER for cells in filled)


def _check_overflow(name: str, titles: list[str], filled: np.ndarray, rows: np.ndarray) -> None:
    """A few cells to the right of the last name were pushed there by an unquoted separator."""
    last = max(place for place, title in enumerate(titles) if title)
    beyond = rows[filled[rows, last + 1 :].any(axis=1)]
    if 0 < len(beyond) < len(rows) / 2:
        raise too_many_cells(name, beyond[0] + 1)


def _is_data(columns: list[tuple[str, Cells]]) -> bool:
    """Tell whether the supposed names come again below, or are numbers with decimals, as names seldom are."""
    like_cells = [
        bool((cells.distinct == title).any() or re.fullmatch(r"-?\d+[.,]\d+", title)) for title, cells in columns
    ]
    numbers = [title.isdigit() for title, _ in columns]
    counting = [title for title, _ in columns if title] == list(map(str, range(sum(numbers))))  # pandas' own names
    return not counting and any(like_cells) and bool(np.mean(np.logical_or(like_cells, numbers)) > 0.5)


def _names(titles: list[str]) -> list[str]:
    """Put each name on one line, and make the names differ from each other whatever their case."""
    names: dict[str, str] = {}
    for place, title in enumerate(titles, start=1):
        plain = " ".join("".join(letter if letter.isprintable() else " " for letter in title).split())
        name, count = plain or f"column {place}", 1
        while name.casefold() in names:
            count += 1
            name = f"{plain or 'column'} ({count})"
        names[name.casefold()] = name
    return list(names.values())
