"""This module defines how much of a user's data Leaklab takes, and the one way in which a file of theirs is opened."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...base.errors import LeaklabError
from ...base.outputs import sha256_of

MOST_MEGABYTES = 200  # of a table or of embeddings, packed and unpacked, unless those are read in pieces
MOST_SHEET_MEGABYTES = 100  # of a workbook, unpacked
MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 2_000_000, 500, 30_000_000
SPARE_ROWS = 1000  # A file may have this many more, for its title, header, totals and empty rows.
MOST_USED_COLUMNS = 100
MOST_CATEGORIES = 50  # the rarer ones become one
MOST_LETTERS = 32_767  # in a cell, as in Excel
MOST_ROLES = 10  # secret columns, and known ones
MOST_WIDTH = 4096  # of an embedding
MOST_NUMBERS = 50_000_000  # in the embeddings that an attack learns from
MOST_ZIP_MEGABYTES, MOST_ZIP_ENTRIES = 4000, 200_000  # unpacked
MOST_CLASSES = 100
FEWEST_IMAGES = 200


@dataclass(frozen=True)
class File:
    name: str  # without its folder
    content: bytes

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


def read_file(path: Path) -> File:
    try:
        check_size(path.name, path.stat().st_size)
        return File(path.name, path.read_bytes())
    except OSError as error:
        raise LeaklabError(f"{path} cannot be read: {error.strerror}.") from error


def file_sha256(path: Path) -> str:
    try:
        return sha256_of(path)
    except OSError as error:
        raise LeaklabError(f"{path} cannot be read: {error.strerror}.") from error


def check_size(name: str, size: int, most: int = MOST_MEGABYTES) -> None:
    if size > most * 10**6:
        raise LeaklabError(f"{name} holds more than the limit of {most:,} MB; give a part of it.")


def check_shape(name: str, rows: int, columns: int) -> None:
    for count, most, what in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if count > most:
            raise LeaklabError(f"{name} has more than the limit of {most:,} {what}; give a part of it.")
