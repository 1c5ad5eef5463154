"""Errors whose message is meant for the user."""

import difflib
from collections.abc import Iterable

OUT_OF_MEMORY = "The GPU ran out of memory; choose a smaller preset, or set device=cpu."


class LeaklabError(Exception):
    """Something the user can fix. The message is one sentence that names the cause."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> LeaklabError:
    """The error for a name that is not among the choices, with the nearest one if any is close."""
    names = list(choices)
    nearest = difflib.get_close_matches(name, names, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}."
    return LeaklabError(f"There is no {kind} {name!r}; {hint}")
