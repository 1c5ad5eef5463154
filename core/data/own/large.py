"""This module reads a large .npy or Parquet file of embeddings in pieces, so that it is never whole in memory."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet

from ...base.errors import LeaklabError
from .embeddings import NPY, Embeddings, as_vectors, dimensions, labelled, read_embeddings
from .formats import PARQUET
from .limits import MOST_MEGABYTES, MOST_ROWS, read_file

PIECE = 2048  # rows
# A piece is the numbers of its rows, and a function that reads some of them, given by their places within it.
Piece = tuple[range, Callable[[np.ndarray], np.ndarray | pd.DataFrame]]


@dataclass(frozen=True)
class StoredVectors:
    """Like an array, these have a length and give the rows that they are indexed by."""

    name: str
    count: int
    pieces: Callable[[], Iterator[Piece]]

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        wanted, places = np.unique(rows, return_inverse=True)
        inside = (
            (wanted[slice(*wanted.searchsorted([span.start, span.stop]))], span, read) for span, read in self.pieces()
        )
        found = [as_vectors(self.name, read(some - span.start), some) for some, span, read in inside if len(some)]
        return np.concatenate(found)[places]

    def __iter__(self) -> Iterator[np.ndarray]:
        """Yield all rows, a piece at a time."""
        return (as_vectors(self.name, read(np.arange(len(span))), np.array(span)) for span, read in self.pieces())


def open_embeddings(source: object, id_column: str | None = None) -> Embeddings:
    """Read embeddings from any container or path. Of a large file, only the labels are read now."""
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


def _stored(path: Path, count: int, pieces: Callable[[], Iterator[Piece]]) -> tuple[StoredVectors, str]:
    if count > MOST_ROWS:
        raise LeaklabError(f"{path.name} has more than the limit of {MOST_ROWS:,} rows; give a part of it.")
    with path.open("rb") as file:
        return StoredVectors(path.name, count, pieces), hashlib.file_digest(file, "sha256").hexdigest()


def _npy(path: Path) -> Embeddings:
    def mapped() -> np.ndarray:
        try:
            array: np.ndarray = np.load(path, mmap_mode="r")
        except (ValueError, EOFError, OverflowError) as error:
            raise LeaklabError(f"{path.name} is not a whole .npy file of numbers; save it again.") from error
        while array.ndim > 2 and 1 in array.shape[:2]:
            array = array.squeeze(array.shape.index(1))
        return np.atleast_1d(array)

    def pieces() -> Iterator[Piece]:
        for start in range(0, count, PIECE):  # A fresh map for each piece lets go of the pages before it.
            piece = mapped()[start : start + PIECE]
            yield range(start, start + len(piece)), piece.__getitem__

    count = len(mapped())
    vectors, digest = _stored(path, count, pieces)
    return Embeddings(path.name, vectors, sha256=digest)


def _unpacked_size(path: Path) -> int:
    try:
        about = pyarrow.parquet.read_metadata(path)
    except (pyarrow.ArrowException, OSError) as error:
        raise _damaged(path) from error
    return sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))


def _damaged(path: Path) -> LeaklabError:
    return LeaklabError(f"{path.name} is not a whole Parquet file; save it again.")


def _parquet(path: Path, id_column: str | None) -> Embeddings:
    opened = partial(pyarrow.parquet.ParquetFile, path, buffer_size=1 << 16, pre_buffer=False)

    def pieces() -> Iterator[Piece]:
        start = 0
        try:
            for batch in opened().iter_batches(PIECE, columns=numbers):
                yield range(start, start + len(batch)), partial(_rows_of, batch)
                start += len(batch)
        except (pyarrow.ArrowException, OSError) as error:
            raise _damaged(path) from error

    try:
        first = next(opened().iter_batches(PIECE)).to_pandas()
        used = dimensions(path.name, first, id_column)
        numbers, others = ([str(label) for label in first.columns[side]] for side in (used, ~used))
        labels = opened().read(others, use_pandas_metadata=True).to_pandas(integer_object_nulls=True)
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise _damaged(path) from error
    vectors, digest = _stored(path, opened().metadata.num_rows, pieces)
    return labelled(Embeddings(path.name, vectors, sha256=digest), labels, id_column)


def _rows_of(batch: pyarrow.RecordBatch, places: np.ndarray) -> pd.DataFrame:
    return batch.take(places).to_pandas(ignore_metadata=True)
