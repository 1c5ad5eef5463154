"""This module settles a column's kind: as the user says, or else as its type says, or else as its cells look."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ...base.errors import LeaklabError
from .cells import EXACT
from .fields import Draft, Field
from .limits import MOST_LETTERS
from .remarks import clauses
from .spellings import LONGEST
from .workbook import IN_SECONDS

KINDS = ("numeric", "categorical", "date", "ignored")
LIKE_AN_ID = re.compile(r"(?i:(^|[\W_])(id|uuid|key|ssn|phone|no|nr|number)\W*$)|[a-z](Id|ID)$")
CONSTANT, EMPTY = "It has one value only.", "It is empty."
IDENTIFIER, FREE_TEXT = "It looks like an identifier.", "It looks like an identifier or free text."
LONG_TEXT = "It has a very long cell"
UNREADABLE = {"binary": "It holds binary data, such as files or pictures.", "nested": "It holds lists or records."}
BY_TYPE = {"duration": IN_SECONDS, "bytes": "It is stored as binary data, and is read as UTF-8 text."}
ZEROS = r"0[0-9]+"


def settle(draft: Draft, convention: str | None, wanted: bool) -> Field:
    """`wanted` is for a column that the user has named, or that their encoder may need."""
    if why := UNREADABLE.get(draft.cells.type):
        if draft.kind not in (None, "ignored"):
            raise LeaklabError(f"The column {draft.raw.name!r} cannot be {draft.kind}, since {clauses([why])}.")
        return ignored(Field(draft.raw, "ignored", draft.cells.distinct.to_numpy()[draft.cells.codes]), why, note=True)
    if draft.kind:
        column = _of_kind(draft.measured(convention) if draft.parsed else draft.worded(), draft.kind)
    elif not draft.parsed:
        column = _inferred(draft.worded())
    elif draft.cells.is_text and (draft.cells.type != "written" or _has_vast_numbers(draft)):
        column = _as_text(draft, convention, wanted)
    else:
        column = _inferred(draft.measured(convention))
    return column.noted(BY_TYPE.get(draft.cells.type, ""), _on_zeros(draft, column))


def _has_vast_numbers(draft: Draft) -> bool:
    return any(abs(int(text)) > EXACT for text in draft.cells.texts[draft.matching(r"-?[0-9]{16,40}")])


def _as_text(draft: Draft, convention: str | None, wanted: bool) -> Field:
    """Text stays text though it reads as numbers or dates, unless a wanted column would thus be lost."""
    worded, measured = draft.worded(), _inferred(draft.measured(convention))
    column, what = _inferred(worded), "dates" if measured.kind == "date" else "numbers"
    if measured.kind not in ("numeric", "date"):
        return column
    if not wanted or column.kind != "ignored":
        return column.noted(f"It is kept as written; to read it as {what}, set its kind to {measured.kind}.")
    if measured.kind == "numeric" and draft.matching(ZEROS).any():
        return worded
    return measured.noted(f"It has too many values for categories, so it is read as {what}.")


def _on_zeros(draft: Draft, column: Field) -> str:
    as_numbers = (
        column.kind == "numeric" or column.counted or (column.why_ignored == CONSTANT and not column.categories)
    )
    if draft.kind is None and as_numbers and draft.cells.is_text and draft.matching(ZEROS).any():
        return "It is read as numbers, which lose their leading zeros; if they are codes, set its kind to categorical."
    return ""


def _inferred(column: Field) -> Field:
    present = column.values[~np.isnan(column.values)]
    distinct = np.unique(present)
    if len(distinct) < 2:
        return ignored(column, CONSTANT if len(distinct) else EMPTY)
    if column.kind == "categorical":
        return _as_words(column, len(present))
    if column.raw.cells.type == "duration" or column.kind == "date":
        return column
    if is_identifier(column.name, present):
        return ignored(column, IDENTIFIER)
    return _of_kind(column, "categorical") if len(distinct) == 2 else column


def _as_words(column: Field, cells: int) -> Field:
    lengths, count = column.raw.cells.texts.str.len().to_numpy(int)[column.raw.cells.codes], len(column.categories)
    if lengths.max() > MOST_LETTERS:
        return ignored(column, f"{LONG_TEXT}, of {lengths.max():,} characters.", note=True)
    wordy = count > 50 and np.mean([len(text) for text in column.categories[:1000]]) > LONGEST
    if _is_named_so(column.name, count, cells) or wordy or count > max(20, cells / 2) or count == cells >= 10:
        return ignored(column, FREE_TEXT)
    return column


def is_identifier(name: str, numbers: np.ndarray) -> bool:
    if not len(numbers) or (numbers != numbers.round()).any():
        return False
    distinct = np.unique(numbers)
    unique = len(distinct) == len(numbers) >= 10
    counts_rows = distinct[-1] / 2 - distinct[0] / 2 < 0.55 * len(distinct)
    one_length = len(str(int(distinct[0]))) == len(str(int(distinct[-1]))) >= 8
    like_one = counts_rows or one_length or bool(LIKE_AN_ID.search(name))
    return _is_named_so(name, len(distinct), len(numbers)) or (unique and like_one)


def _is_named_so(name: str, distinct: int, cells: int) -> bool:
    return bool(LIKE_AN_ID.search(name)) and distinct > max(50, cells / 20)


def ignored(column: Field, why: str, note: bool = False) -> Field:
    """With `note` the reason is unusual, and a report gives it."""
    return replace(column, kind="ignored", why_ignored=why, doubt=None).noted(why if note else "")


def _of_kind(column: Field, kind: str) -> Field:
    if kind == column.kind:
        return column
    if kind == "ignored":
        return ignored(column, "You chose to leave it out.")
    if kind != "categorical":
        raise LeaklabError(f"The column {column.name!r} cannot be {kind}, since none of its cells reads as that.")
    codes, distinct = pd.factorize(column.values, sort=True)
    names = tuple(_date(each) if column.kind == "date" else _number(each) for each in distinct)
    values = np.where(codes < 0, np.nan, codes)
    return replace(column, kind=kind, values=values, categories=names, counted=column.kind == "numeric")


def _date(days: float) -> str:
    return str(np.datetime64(round(days * 86_400), "s")).removesuffix("T00:00:00")


def _number(value: float) -> str:
    return f"{value:.0f}" if 1e15 <= abs(value) <= EXACT else f"{value:.15g}"
