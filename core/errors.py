"""Errors whose message is meant for the user."""

import difflib
import re
from collections.abc import Iterable

OUT_OF_MEMORY = "The GPU ran out of memory; choose a smaller preset, or set device=cpu."


class LeaklabError(Exception):
    """Something the user can fix. The message is one sentence that names the cause."""

    @property
    def clause(self) -> str:
        """The message, to end another sentence with."""
        return re.sub(r"^(The|There|It)\b", lambda word: word[0].lower(), str(self))


def unknown(kind: str, name: str, choices: Iterable[str], always_nearest: bool = False) -> LeaklabError:
    """The error for a name that is not among the choices, with the nearest one if any is close."""
    names = list(choices)
    nearest = difflib.get_close_matches(name, names, n=1, cutoff=0 if always_nearest else 0.6)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}."
    return LeaklabError(f"There is no {kind} {name!r}; {hint}")
