"""This module reads what vector stores export, as JSON or delimited text, into a frame with no records inside it."""

import csv
import io
import json
import re
from typing import Any

import pandas as pd

from ...base.errors import LeaklabError
from .formats import find_separator, first_lines
from .vectors import BITS, BRACKETED, HEXADECIMAL, NULLS, SPARSE

JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*[\[{]|\[[^\]\n]*,[^\]\n]*\]\s*(\n|$))')  # Such a file starts so.
NUMBER = re.compile(r"[-+]?([\d.,]+([eE][-+]?\d+)?|nan|inf)")
WHOLE = re.compile(r"[-+]?\d+")
RECORD = re.compile(r'\s*\{\s*"')
LISTED = re.compile(r"\[[^\]]*\]|\{[^}]*\}")


def read_json(name: str, content: bytes) -> pd.DataFrame:
    """Read a record or a vector a line, one array of them, or one object of columns, as Chroma's `get` returns."""
    values = _json_values(name, content.decode("utf-8-sig"))
    if len(values) == 1 and isinstance(values[0], dict) and "ids" in values[0]:
        count = len(values[0]["ids"])
        columns = {key: each for key, each in values[0].items() if isinstance(each, list) and key != "included"}
        return pd.DataFrame(columns, range(count), dtype=object).rename(columns={"ids": "id"})
    if len(values) == 1 and isinstance(values[0], list) and not isinstance(values[0][0], int | float):
        values = values[0]
    return pd.DataFrame([each if isinstance(each, dict) else {"embedding": each} for each in values], dtype=object)


def _json_values(name: str, text: str) -> list[Any]:
    values, decoder, start, end = [], json.JSONDecoder(), re.compile(r"\S"), 0
    try:
        while found := start.search(text, end):
            value, end = decoder.raw_decode(text, found.start())
            values.append(value)
    except json.JSONDecodeError as error:
        raise LeaklabError(f"{name} is not whole JSON, from line {error.lineno:,}; export it again.") from None
    return values


def flattened(frame: pd.DataFrame) -> pd.DataFrame:
    """Give each field of a column of records its own column, with a name such as `metadata.customer`."""
    columns = [frame.iloc[:, place] for place in range(frame.shape[1])]
    if not any(map(holds_records, columns)):
        return frame
    parts = [flattened(_fields(column)) if holds_records(column) else column.to_frame() for column in columns]
    return pd.concat([part.reset_index(drop=True) for part in parts], axis=1).set_axis(frame.index)


def holds_records(column: pd.Series) -> bool:
    return column.dtype.kind == "O" and any(map(_record, column.dropna().iloc[:100]))


def _fields(column: pd.Series) -> pd.DataFrame:
    return pd.DataFrame([_record(cell) for cell in column], dtype=object).add_prefix(f"{column.name}.")


def _record(cell: Any) -> dict[Any, Any]:
    """Return the fields of a record, of its JSON text or of Arrow's map. Any other cell has none."""
    if isinstance(cell, str) and RECORD.match(cell):
        try:
            return dict(json.loads(cell))
        except ValueError:
            return {}
    is_map = isinstance(cell, list) and cell and all(isinstance(each, tuple) and len(each) == 2 for each in cell)
    return dict(cell) if is_map or isinstance(cell, dict) else {}


def read_delimited(content: bytes) -> pd.DataFrame:
    """Read CSV and its like. A first column without a name is the index, as pandas and R write it."""
    lines = [line for line in first_lines(content) if line.strip()]
    separator = find_separator([LISTED.sub("list", line) for line in lines])[0]
    first, *rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    named = _is_header(first, rows)
    indexed = named and (not first[0] or any(rows[0][len(first) :]))
    samples = list(zip(*(rows if named else [first, *rows]), strict=False))
    commas = separator != "," and any(re.fullmatch(r"-?\d+,\d+", cell) for sample in samples for cell in sample)
    frame = pd.read_csv(
        io.BytesIO(content),
        sep=separator,
        header=0 if named else None,
        index_col=0 if indexed else False,
        dtype={place: str for place, sample in enumerate(samples) if _is_code(sample)},
        keep_default_na=False,
        na_values=NULLS,
        decimal="," if commas else ".",
        skipinitialspace=True,
        low_memory=False,
    )
    trailing = frame.iloc[:, -1].isna().all() and not (named and first[-1])  # a separator at the end of each line
    return frame.iloc[:, :-1] if trailing else frame


def _is_code(cells: tuple[str, ...]) -> bool:
    """Tell whether whole numbers must stay text, as bit strings and ids with leading zeros must."""
    filled = [cell for cell in cells if cell not in NULLS]
    padded = all(map(WHOLE.fullmatch, filled)) and any(len(cell) > 1 and cell[0] == "0" for cell in filled)
    return padded or (all(map(BITS.fullmatch, filled)) and bool(filled))


def is_written_vector(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in (BRACKETED, SPARSE, HEXADECIMAL, BITS))


def _is_header(first: list[str], rows: list[list[str]]) -> bool:
    """Tell whether the first row has a word above vectors or numbers, or counts the columns."""
    below = [[cell.strip() for cell in cells if cell not in NULLS] for cells in zip(*rows, strict=False)]
    columns = [(title.strip(), cells) for title, cells in zip(first, below, strict=False) if cells]
    if titles := [title for title, cells in columns if all(map(is_written_vector, cells))]:
        return any(title not in NULLS and not is_written_vector(title) for title in titles)
    numbers = [cell for cell in first if NUMBER.fullmatch(cell.strip())]
    if not any(map(is_written_vector, first)) and any(_counts_from(start, numbers) for start in (0, 1)):
        return True
    words = (cells for title, cells in columns if title not in NULLS and not NUMBER.fullmatch(title))
    return any(NUMBER.fullmatch(cells[0]) for cells in words)


def _counts_from(start: int, numbers: list[str]) -> bool:
    return numbers == [str(start + count) for count in range(len(numbers))]
