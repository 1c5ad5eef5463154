"""This module finds the table in a grid: its header, and the rows and columns that hold something."""

import re
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from ...base.errors import LeaklabError
from .cells import Cells
from .formats import Grid, too_many_cells
from .limits import check_shape
from .remarks import rows_named
from .spellings import NOT_A_NUMBER

HEAD = 100  # rows among which the header is sought
NUMBER = re.compile(r"\W*\d")
DASH = re.compile(r"[\[(:]?[-–—−=_ ]+[\]):]?")
TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


@dataclass(frozen=True)
class RawColumn:
    name: str  # It is on one line, and differs from every other whatever the case.
    label: Hashable  # as the source has it
    place: int  # in the grid
    cells: Cells


@dataclass(frozen=True)
class Body:
    columns: list[RawColumn]
    lines: np.ndarray  # (rows,) where each row stands in the file, counted from 1
    notes: list[str]  # These say which rows were left out.


def find_body(grid: Grid, name: str) -> Body:
    """Return the table in a grid, without what surrounds it. A typed grid is all table, and keeps every row."""
    read = Cells.typed if grid.typed else Cells.written
    columns = [read(grid.cells.iloc[:, place]) for place in range(grid.cells.shape[1])]
    if not any(cells.filled.any() for cells in columns):
        raise LeaklabError(f"{name} is empty.")
    labels, rows, left_out = list(grid.cells.columns), np.arange(len(grid.cells)), dict[str, np.ndarray]()
    if not grid.typed:
        labels, rows, left_out = _find_rows(name, columns, grid.part)
        columns = [cells.only(rows) for cells in columns]
    places = [place for place, cells in enumerate(columns) if str(labels[place]) or cells.filled.any()]
    titles = [str(labels[place]) for place in places]
    if not grid.typed and _is_data([(labels[place], columns[place]) for place in places]):
        raise LeaklabError(f"The first row of {name} looks like data; add a header row that names the columns.")
    named = zip(_names(titles), places, strict=True)
    notes = [f"Left out as {what}: {rows_named(each + 1)}." for what, each in left_out.items() if len(each)]
    return Body([RawColumn(each, labels[place], place, columns[place]) for each, place in named], rows + 1, notes)


def _find_rows(name: str, columns: list[Cells], part: str) -> tuple[list[str], np.ndarray, dict[str, np.ndarray]]:
    """Return the header's cells, the rows of data, and the other rows by what they were taken for."""
    filled = np.column_stack([cells.filled for cells in columns])
    used = np.flatnonzero(filled.any(axis=1))
    header, below = _split_header(filled, used)
    if len(columns) == 1:  # There a blank line is a row without a value.
        below = np.arange(header + 1, len(filled))
    repeated = np.all([cells.codes[below] == cells.codes[header] for cells in columns], axis=0)  # files were joined
    body = _without_footer(columns, filled, below[~repeated])
    rows = body[1:] if len(body) > 1 and _are_units(columns, body) else body
    check_shape(part + name, len(rows) + int(repeated.sum()), len(columns))
    if not len(rows):
        raise LeaklabError(f"{name} has a header and no rows.")
    titles = [cells.text(header) for cells in columns]
    _check_overflow(name, titles, filled, rows)
    left_out = {
        "a title": used[used < header],
        "units": body[: len(body) - len(rows)],
        "a repeated header": below[repeated],
        "empty": header + np.flatnonzero(~filled[header : rows[-1]].any(axis=1) & (len(columns) > 1)),
        "totals or notes": below[~repeated][len(body) :],
    }
    return titles, rows, left_out


def _split_header(filled: np.ndarray, rows: np.ndarray) -> tuple[int, np.ndarray]:
    """Return the header and the rows below it. It is the first row to fill most columns, or all but an index."""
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
    """Tell whether the first row holds units: words that never come again, one of them above a number, or dashes.

    A dash stands for no unit, and may come again as a missing cell. Dashes alone are data where they are the values.
    """
    first, second = rows[:2]
    filled = [cells for cells in columns if cells.filled[first]]
    words = [cells for cells in filled if not DASH.fullmatch(cells.text(first))]

    def comes_again(cells: Cells) -> bool:
        return cells.codes[first] in cells.codes[rows[1:]]

    if not words:
        return len(filled) > 1 and any(NUMBER.match(cells.text(second)) or not comes_again(cells) for cells in filled)
    if any(NUMBER.match(cells.text(first)) or comes_again(cells) for cells in words):
        return False
    return any(NUMBER.match(cells.text(second)) and cells.text(first).lower() not in NOT_A_NUMBER for cells in words)


def _check_overflow(name: str, titles: list[str], filled: np.ndarray, rows: np.ndarray) -> None:
    """Refuse a few cells to the right of the last name, which an unquoted separator has pushed there."""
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
