"""This module writes protected embeddings as one .npy file, a piece at a time."""

import hashlib
import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ...base.files import check_apart, check_output, replacing


def transform_path(output: Path) -> Path:
    return output.with_suffix(".transform.safetensors")


def check_release(output: Path, *inputs: object) -> None:
    check_output(output, ".npy")
    check_apart([output], inputs)


def write_release(path: Path, pieces: Iterable[np.ndarray]) -> str:
    """Return the file's SHA-256. NumPy's header has room for any number of rows, so it is filled in last."""
    with replacing(path) as file:
        rows = width = 0
        for piece in pieces:
            if not width:
                file.write(_header(0, width := piece.shape[1]))
            file.write(np.ascontiguousarray(piece, "<f4").data)
            rows += len(piece)
        file.seek(0)
        file.write(_header(rows, width))
    with path.open("rb") as written:
        return hashlib.file_digest(written, "sha256").hexdigest()


def _header(rows: int, width: int) -> bytes:
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": (rows, width)})
    return header.getvalue()
