"""This module turns whatever holds vectors into rows of float32: arrays, tensors, lists, text and packed bits."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ...base.errors import LeaklabError
from .limits import MOST_WIDTH

BRACKETED = re.compile(r"\s*[\[{](?:[-+\d.eE,\s]|(?i:nan|null|inf))*+[\]}]\s*")  # a list, as a CSV file holds it
SPARSE = re.compile(r"\{((?:\d+:[-+\d.eE]+,?)*)\}/(\d{1,5})")  # pgvector's sparsevec, whose places count from 1
BITS = re.compile(r"[01]{8,}")
HEXADECIMAL = re.compile(r"\\{1,2}x((?:[\da-f]{2})+)")  # PostgreSQL's bytea
NULLS = ("", "\\N", "NULL", "null", "None", "nan", "NaN")
EXACT = 2**24  # Past this, float32 no longer holds every whole number.


def as_vectors(name: str, given: Any, first_row: int = 0, nulls: bool = False) -> np.ndarray:
    """Return (rows, width) in float32. An axis of one, before the rows or after them, is dropped.

    With `nulls`, a vector that is missing becomes a row of NaN, and the width is 0 if all are missing.
    """
    try:
        with np.errstate(over="ignore", invalid="ignore"):
            array = _as_floats(_as_rows(name, _as_array(given)))
    except (TypeError, ValueError, OverflowError, IndexError):  # whose message would quote a cell
        raise LeaklabError(f"{name} must hold numbers only, and equally many for each row.") from None
    if not array.shape[1] and not nulls:
        raise _misshapen(name, array.shape)
    if array.shape[1] > MOST_WIDTH:
        raise LeaklabError(f"{name} is wider than the limit of {MOST_WIDTH:,} numbers a row.")
    odd = np.flatnonzero(~np.isfinite(array).all(axis=1))
    if len(odd := odd[~np.isnan(array[odd]).all(axis=1)] if nulls else odd):
        row = first_row + odd[0] + 1
        raise LeaklabError(f"{name} holds NaN or infinity, first in row {row:,}; embed that row again.")
    return array


def without_single_axes(array: np.ndarray) -> np.ndarray:
    while array.ndim > 2 and 1 in array.shape[:2]:
        array = array.squeeze(array.shape.index(1))
    return array


def _as_rows(name: str, array: np.ndarray) -> np.ndarray:
    rows = array[:, None] if array.ndim == 1 else without_single_axes(array)
    if rows.ndim != 2:
        raise _misshapen(name, array.shape)
    return rows


def _misshapen(name: str, shape: tuple[int, ...]) -> LeaklabError:
    return LeaklabError(f"{name} has the shape {shape}; give one row of numbers for each row of the table.")


def _as_floats(array: np.ndarray) -> np.ndarray:
    """Convert to float32. Words of packed bits become one number a byte, since float32 would drop their low bits."""
    if array.dtype.kind in "cmMV":
        raise TypeError
    wide = array.dtype.kind == "i" and array.size and max(int(array.max()), -int(array.min())) > EXACT
    if wide or (array.dtype.kind == "u" and array.itemsize > 1):
        array = np.ascontiguousarray(array, array.dtype.newbyteorder("<")).view(np.uint8)
    return array.astype(np.float32, order="C", copy=False)


def _as_array(given: Any) -> np.ndarray:
    if hasattr(given, "detach"):  # NumPy lacks some of torch's floats.
        tensor = given.detach().cpu().to_dense()
        return np.asarray(tensor.float() if tensor.is_floating_point() else tensor)
    if hasattr(given, "toarray"):  # a sparse matrix
        return np.asarray(given.toarray())
    if isinstance(given, pd.DataFrame | pd.Series):
        return _of_frame(pd.DataFrame(given))
    if isinstance(given, str):
        return _of_text(given)
    if isinstance(given, np.ndarray) and given.dtype.kind in "SV" and not given.dtype.names:
        return _of_bytes([each.tobytes() for each in given.reshape(-1, 1)])
    if isinstance(given, np.ndarray) and given.dtype.kind in "OU":
        given = given.tolist()
    if isinstance(given, list | tuple) and not all(isinstance(each, int | float) for each in given):
        return _of_cells(given)
    return np.asarray(given)


def _of_frame(frame: pd.DataFrame) -> np.ndarray:
    kinds = {dtype.kind if isinstance(dtype, np.dtype) else "O" for dtype in frame.dtypes}
    if kinds <= set("iucmM"):
        return frame.to_numpy()
    if frame.shape[1] == 1 and kinds == {"O"}:
        return _of_cells(frame.iloc[:, 0].tolist())
    return frame.to_numpy(np.float32, na_value=np.nan)


def _of_text(text: str) -> np.ndarray:
    if BRACKETED.fullmatch(text):
        return np.array(text.strip()[1:-1].lower().replace("null", "nan").replace(",", " ").split(), float)
    if BITS.fullmatch(text):
        return np.frombuffer(text.encode(), np.uint8) - ord("0")
    if sparse := SPARSE.fullmatch(text):
        entries = np.array(re.findall("[^:,]+", sparse[1]), float).reshape(-1, 2)
        return np.bincount(entries[:, 0].astype(int) - 1, entries[:, 1], int(sparse[2]))
    return np.array(float(text))


def _of_cells(cells: list[Any] | tuple[Any, ...]) -> np.ndarray:
    """Stack a vector for each cell, with NaN for a cell that holds none."""
    present = np.array([not is_null(cell) for cell in cells], bool)
    filled = [_unescaped(cell) for cell, is_there in zip(cells, present, strict=True) if is_there]
    if not filled:
        return np.zeros((len(cells), 0), np.float32)
    found = _of_bytes(filled) if isinstance(filled[0], bytes) else _stacked(filled)
    if present.all():
        return found
    found = _as_floats(found.reshape(len(found), -1) if found.ndim < 3 or found.shape[1] == 1 else found)
    rows = np.full((len(cells), *found.shape[1:]), np.nan, np.float32)
    rows[present] = found
    return rows


def _stacked(cells: list[Any]) -> np.ndarray:
    if all(isinstance(cell, list) and all(type(each) is int for each in cell) for cell in cells):
        return np.array(cells, np.uint64 if max(map(max, cells)) >= 2**63 else np.int64)
    return np.stack([_as_array(cell) for cell in cells])


def is_null(cell: Any) -> bool:
    if isinstance(cell, str):
        return cell.strip() in (*NULLS, "[]", "{}")
    if isinstance(cell, list | tuple):
        return all(each is None for each in cell)
    if isinstance(cell, bytes) or (isinstance(cell, np.ndarray) and cell.ndim):
        return not len(cell)
    return cell is None or cell is pd.NA or (isinstance(cell, float) and np.isnan(cell))


def _unescaped(cell: Any) -> Any:
    return bytes.fromhex(found[1]) if isinstance(cell, str) and (found := HEXADECIMAL.fullmatch(cell)) else cell


def _of_bytes(cells: list[bytes]) -> np.ndarray:
    """Read blobs as floats if every one is of an ordinary size, which packed bits never are, and else as bytes."""
    packed = np.stack([np.frombuffer(cell, np.uint8) for cell in cells])
    for kind in map(np.dtype, ("<f4", "<f8")):
        if packed.shape[1] % kind.itemsize == 0:
            sizes = np.abs(packed.view(kind))
            if sizes.any() and ((sizes == 0) | ((sizes > 1e-20) & (sizes < 1e6))).all():
                return packed.view(kind)
    return packed
