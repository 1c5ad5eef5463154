"""This module writes vectors with their ids, a piece at a time, as .npy, Parquet or JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow.parquet

from .embeddings import Embeddings
from .survey import PIECE

VECTORS = "embedding"  # the name of their column
Part = tuple[slice, np.ndarray]  # the places of some rows in the file, and their vectors


def write_vectors(file: BinaryIO, suffix: str, given: Embeddings, pieces: Iterable[np.ndarray]) -> None:
    """Write `pieces`, which are the rows of `given` behind a defence, in its order. A null vector stays null.

    Only the ids go with them, since other metadata or text could give away what the defence hides.
    """
    WRITERS[suffix](file, given, _parts(pieces))


def _parts(pieces: Iterable[np.ndarray]) -> Iterator[Part]:
    start = 0
    for piece in pieces:
        for part in np.split(piece, range(PIECE, len(piece), PIECE)):
            yield slice(start, start := start + len(part)), np.ascontiguousarray(part, "<f4")


def _write_npy(file: BinaryIO, given: Embeddings, parts: Iterator[Part]) -> None:
    for rows, vectors in parts:
        if not rows.start:
            header = {"descr": "<f4", "fortran_order": False, "shape": (len(given.vectors), vectors.shape[1])}
            np.lib.format.write_array_header_1_0(file, header)
        file.write(np.where(given.survey.missing[rows, None], np.float32("nan"), vectors).data)


def _write_parquet(file: BinaryIO, given: Embeddings, parts: Iterator[Part]) -> None:
    ids = _ids(given)

    def table(rows: slice, vectors: np.ndarray) -> pyarrow.Table:
        missing = given.survey.missing[rows]
        offsets = np.concatenate([[0], np.cumsum(~missing)]).astype(np.int32) * vectors.shape[1]
        lists = pyarrow.ListArray.from_arrays(offsets, vectors[~missing].ravel(), mask=pyarrow.array(missing))
        return pyarrow.table({name: column[rows] for name, column in ids.items()} | {VECTORS: lists})

    tables = (table(*part) for part in parts)
    first = next(tables)
    with pyarrow.parquet.ParquetWriter(file, first.schema, use_dictionary=False) as writer:
        for each in chain([first], tables):
            writer.write_table(each)


def _write_lines(file: BinaryIO, given: Embeddings, parts: Iterator[Part]) -> None:
    ids = _ids(given)
    for rows, vectors in parts:
        columns = {name: column[rows].to_pylist() for name, column in ids.items()}
        for row, (vector, missing) in enumerate(zip(vectors, given.survey.missing[rows], strict=True)):
            numbers = None if missing else vector.astype(str).astype(float).tolist()  # with no more digits than it has
            record = {name: cells[row] for name, cells in columns.items()} | {VECTORS: numbers}
            file.write(f"{json.dumps(record, default=_as_text)}\n".encode())


def _as_text(cell: object) -> str:
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)


def _ids(given: Embeddings) -> dict[str, pyarrow.Array]:
    return {} if given.ids is None else {str(name): _as_arrow(column) for name, column in given.ids.items()}


def _as_arrow(column: pd.Series) -> pyarrow.Array:
    try:
        return pyarrow.array(column)
    except (pyarrow.ArrowException, OverflowError):  # Ids of several types, or past 64 bits, become text.
        return pyarrow.array(column.astype("string"))


WRITERS = {".npy": _write_npy, ".parquet": _write_parquet, ".jsonl": _write_lines}
