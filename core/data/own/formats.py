"""This module reads a file's bytes as a grid of cells: delimited text, gzipped or not, an Excel workbook or Parquet."""

import csv
import gzip
import io
import re
import warnings
import zipfile
import zlib
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Any
from xml.etree.ElementTree import ParseError

import pandas as pd

from ...errors import LeaklabError, unknown
from . import limits
from .limits import File

SEPARATORS = (",", ";", "\t", "|")
SAMPLE = 200  # lines from which the separator is told
SHEET_ROWS = 20  # a sheet with fewer is taken for notes


@dataclass(frozen=True)
class Grid:
    cells: pd.DataFrame
    named: bool = False  # whether the frame's labels are the columns' names; otherwise a row holds them
    decimal: str | None = "."  # the mark to assume where nothing in the file tells


def read_grid(file: File, encoding: str, sheet: str | None) -> Grid:
    limits.check_size(file.name, len(file.content))
    if file.content.startswith(b"PAR1"):
        return from_frame(read_parquet(file), file.name)
    if file.content.startswith(b"PK\x03\x04"):
        return _workbook(file, sheet)
    if file.content.startswith(b"\xd0\xcf\x11\xe0"):
        raise LeaklabError(f"{file.name} is an old or a password-protected workbook; save it as plain .xlsx or CSV.")
    return _text(_gunzip(file) if file.content.startswith(b"\x1f\x8b") else file, encoding)


def from_frame(frame: pd.DataFrame, name: str) -> Grid:
    limits.check_shape(name, *frame.shape)
    return Grid(frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True), named=True)


def read_parquet(file: File, table: bool = True) -> pd.DataFrame:
    import pyarrow.parquet

    try:
        parquet = pyarrow.parquet.ParquetFile(io.BytesIO(file.content))
        about = parquet.metadata
        if table:
            limits.check_shape(file.name, about.num_rows, about.num_columns)
        unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        limits.check_size(f"{file.name}, unpacked,", unpacked)
        return parquet.read().to_pandas()
    except (pyarrow.ArrowException, OSError) as error:
        raise LeaklabError(f"{file.name} is not a whole Parquet file; save it again.") from error


def _gunzip(file: File) -> File:
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(file.content)).read(limits.MOST_MEGABYTES * 10**6 + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise LeaklabError(f"{file.name} is not a whole gzip file; pack it again.") from error
    limits.check_size(f"{file.name}, unpacked,", len(content))
    return File(file.name, content)


def _text(file: File, encoding: str) -> Grid:
    wrong_encoding = LeaklabError(
        f"{file.name} is not text in the encoding {encoding}; set 'encoding' (--encoding) to the one that it was "
        "saved in, such as cp1252 or utf-16."
    )
    try:
        lines = list(islice(io.TextIOWrapper(io.BytesIO(file.content), encoding, newline=""), SAMPLE))
        if any("\0" in line for line in lines):
            raise wrong_encoding
        if not "".join(lines).strip("\ufeff \t\r\n"):
            raise LeaklabError(f"{file.name} is empty.")
        separator, width = _separator(file.name, lines)
        limits.check_shape(file.name, file.content.count(b"\n"), width)
        cells = pd.read_csv(
            io.BytesIO(file.content),
            sep=separator,
            names=range(width),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            encoding=encoding,
        )
    except UnicodeError as error:
        raise wrong_encoding from error
    except LookupError as error:
        raise LeaklabError(f"There is no encoding {encoding!r}; try utf-8, cp1252 or utf-16.") from error
    except (pd.errors.ParserError, csv.Error) as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise too_many_cells(file.name, int(line[1])) from error
        raise LeaklabError(f"{file.name} opens a quotation that it never closes; close or remove it.") from error
    return Grid(cells, decimal="." if separator == "," else None)


def too_many_cells(name: str, row: int) -> LeaklabError:
    return LeaklabError(f"Row {row} of {name} has more cells than the header; quote any cell that holds a separator.")


def _separator(name: str, lines: list[str]) -> tuple[str, int]:
    """Return the one that cuts the most lines alike, and the most cells that it cuts any into."""
    for candidates in (SEPARATORS, (" ",)):
        fits = []
        for separator in candidates:
            widths = [len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)]
            if cut := Counter(width for width in widths if width > 1):
                usual, alike = cut.most_common(1)[0]
                fits.append((alike, usual, separator, max(widths)))
        if fits:
            return max(fits)[2:]
    raise LeaklabError(f"{name} has one column only; separate its columns with commas, semicolons, tabs or bars.")


def _workbook(file: File, sheet: str | None) -> Grid:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
        limits.check_size(f"{file.name}, unpacked,", unpacked, limits.MOST_SHEET_MEGABYTES)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no cells
            book = openpyxl.load_workbook(io.BytesIO(file.content), read_only=True, data_only=True)
            rows = []
            for row in _rows(_choose_sheet(file.name, book.worksheets, sheet)):
                rows.append(row)
                limits.check_shape(f"The sheet in {file.name}", len(rows), len(row))
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, OSError, ParseError) as error:
        raise LeaklabError(f"{file.name} is not a whole Excel workbook; save it as .xlsx or CSV.") from error
    width = max(map(len, rows), default=0)
    limits.check_shape(f"The sheet in {file.name}", len(rows), width)
    return Grid(pd.DataFrame([[*row, *[None] * (width - len(row))] for row in rows], dtype=object))


def _rows(sheet: Any) -> Any:
    """Yield the rows without the empty cells at their ends, which formatting alone leaves."""
    sheet.reset_dimensions()  # some programs state a wrong size
    for row in sheet.iter_rows(values_only=True):
        yield row[: max((place + 1 for place, cell in enumerate(row) if cell is not None), default=0)]


def _choose_sheet(name: str, sheets: list[Any], wanted: str | None) -> Any:
    titles = {sheet.title: sheet for sheet in sheets}
    if wanted:
        if wanted not in titles:
            raise unknown("sheet", wanted, titles)
        return titles[wanted]
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    rows = [len(list(islice((row for row in _rows(sheet) if len(row) > 1), SHEET_ROWS))) for sheet in visible]
    fullest = [sheet for sheet, count in zip(visible, rows, strict=True) if count == max(rows)]
    if len(fullest) > 1 and max(rows):
        names = ", ".join(repr(sheet.title) for sheet in fullest)
        raise LeaklabError(f"{name} has several sheets with a table ({names}); choose one in 'sheet' (--sheet).")
    return fullest[0]
