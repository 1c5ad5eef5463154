"""This module writes files so that a reader sees them whole or not at all, and a failure gives a sentence."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from glob import escape
from pathlib import Path

from .errors import LeaklabError


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LeaklabError(
            f"{path} cannot be written ({error.strerror}); make room there or choose another folder, and try again."
        ) from error


def write_atomically(path: Path, content: bytes, private: bool = False) -> None:
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.touch(0o600 if private else 0o666)
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def remove_partial(path: Path) -> None:
    """Remove what a killed writer of that file left beside it."""
    with writing(path):
        for partial in path.parent.glob(f".{escape(path.name)}.*.tmp"):
            partial.unlink(missing_ok=True)
