"""This module says what was chosen, sampled, changed or left out on the way from a user's file to the result."""

from collections.abc import Iterable

from ..results import Origin
from .words import counted, listed, literal


def reading_notes(origin: Origin | None, unit: str) -> list[str]:
    """Return sentences in Markdown. `unit` is what the data consists of, such as rows."""
    if origin is None:
        return []
    notes = []
    if origin.chosen:
        notes.append(f"No secret column was named, so Leaklab chose {_names(origin.arguments['sensitive'])}.")
    if origin.used < origin.usable:
        drawn = f"{origin.used - origin.added:,} {unit}"
        notes.append(f"The study needs {drawn}, which were sampled at random from {origin.usable:,}.")
    if origin.added:
        notes.append(
            f"It added {origin.added:,} that hold rare values, so those weigh more in every share than in the file."
        )
    if origin.unembedded:
        notes.append(
            f"Left out for having no vector: {counted(origin.rows - origin.usable, 'row')} ({origin.unembedded})."
        )
    elif lacking := origin.rows - origin.usable:
        rows = f" ({origin.lacking})" if origin.lacking else ""
        notes.append(f"Left out for lacking the target or a secret number: {counted(lacking, 'row')}{rows}.")
    if origin.ignored:
        notes.append(f"Ignored: {_names(origin.ignored)}.")
    return [*notes, *origin.matching, *origin.notes]


def _names(columns: Iterable[str]) -> str:
    return listed([literal(name) for name in columns])
