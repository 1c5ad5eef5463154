"""This module takes the arguments of the Python functions in the loose forms in which people give them."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any


def as_path(given: Any) -> Any:
    """Return a file's name as a path, and anything else as it is."""
    return Path(given) if isinstance(given, str | PathLike) else given


def spellings(missing: Any) -> list[str] | None:
    return None if missing is None else [str(each) for each in listed(missing)]


def listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
