"""This module writes files so that a reader sees them whole or not at all, and a failure gives a sentence."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from glob import escape
from itertools import product
from pathlib import Path
from typing import BinaryIO

from .errors import LeaklabError


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LeaklabError(
            f"{path} cannot be written ({error.strerror}); make room there or choose another folder, and try again."
        ) from error


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """Yield a file that takes the path's place once it has been written whole."""
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.touch(0o600 if private else 0o666)
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes, private: bool = False) -> None:
    with replacing(path, private) as file:
        file.write(content)


def check_output(path: Path, *suffixes: str) -> None:
    """Refuse a file with another suffix, so that a slip never overwrites the data."""
    if path.suffix.lower() not in suffixes:
        raise LeaklabError(f"The file to write must end in {' or '.join(suffixes)}, and {path} does not.")
    if path.is_dir():
        raise LeaklabError(f"{path} is a folder; give the name of the file to write.")


def check_apart(outputs: Iterable[Path], inputs: Iterable[object]) -> None:
    """Refuse to write over an input, by whatever name or link it is reached."""
    for output, source in product(outputs, (each for each in inputs if isinstance(each, Path))):
        if output.exists() and source.exists() and output.samefile(source):
            raise LeaklabError(f"{output} is one of the inputs, which are never overwritten; choose another name.")


def remove_partial(path: Path) -> None:
    """Remove what a killed writer of that file left beside it."""
    with writing(path):
        for partial in path.parent.glob(f".{escape(path.name)}.*.tmp"):
            partial.unlink(missing_ok=True)
