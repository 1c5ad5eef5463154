"""This module reads embeddings from the files and containers that encoders return them in."""

import csv
import hashlib
import io
import re
import tokenize
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ...base.errors import LeaklabError
from .cells import Cells
from .formats import PARQUET, find_separator, first_lines, read_parquet, unzipped
from .kinds import LIKE_AN_ID, is_identifier
from .limits import MOST_WIDTH, File, check_size
from .remarks import quoted

NPY = b"\x93NUMPY"
BRACKETED = re.compile(r"\s*[\[{][-+\d.eE,\s]+[\]}]\s*")  # a vector, as a CSV file holds it


class Vectors(Protocol):
    """These are rows of float32 that lie in a file. Iterating yields them in pieces."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: np.ndarray) -> np.ndarray: ...

    def __iter__(self) -> Iterator[np.ndarray]: ...


@dataclass(frozen=True)
class Embeddings:
    name: str
    vectors: np.ndarray | Vectors  # (rows, width), float32
    labels: pd.DataFrame | None = None  # Of a frame, this is its index with the columns that are no dimensions.
    notes: list[str] = field(default_factory=list)
    sha256: str = ""  # of the file, if they came from one

    @property
    def digest(self) -> str:
        """Name the numbers, however they were saved. A large file goes by its bytes."""
        in_memory = self.vectors if isinstance(self.vectors, np.ndarray) else None
        return (self.sha256 if in_memory is None else hashlib.sha256(in_memory.data).hexdigest())[:24]

    def pieces(self) -> Iterable[np.ndarray]:
        return [self.vectors] if isinstance(self.vectors, np.ndarray) else self.vectors


def read_embeddings(source: Any, id_column: str | None = None) -> Embeddings:
    """Read a file, an array, a tensor or a frame. A frame has a column for each number, or one column of vectors."""
    if isinstance(source, Embeddings):
        return source
    name, sha256 = (source.name, source.sha256) if isinstance(source, File) else ("The array of embeddings", "")
    if isinstance(source, File):
        source = _read_file(source, id_column)
    elif hasattr(source, "to_pandas"):  # as Arrow, Polars and Hugging Face tables have
        source = source.to_pandas()
    if isinstance(source, pd.Series):
        source = source.to_frame("embedding")
    if not isinstance(source, pd.DataFrame):
        return Embeddings(name, as_vectors(name, source), sha256=sha256)
    used = dimensions(name, source, id_column)
    _check_words(name, source.loc[:, used])
    found = Embeddings(name, as_vectors(name, source.loc[:, used]), sha256=sha256)
    return labelled(found, source.loc[:, ~used], id_column)


def labelled(embeddings: Embeddings, labels: pd.DataFrame, id_column: str | None) -> Embeddings:
    names = ", ".join(quoted(label) for label in labels.columns[:10] if not same_name(label, id_column or ""))
    notes = [f"Left out of the embeddings, as no dimension: {names}."] if names else []
    return replace(embeddings, labels=labels, notes=notes)


def same_name(first: object, second: object) -> bool:
    return str(first).casefold().split() == str(second).casefold().split()


def _read_file(file: File, id_column: str | None) -> np.ndarray | pd.DataFrame:
    check_size(file.name, len(file.content))
    file = unzipped(file)
    if file.content.startswith(PARQUET):
        return read_parquet(file, table=False)
    try:
        if file.content.startswith(NPY):
            return np.lib.format.read_array(io.BytesIO(file.content), allow_pickle=False)
        if b"\0" not in file.content:
            return _read_text(file.content, id_column)
    except (ValueError, TypeError, EOFError, MemoryError, OverflowError, SyntaxError, tokenize.TokenError, IndexError):
        pass
    raise LeaklabError(
        f"{file.name} is not a whole .npy, Parquet or UTF-8 CSV file of numbers; a pickle is never loaded, so save an "
        "array of floats with numpy.save."
    )


def _read_text(content: bytes, id_column: str | None) -> pd.DataFrame:
    """A first column without a name is the index, as pandas and R write it."""
    lines = [line for line in first_lines(content) if line.strip()]
    separator = find_separator(lines)[0]
    first, second = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))[:2]
    named = _is_header(first, second)
    indexed = named and (not first[0] or any(second[len(first) :]))
    frame = pd.read_csv(
        io.BytesIO(content),
        sep=separator,
        header=0 if named else None,
        index_col=0 if indexed else False,
        dtype={title: str for title in first if id_column and same_name(title, id_column)},
        keep_default_na=False,
        na_values={title if named else place: ["", "nan", "NaN"] for place, title in enumerate(first) if title},
        decimal="," if separator != "," and any(re.fullmatch(r"-?\d+,\d+", cell) for cell in second) else ".",
        skipinitialspace=True,
        low_memory=False,
    )
    return frame.dropna(axis=1, how="all")  # as after a separator at the end of each line


def _is_header(first: list[str], second: list[str]) -> bool:
    """A header has a word above a number, or counts the columns."""

    def is_number(cell: str) -> bool:
        return bool(BRACKETED.fullmatch(cell) or re.fullmatch(r"[-+]?([\d.,]+([eE][-+]?\d+)?|nan|inf)", cell.strip()))

    numbers = [cell for cell in first if is_number(cell)]
    counting = any(numbers == [str(start + count) for count in range(len(numbers))] for start in (0, 1))
    pairs = zip(first, second, strict=False)
    return counting or any(is_number(below) and not is_number(above) for above, below in pairs)


def dimensions(name: str, frame: pd.DataFrame, id_column: str | None) -> np.ndarray:
    """Tell which columns make up the embedding. An id is none of them, whether it is text or a number."""
    columns = [frame.iloc[:, place] for place in range(frame.shape[1])]
    vectors = np.array([_holds_vectors(column) for column in columns], bool)
    if vectors.sum() > 1:
        raise LeaklabError(f"{name} has {vectors.sum()} columns of vectors; keep the one to be audited.")
    if vectors.any():
        return vectors
    whole = [column for column in columns if column.dtype.kind in "iu"]
    lone = whole[0] if len(whole) == 1 and sum(column.dtype.kind == "f" for column in columns) > 3 else None
    named = [id_column is not None and same_name(column.name, id_column) for column in columns]
    return ~np.array([is_id or _is_label(each, each is lone) for each, is_id in zip(columns, named, strict=True)], bool)


def _check_words(name: str, numbers: pd.DataFrame) -> None:
    for label, column in numbers.items():
        if isinstance(column.dtype, pd.StringDtype) and not _holds_vectors(column):
            words = (pd.to_numeric(column, errors="coerce").isna() & column.notna()).to_numpy(bool)
            if words.any():
                raise LeaklabError(f"{name} must hold numbers only, unlike row {words.argmax() + 1:,} of {label!r}.")


def _holds_vectors(column: pd.Series) -> bool:
    cell = None if column.dtype.kind in "biuf" else next(iter(column.dropna()), None)
    if isinstance(cell, str):
        return bool(BRACKETED.fullmatch(cell))
    return pd.api.types.is_list_like(cell) and not isinstance(next(iter(cell), None), str)  # type: ignore[arg-type]


def _is_label(column: pd.Series, lone_integers: bool) -> bool:
    """A column of numbers with a word among them is a damaged dimension, and no label."""
    if column.dtype.kind == "b" or (column.dtype.kind == "f" and (column.round() != column).any()):
        return False
    cells, like_an_id = Cells.typed(column), bool(LIKE_AN_ID.search(str(column.name)))
    if cells.type not in ("number", "text", "written"):
        return True
    values = pd.to_numeric(cells.distinct, errors="coerce").to_numpy(float, na_value=np.nan)[cells.codes]
    values, unique = values[np.isfinite(values)], len(cells.distinct) == len(column)
    if (values.round() != values).any():
        return False
    if cells.is_text:
        return like_an_id or unique or len(values) < len(column) / 2
    return (like_an_id and len(cells.distinct) > 10) or is_identifier("", values) or (lone_integers and unique)


def as_vectors(name: str, given: Any, rows: np.ndarray | None = None) -> np.ndarray:
    """Return (rows, width) in float32. An axis of one, before the rows or after them, is dropped.

    If these are only some of a file's rows, `rows` are their numbers.
    """
    try:
        with np.errstate(over="ignore"):
            array = _as_array(given)
            if array.dtype.kind in "cmMV":
                raise TypeError
            array = array.astype(np.float32, order="C", copy=False)
    except (TypeError, ValueError, OverflowError):  # whose message would quote a cell
        raise LeaklabError(f"{name} must hold numbers only, and equally many for each row.") from None
    shape = array.shape
    while array.ndim > 2 and 1 in array.shape[:2]:
        array = array.squeeze(array.shape.index(1))
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2 or not array.shape[1]:
        raise LeaklabError(f"{name} has the shape {shape}; give one row of numbers for each row of the table.")
    if array.shape[1] > MOST_WIDTH:
        raise LeaklabError(f"{name} is wider than the limit of {MOST_WIDTH:,} numbers a row.")
    if not (finite := np.isfinite(array).all(axis=1)).all():
        row = finite.argmin() if rows is None else rows[finite.argmin()]
        raise LeaklabError(f"{name} holds NaN or infinity, first in row {row + 1:,}; embed that row again.")
    return array


def _as_array(given: Any) -> np.ndarray:
    if hasattr(given, "detach"):  # NumPy lacks some of torch's floats.
        return np.asarray(given.detach().cpu().to_dense().float())
    if hasattr(given, "toarray"):  # a sparse matrix
        return np.asarray(given.toarray())
    if isinstance(given, pd.DataFrame):
        given = given.iloc[:, 0] if given.shape[1] == 1 else given.to_numpy(np.float32, na_value=np.nan)
    if isinstance(given, str) and BRACKETED.fullmatch(given):
        return np.array(given.strip()[1:-1].replace(",", " ").split(), float)
    if isinstance(given, pd.Series) or getattr(given, "dtype", None) == np.dtype(object):
        given = given.tolist()
    if isinstance(given, list | tuple) and given and not isinstance(given[0], int | float):
        return np.stack([_as_array(each) for each in given])
    return np.asarray(given)
