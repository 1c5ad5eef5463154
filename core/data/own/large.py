"""This module reads a large .npy or Parquet file of embeddings in pieces, so that it is never whole in memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet

from ...base.errors import LeaklabError
from .dimensions import dimensions
from .embeddings import NPY, Embeddings, labelled, read_embeddings, zeroed
from .formats import PARQUET, reading_parquet
from .limits import MOST_MEGABYTES, MOST_ROWS, file_sha256, read_file
from .records import flattened, holds_records
from .survey import PIECE, survey
from .vectors import as_vectors, without_single_axes

LONGEST_LABEL = 100  # A column of longer text on average holds documents, which are not read.
Piece = tuple[range, Callable[[], np.ndarray | pd.DataFrame]]  # the numbers of some rows, and a function to read them


@dataclass(frozen=True)
class StoredVectors:
    """Like an array, these have a length and give the rows that they are indexed by."""

    name: str
    count: int
    width: int
    pieces: Callable[[], Iterator[Piece]]

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        order, found = np.argsort(rows), np.empty((len(rows), self.width), np.float32)
        ascending = rows[order]
        for span, read in self.pieces():
            if len(inside := order[slice(*ascending.searchsorted([span.start, span.stop]))]):
                found[inside] = zeroed(_vectors(self.name, span, read), self.width)[rows[inside] - span.start]
        return found

    def __iter__(self) -> Iterator[np.ndarray]:
        """Yield all rows, a piece at a time."""
        return (zeroed(_vectors(self.name, *piece), self.width) for piece in self.pieces())


def _vectors(name: str, span: range, read: Callable[[], np.ndarray | pd.DataFrame]) -> np.ndarray:
    return as_vectors(name, read(), span.start, nulls=True)


def open_embeddings(source: object, id_column: str | None = None) -> Embeddings:
    """Read embeddings from any container or path. Of a large file, only the labels stay in memory."""
    if not isinstance(source, Path):
        return read_embeddings(source, id_column)
    try:
        with source.open("rb") as file:
            start, large = file.read(len(NPY)), source.stat().st_size > MOST_MEGABYTES * 10**6
    except OSError as error:
        raise LeaklabError(f"{source} cannot be read: {error.strerror}.") from error
    if start.startswith(PARQUET) and _unpacked_size(source) > MOST_MEGABYTES * 10**6:
        return _parquet(source, id_column)
    if start == NPY and large:
        return _npy(source)
    if large:
        raise LeaklabError(
            f"{source.name} is over the limit of {MOST_MEGABYTES} MB; save it as .npy or Parquet, which have none."
        )
    return read_embeddings(read_file(source), id_column)


def _stored(path: Path, count: int, pieces: Callable[[], Iterator[Piece]]) -> Embeddings:
    if count > MOST_ROWS:
        raise LeaklabError(f"{path.name} has more than the limit of {MOST_ROWS:,} rows; give a part of it.")
    found = survey(path.name, (_vectors(path.name, *piece) for piece in pieces()))
    return Embeddings(path.name, StoredVectors(path.name, count, found.width, pieces), found, file_sha256(path))


def _npy(path: Path) -> Embeddings:
    def mapped() -> np.ndarray:
        try:
            return np.atleast_1d(without_single_axes(np.load(path, mmap_mode="r")))
        except (ValueError, EOFError, OverflowError) as error:
            raise LeaklabError(f"{path.name} is not a whole .npy file of numbers; save it again.") from error

    def read(span: range) -> np.ndarray:
        return mapped()[span.start : span.stop]  # A fresh map for each piece lets go of the pages before it.

    count = len(mapped())
    spans = [range(start, min(start + PIECE, count)) for start in range(0, count, PIECE)]
    return _stored(path, count, lambda: ((span, partial(read, span)) for span in spans))


def _unpacked_size(path: Path) -> int:
    """Return the bytes that a Parquet file takes in memory, where few distinct numbers need far more than in it."""
    with reading_parquet(path.name):
        about = pyarrow.parquet.read_metadata(path)
    groups = [about.row_group(group) for group in range(about.num_row_groups)]
    numbers = sum(group.column(place).num_values for group in groups for place in range(about.num_columns))
    return max(sum(group.total_byte_size for group in groups), 4 * numbers)


def _parquet(path: Path, id_column: str | None) -> Embeddings:
    opened = partial(pyarrow.parquet.ParquetFile, path, buffer_size=1 << 16, pre_buffer=False)

    def pieces() -> Iterator[Piece]:
        start = 0
        with reading_parquet(path.name):
            for batch in opened().iter_batches(PIECE, columns=numbers):
                yield range(start, start + len(batch)), partial(_numbers_of, batch)
                start += len(batch)

    with reading_parquet(path.name):
        sample = _sample(opened())
        used = dimensions(path.name, sample, id_column)
        numbers, others = [str(label) for label in sample.columns[used]], sample.loc[:, ~used]
        short = [str(label) for label, column in others.items() if not _is_bulky(column)]
        labels = _flat(opened().read(short, use_pandas_metadata=True)).to_pandas(integer_object_nulls=True)
    found = labelled(_stored(path, opened().metadata.num_rows, pieces), flattened(labels), id_column)
    return replace(found, left_out=[*found.left_out, *(label for label in others if str(label) not in short)])


def _sample(file: pyarrow.parquet.ParquetFile) -> pd.DataFrame:
    """Return the first piece that has a vector, if the file has a column of lists, since the first may all be null."""
    for batch in file.iter_batches(PIECE):
        table = _flat(pyarrow.Table.from_batches([batch]))
        lists = [column for column in table.columns if pyarrow.types.is_nested(column.type)]
        if not lists or any(column.null_count < len(column) for column in lists):
            break
    return table.to_pandas(integer_object_nulls=True)


def _flat(table: pyarrow.Table) -> pyarrow.Table:
    while any(pyarrow.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def _is_bulky(column: pd.Series) -> bool:
    """Tell whether a column holds documents or lists, which are no ids and may not fit in memory."""
    cells = column.dropna()
    letters = sum(len(cell) for cell in cells if isinstance(cell, str | bytes))
    bulky = letters > LONGEST_LABEL * len(cells) or any(isinstance(cell, np.ndarray) for cell in cells)
    return bulky and not holds_records(column)


def _numbers_of(batch: pyarrow.RecordBatch) -> np.ndarray | pd.DataFrame:
    """Return a batch's vectors. Lists that are all there, and of one length, need no copy."""
    table = _flat(pyarrow.Table.from_batches([batch]))
    if pyarrow.types.is_nested(table.schema.types[0]) and not table[0].null_count:
        lists = table[0].chunk(0)
        if len(lists.value_lengths().unique()) == 1 and pyarrow.types.is_primitive(lists.type.value_type):
            return lists.flatten().to_numpy(zero_copy_only=False).reshape(len(lists), len(lists[0]))
    return table.to_pandas(ignore_metadata=True)
