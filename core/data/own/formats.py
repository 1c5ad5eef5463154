"""This module reads a file's bytes as a grid of cells: delimited text, gzipped or not, an Excel workbook or Parquet."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pandas as pd

from ...base.errors import LeaklabError
from . import limits
from .limits import File
from .remarks import Unclear, rows_named
from .workbook import read_workbook

SEPARATORS = (",", ";", "\t", "|")
SAMPLE = 200  # lines from which the separator is told
ENCODINGS = ("utf-8", "cp1252", "utf-16")
PARQUET, ZIP, OLD_OFFICE, GZIP = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"  # Such a file starts so.


@dataclass(frozen=True)
class Grid:
    cells: pd.DataFrame
    index: pd.Index | None = None  # A DataFrame or Parquet has one, and also types and names of its own.
    decimal: str | None = "."  # the mark to assume where nothing in the file tells
    notes: Mapping[int, str] = field(default_factory=dict)  # by their columns' places
    part: str = ""  # These words come before the file's name, where the grid is not all of it.

    @property
    def typed(self) -> bool:
        return self.index is not None


def read_grid(file: File, encoding: str, sheet: str | None) -> Grid:
    limits.check_size(file.name, len(file.content))
    if file.content.startswith(PARQUET):
        return from_frame(read_parquet(file), file.name)
    if file.content.startswith(ZIP):
        cells, notes = read_workbook(file, sheet)
        return Grid(cells, notes=notes, part="The sheet in ")
    if file.content.startswith(OLD_OFFICE):
        raise LeaklabError(f"{file.name} is an old or a password-protected workbook; save it as plain .xlsx or CSV.")
    return _text(unzipped(file), encoding)


def from_frame(frame: pd.DataFrame, name: str) -> Grid:
    """Return a DataFrame as a grid, in which an index with a name is also a column."""
    limits.check_shape(name, *frame.shape)
    unnamed = all(level is None for level in frame.index.names)
    return Grid(frame.reset_index(drop=unnamed, allow_duplicates=True), frame.index)


def read_parquet(file: File, table: bool = True) -> pd.DataFrame:
    import pyarrow.parquet

    with reading_parquet(file.name):
        parquet = pyarrow.parquet.ParquetFile(io.BytesIO(file.content))
        about = parquet.metadata
        if table:
            limits.check_shape(file.name, about.num_rows, about.num_columns)
        unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        limits.check_size(f"{file.name}, unpacked,", unpacked)
        content = parquet.read()
        content.validate(full=True)
        return content.to_pandas(integer_object_nulls=True)  # As floats, large integers would lose digits.


@contextmanager
def reading_parquet(name: str) -> Iterator[None]:
    """Turn whatever Arrow raises for a damaged file into one message."""
    import pyarrow

    try:
        yield
    except (pyarrow.ArrowException, OSError, ValueError, LookupError, TypeError, SyntaxError) as error:
        raise LeaklabError(f"{name} is not a whole Parquet file; save it again.") from error


def unzipped(file: File) -> File:
    if not file.content.startswith(GZIP):
        return file
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(file.content)).read(limits.MOST_MEGABYTES * 10**6 + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise LeaklabError(f"{file.name} is not a whole gzip file; pack it again.") from error
    limits.check_size(f"{file.name}, unpacked,", len(content))
    return File(file.name, content)


def _text(file: File, encoding: str) -> Grid:
    try:
        content = file.content.decode(encoding).encode()
    except (LookupError, ValueError) as error:
        raise _wrong_encoding(f"{file.name} is not text in the encoding {encoding}", encoding) from error
    if b"\0" in content:  # pandas would silently end the cell there.
        raise _wrong_encoding(f"{file.name} holds binary data, or is not text in the encoding {encoding}", encoding)
    return _delimited(file.name, content)


def _wrong_encoding(cause: str, encoding: str) -> Unclear:
    remedy = "set 'encoding' (--encoding) to the one that it was saved in, such as cp1252 or utf-16"
    return Unclear(cause, remedy, "encoding", [each for each in ENCODINGS if each != encoding])


def _delimited(name: str, content: bytes) -> Grid:
    lines = first_lines(content)
    if not "".join(lines).strip():
        raise LeaklabError(f"{name} is empty.")
    separator, width = find_separator(lines)
    limits.check_shape(name, 0, width)
    content = content.rstrip(b"\r\n")  # In a table of one column, any other blank line is a row.
    most = min(limits.MOST_ROWS, limits.MOST_CELLS // width) + limits.SPARE_ROWS + 1  # No more is ever read.
    options = {"dtype": str, "na_filter": False, "skip_blank_lines": False, "skipinitialspace": True}
    try:
        cells = pd.read_csv(io.BytesIO(content), sep=separator, names=range(width), nrows=most, **options)
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise too_many_cells(name, int(line[1])) from error
        raise LeaklabError(f"{name} opens a quotation that it never closes; close or remove it.") from error
    limits.check_shape(name, len(cells) - limits.SPARE_ROWS, width)
    notes = _swallowed(cells, separator) if content.count(b"\n") > len(cells) else {}
    return Grid(cells, decimal="." if separator == "," else None, notes=notes)


def first_lines(content: bytes) -> list[str]:
    return list(islice(io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace", newline=""), SAMPLE))


def too_many_cells(name: str, row: int) -> LeaklabError:
    return LeaklabError(f"Row {row} of {name} has more cells than the header; quote any cell that holds a separator.")


def find_separator(lines: list[str]) -> tuple[str, int]:
    """Return the separator that cuts the most lines alike, and the most cells that it cuts any line into."""
    csv.field_size_limit(max(csv.field_size_limit(), sum(map(len, lines))))
    for candidates in (SEPARATORS, (" ",)):
        fits = []
        for separator in candidates:
            widths = [len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True) if row]
            if (cut := Counter(width for width in widths if width > 1)) and not _is_one_column(widths, separator):
                usual, alike = cut.most_common(1)[0]
                fits.append((alike, usual, separator, max(widths)))
        if fits:
            return max(fits)[2:]
    return SEPARATORS[0], 1


def _is_one_column(widths: list[int], separator: str) -> bool:
    """Tell whether a mark merely occurs within cells, since it leaves too many lines whole or cuts them unevenly."""
    usual, alike = Counter(widths).most_common(1)[0]
    if separator == " ":
        return 1 in (widths[0], usual) or alike + 1 < 0.9 * len(widths)
    return widths[0] == 1 and widths.count(1) > len(widths) / 10 + 5  # A title or a note is whole too.


def _swallowed(cells: pd.DataFrame, separator: str) -> dict[int, str]:
    """Note the columns in which whole rows became one cell, as they do between two stray quotation marks."""
    notes, row = {}, f"\n(?:[^\n{separator}]*[{separator}]){{{cells.shape[1] - 1}}}"
    for place, (_, column) in enumerate(cells.items()):
        if len(lines := np.flatnonzero(column.str.contains(row, na=False)) + 1):
            notes[place] = f"A quoted cell seems to hold whole rows, in {rows_named(lines)}; look for a stray quote."
    return notes
