"""This module reads embeddings from the files and containers that encoders and vector stores give them in."""

import hashlib
import io
import tokenize
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ...base.errors import LeaklabError
from .dimensions import dimensions
from .formats import PARQUET, read_parquet, unzipped
from .ids import ids_to_write, is_named, keys_of, person_among
from .limits import File, check_size
from .records import JSON, flattened, read_delimited, read_json
from .remarks import quoted, rows_named
from .survey import PIECE, Survey, survey
from .vectors import as_vectors

NPY = b"\x93NUMPY"
UNREADABLE = (ValueError, TypeError, EOFError, MemoryError, OverflowError, SyntaxError, IndexError, RecursionError)


class Vectors(Protocol):
    """These are rows of float32 that lie in a file. Iterating yields them in pieces."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: np.ndarray) -> np.ndarray: ...

    def __iter__(self) -> Iterator[np.ndarray]: ...


@dataclass(frozen=True)
class Embeddings:
    name: str
    vectors: np.ndarray | Vectors  # (rows, width), float32, with zeros for a null vector
    survey: Survey
    sha256: str = ""  # of the file, if they came from one
    labels: pd.DataFrame | None = None  # Of a frame, this is its index with the columns that are no dimensions.
    ids: pd.DataFrame | None = None  # These columns are written back with the vectors.
    person: str = ""  # the name of the label that says whose each vector is
    left_out: list[Any] = field(default_factory=list)  # the names of the columns that are no dimensions

    @property
    def width(self) -> int:
        return self.survey.width

    @property
    def digest(self) -> str:
        """Name the numbers, however they were saved. A large file goes by its bytes."""
        in_memory = self.vectors if isinstance(self.vectors, np.ndarray) else None
        return (self.sha256 if in_memory is None else hashlib.sha256(in_memory.data).hexdigest())[:24]

    @property
    def notes(self) -> list[str]:
        """Say which columns and which vectors were left out."""
        names, missing = ", ".join(map(quoted, self.left_out[:10])), np.flatnonzero(self.survey.missing) + 1
        notes = [f"Left out of the embeddings, as no dimension: {names}."] if names else []
        if len(missing):
            share = f"{len(missing):,} of {len(self.vectors):,} vectors"
            notes.append(f"Left out as null or all zeros: {share}, in {rows_named(missing)} of the embeddings.")
        return notes

    def pieces(self) -> Iterable[np.ndarray]:
        return [self.vectors] if isinstance(self.vectors, np.ndarray) else self.vectors


def read_embeddings(source: Any, id_column: str | None = None) -> Embeddings:
    """Read a file, an array, a tensor or a frame. A frame has a column for each number, or one column of vectors."""
    if isinstance(source, Embeddings):
        return source
    name, sha256 = (source.name, source.sha256) if isinstance(source, File) else ("The array of embeddings", "")
    source = _read_file(source) if isinstance(source, File) else _as_frame(source)
    if not isinstance(source, pd.DataFrame):
        return _in_memory(name, source, sha256)
    frame = flattened(source)
    used = dimensions(name, frame, id_column)
    return labelled(_in_memory(name, frame.loc[:, used], sha256), frame.loc[:, ~used], id_column)


def labelled(embeddings: Embeddings, labels: pd.DataFrame, id_column: str | None) -> Embeddings:
    """Add the labels, and the ids among them."""
    keys = keys_of(labels)
    person = person_among(keys, id_column)
    named, others = str(person.label) if person else "", [each for each in labels if not is_named(each, id_column)]
    return replace(embeddings, labels=labels, ids=ids_to_write(keys, person), person=named, left_out=others)


def zeroed(vectors: np.ndarray, width: int) -> np.ndarray:
    """Put zeros in place of the null vectors."""
    null = np.isnan(vectors[:, :1]).all(axis=1)
    if null.all():
        return np.zeros((len(vectors), width), np.float32)
    return np.where(null[:, None], np.float32(0), vectors) if null.any() else vectors


def _in_memory(name: str, given: Any, sha256: str) -> Embeddings:
    vectors = as_vectors(name, given, nulls=True)
    found = survey(name, (vectors[start : start + PIECE] for start in range(0, len(vectors), PIECE)))
    return Embeddings(name, zeroed(vectors, found.width), found, sha256)


def _as_frame(source: Any) -> Any:
    """Turn a table or a list of records into a frame, and leave anything else as it is."""
    if hasattr(source, "to_pandas"):  # as Arrow, Polars and Hugging Face tables have
        source = source.to_pandas()
    if isinstance(source, list) and source and all(isinstance(each, dict) for each in source):
        return pd.DataFrame(source, dtype=object)
    return source.to_frame("embedding") if isinstance(source, pd.Series) else source


def _read_file(file: File) -> np.ndarray | pd.DataFrame:
    check_size(file.name, len(file.content))
    file = unzipped(file)
    if not file.content or file.content.isspace():
        raise LeaklabError(f"{file.name} is empty.")
    if file.content.startswith(PARQUET):
        return read_parquet(file, table=False)
    try:
        if file.content.startswith(NPY):
            return np.lib.format.read_array(io.BytesIO(file.content), allow_pickle=False)
        if JSON.match(file.content):
            return read_json(file.name, file.content)
        if b"\0" not in file.content:
            return read_delimited(file.content)
    except (*UNREADABLE, tokenize.TokenError):
        pass
    raise LeaklabError(
        f"{file.name} is not a whole .npy, Parquet, JSON Lines or UTF-8 CSV file of numbers; a pickle is never loaded, "
        "so save an array of floats with numpy.save."
    )
