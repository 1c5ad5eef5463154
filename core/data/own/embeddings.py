"""This module holds embeddings that a user's encoder made, or the encoder itself as a function."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ...errors import LeaklabError
from ..tables import Column
from .formats import read_parquet
from .limits import MOST_WIDTH, File, check_size
from .roles import BLANK, RARE

Encoder = Callable[[pd.DataFrame], Any]


def read_embeddings(source: File | np.ndarray | pd.DataFrame, rows: int) -> np.ndarray:
    """Return embeddings (rows, width). A frame has a column for each number, or one column of lists."""
    name = source.name if isinstance(source, File) else "The array of embeddings"
    if isinstance(source, File):
        check_size(name, len(source.content))
        source = read_parquet(source, table=False) if source.content.startswith(b"PAR1") else _npy(source)
    if isinstance(source, pd.DataFrame) and len(source):
        lists = [label for label in source if isinstance(source[label].iloc[0], list | np.ndarray)]
        source = source[lists[0]].tolist() if len(lists) == 1 else source
    return _checked(name, source, rows)


def _npy(file: File) -> np.ndarray:
    try:
        return np.lib.format.read_array(io.BytesIO(file.content), allow_pickle=False)
    except (ValueError, EOFError, MemoryError) as error:
        raise LeaklabError(
            f"{file.name} is not a whole .npy or Parquet file of numbers; a pickle is never loaded, so save an array "
            "of floats with numpy.save."
        ) from error


def _checked(name: str, given: Any, rows: int) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):
            array = np.asarray(given.detach().cpu() if hasattr(given, "detach") else given, dtype=np.float32)
    except (TypeError, ValueError):  # whose message would quote a cell
        raise LeaklabError(f"{name} must hold numbers only, and equally many for each row.") from None
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2 or not array.shape[1]:
        raise LeaklabError(f"{name} has the shape {array.shape}; give one row of numbers for each row of the table.")
    if len(array) != rows:
        raise LeaklabError(f"{name} has {len(array):,} rows, but the table has {rows:,}; give one embedding a row.")
    if array.shape[1] > MOST_WIDTH:
        raise LeaklabError(f"{name} is wider than the limit of {MOST_WIDTH:,} numbers a row.")
    if not (finite := np.isfinite(array).all(axis=1)).all():
        raise LeaklabError(f"{name} holds NaN or infinity, first in row {finite.argmin() + 1:,}; embed that row again.")
    return array


def as_query(
    encoder: Encoder, columns: tuple[Column, ...], given: pd.DataFrame | None
) -> Callable[[np.ndarray], np.ndarray]:
    """Return the encoder as the attacks call it.

    It gets the user's own labels, values and types, as far as `given` shows.
    """
    labels = {" ".join(str(label).split()): label for label in (given.columns if given is not None else ())}

    def query(rows: np.ndarray) -> np.ndarray:
        frame = pd.DataFrame()
        for column, cells in zip(columns, rows.T, strict=True):
            label = labels.get(column.name, column.name)
            frame[label] = _restored(column, cells, given[label] if given is not None and label in given else None)
        try:
            return _checked("The encoder's answer", encoder(frame), len(rows))
        except KeyError as error:
            error.add_note("An encoder gets neither the target nor ignored columns; pass its embeddings as an array.")
            raise

    return query


def _restored(column: Column, cells: np.ndarray, original: pd.Series | None) -> pd.Series:
    masked = np.isnan(cells)
    if column.dated:
        return pd.Series(pd.to_datetime(cells, unit="D")).dt.round("s")
    if not column.categories:
        return pd.Series(cells.astype(np.int64) if column.whole and not masked.any() else cells)
    spelled = {} if original is None else {_spelling(value): value for value in original.dropna().unique()}
    values = [None if name in (BLANK, RARE) else spelled.get(name, name) for name in column.categories]
    restored = pd.Series([None if np.isnan(cell) else values[int(cell)] for cell in cells])
    typed = original is not None and isinstance(original.dtype, pd.CategoricalDtype)
    return restored.astype(original.dtype) if typed and original is not None else restored


def _spelling(value: Any) -> str:
    """Return the name that a cell has as a category."""
    return f"{value:.15g}" if pd.api.types.is_float(value) else str(value).strip()
