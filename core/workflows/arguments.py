"""This module takes the arguments of the Python functions in the loose forms in which people give them."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..base.errors import LeaklabError
from ..contract.auditing import Question


def as_path(given: Any) -> Any:
    """Return a file's name as a path, and anything else as it is."""
    return Path(given) if isinstance(given, str | PathLike) else given


def about_text(question: Question, text: Hashable, encoder: object, identifiers: Any, phrases: Any) -> Question:
    if not isinstance(encoder, str | PathLike | None) and not callable(encoder):
        raise LeaklabError("The encoder must be minilm, e5-small, a hub name or a folder.")
    roles: dict[str, Any] = {"identifiers": listed(identifiers), "phrases": [str(each) for each in listed(phrases)]}
    return replace(question, text=text, encoder=str(encoder) if isinstance(encoder, PathLike) else encoder, **roles)


def spellings(missing: Any) -> list[str] | None:
    return None if missing is None else [str(each) for each in listed(missing)]


def listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
