"""This module holds what the readers say: the pieces of a note, and a refusal that one setting would settle.

A note may end up in a report, so it holds names, counts and row numbers, and never a cell.
"""

from collections.abc import Iterable, Sequence

from ...base.errors import LeaklabError

NAMED_ROWS = 3


class Unclear(LeaklabError):
    """The file leaves something open. The message names the option that settles it, and a page offers the choices."""

    def __init__(self, cause: str, remedy: str = "", setting: str = "", choices: Sequence[str] = ()) -> None:
        super().__init__(f"{cause}; {remedy}." if remedy else f"{cause}.")
        self.cause, self.setting, self.choices = f"{cause}.", setting, tuple(choices)


def quoted(text: object) -> str:
    """Put a user's text into a code span, where nothing is markup."""
    return "`" + (" ".join(str(text).replace("`", "'").split()) or "''") + "`"


def as_text(note: str) -> str:
    """Write a note for a place that shows no Markdown."""
    return note.replace("`", "'")


def clauses(sentences: Iterable[str]) -> str:
    """Join sentences so that they can stand inside another."""
    return "; ".join(each[0].lower() + each[1:].removesuffix(".") for each in sentences)


def rows_named(lines: Iterable[int]) -> str:
    """Name the first few rows, as in "rows 2, 7, 9 and 40 more"."""
    numbers = list(lines)
    named = [str(number) for number in numbers[:NAMED_ROWS]]
    if len(numbers) > NAMED_ROWS:
        named.append(f"{len(numbers) - NAMED_ROWS:,} more")
    return f"row {named[0]}" if len(named) == 1 else f"rows {', '.join(named[:-1])} and {named[-1]}"
