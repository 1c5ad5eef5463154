"""This module reads the cells of one sheet in an Excel workbook."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from typing import Any
from xml.etree.ElementTree import ParseError

import pandas as pd

from ...base.errors import LeaklabError
from ...results import archive
from . import limits
from .limits import File
from .remarks import Unclear, rows_named

SHEET_ROWS = 20  # a sheet with fewer is taken for notes
NO_VALUE = re.compile(rb"(?:</f>|<f [^<>]*/>)(?:<v ?/>|<v></v>)?</c>")  # a formula in a sheet's XML
IN_SECONDS = "A duration counts as its number of seconds."
DAMAGE: tuple[type[Exception], ...] = (*archive.DAMAGE, ParseError)


def read_workbook(file: File, wanted: str | None) -> tuple[pd.DataFrame, dict[int, str]]:
    """Return the cells, and notes by their columns' places."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no cells
            suspect = _may_lack_values(file)
            sheet = _choose_sheet(file.name, _open(file, formulas=False).worksheets, wanted)
            rows = _checked_rows(f"The sheet in {file.name}", sheet)
            notes = _uncomputed(sheet, _open(file, formulas=True)[sheet.title]) if suspect else {}
    except DAMAGE as error:
        raise LeaklabError(f"{file.name} is not a whole Excel workbook; save it as .xlsx or CSV.") from error
    timed = {place: IN_SECONDS for row in rows for place, cell in enumerate(row) if isinstance(cell, timedelta)}
    if timed:
        rows = [[cell.total_seconds() if isinstance(cell, timedelta) else cell for cell in row] for row in rows]
    width = max(map(len, rows), default=0)
    return pd.DataFrame([[*row, *[None] * (width - len(row))] for row in rows], dtype=object), timed | notes


def _may_lack_values(file: File) -> bool:
    """Check the unpacked size, and look quickly for a formula that the workbook has no value for."""
    with zipfile.ZipFile(io.BytesIO(file.content)) as packed:
        unpacked = sum(entry.file_size for entry in packed.infolist())
        limits.check_size(f"{file.name}, unpacked,", unpacked, limits.MOST_SHEET_MEGABYTES)
        return any(NO_VALUE.search(packed.read(name)) for name in packed.namelist() if "worksheets/" in name)


def _open(file: File, formulas: bool) -> Any:
    import openpyxl

    return openpyxl.load_workbook(io.BytesIO(file.content), read_only=True, data_only=not formulas)


def _checked_rows(name: str, sheet: Any) -> list[Any]:
    rows, end, width = [], 0, 0
    for row in _rows(sheet):
        rows.append(row)
        if row:
            end, width = len(rows), max(width, len(row))
            limits.check_shape(name, end - limits.SPARE_ROWS, width)
    return rows[:end]


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    """Yield the rows without the empty cells at their ends, which formatting alone leaves."""
    sheet.reset_dimensions()  # some programs state a wrong size
    for row in sheet.iter_rows(values_only=True):
        yield row[: max((place + 1 for place, cell in enumerate(row) if cell is not None), default=0)]


def _uncomputed(values: Any, formulas: Any) -> dict[int, str]:
    """Note the formulas that have no value, as in a workbook that a program wrote and Excel never opened.

    One that gave empty text has a type.
    """
    formulas.reset_dimensions()
    lines = defaultdict(list)
    for line, pair in enumerate(zip(values.iter_rows(), formulas.iter_rows(), strict=True), start=1):
        for place, (value, formula) in enumerate(zip(*pair, strict=True)):
            if formula.data_type == "f" and value.value is None and value.data_type == "n":
                lines[place].append(line)
    advice = "so it reads as blank; open the workbook in a spreadsheet program and save it"
    return {place: f"A formula has no stored value in {rows_named(each)}, {advice}." for place, each in lines.items()}


def _choose_sheet(name: str, sheets: list[Any], wanted: str | None) -> Any:
    titles = {sheet.title: sheet for sheet in sheets}
    if wanted in titles:
        return titles[wanted]
    if wanted:
        raise _which(f"{name} has no sheet {wanted!r}", sheets)
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    rows = [len(list(islice((row for row in _rows(sheet) if len(row) > 1), SHEET_ROWS))) for sheet in visible]
    fullest = [sheet for sheet, count in zip(visible, rows, strict=True) if count == max(rows)]
    if len(fullest) > 1 and max(rows):
        raise _which(f"{name} has several sheets with a table", fullest)
    return fullest[0]


def _which(cause: str, sheets: list[Any]) -> Unclear:
    titles = [sheet.title for sheet in sheets]
    return Unclear(cause, f"choose one of {', '.join(map(repr, titles))} in 'sheet' (--sheet)", "sheet", titles)
