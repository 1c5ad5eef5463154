"""This module reads a column's cells as numbers, dates or categories, and notes whatever that changes."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .cells import Cells
from .layout import RawColumn
from .remarks import Unclear, as_text, quoted, rows_named
from .spellings import LONGEST, MISSING, NOT_A_NUMBER, Readings, in_ascii_digits, read_dates, read_numbers

MOSTLY = 0.9  # of a column's cells must be numbers, or dates, for it to be a column of those
MEASURES = {"numeric": read_numbers, "date": read_dates}
COUNTS_AS_MISSING = "counts as missing"
UNREAD = "counts as blank"
MERGED = "A value that differs from a commoner one only in case, spacing or punctuation counts as that one"
NAMED_SPELLINGS = 5
APOSTROPHES = str.maketrans("\u2018\u2019\u02bc\u00b4\u201c\u201d", "''''\"\"")
DOUBTS = {
    "numeric": ("may have a decimal mark or a thousands mark, as in 1.234 or 1,234", "decimal", (".", ",")),
    "date": ("may have the day or the month first, as in 01/02/2024", "dates", ("dmy", "mdy")),
}


@dataclass(frozen=True, eq=False)
class Field:
    raw: RawColumn
    kind: str
    values: np.ndarray  # (rows,) a number, a day, or a position in `categories`; NaN where missing
    categories: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # These say what the reading changed, in Markdown.
    why_ignored: str = ""
    doubt: Unclear | None = None  # why it cannot be used until the user says how to read it
    counted: bool = False  # If this is set, its categories are numbers that were read as such.
    words: tuple[str, ...] = ()  # In a secret that is a number or a date, these are the cells that are neither,
    worded: np.ndarray | None = None  # and this is each row's position among them, or NaN.

    @property
    def name(self) -> str:
        return self.raw.name

    @property
    def missing(self) -> int:
        return int(np.isnan(self.values).sum())

    @property
    def remark(self) -> str:
        """Return all that there is to say about the column, in plain text."""
        said = dict.fromkeys((self.doubt.cause if self.doubt else "", self.why_ignored, *self.notes))
        return as_text(" ".join(filter(None, said)))

    def noted(self, *notes: str) -> "Field":
        return replace(self, notes=(*self.notes, *filter(None, notes)))

    def summary(self) -> dict[str, Any]:
        return {"name": self.name, "kind": self.kind, "missing": self.missing}


@dataclass(frozen=True)
class Draft:
    """A draft is a column that is yet to be read. Its arrays have an entry for each distinct value."""

    raw: RawColumn
    lines: np.ndarray
    kind: str | None  # as the user gave it
    spellings: Sequence[str] | None  # of missing, as the user gave them

    @property
    def cells(self) -> Cells:
        return self.raw.cells

    @property
    def is_guessed(self) -> bool:
        """Tell whether the usual spellings of missing apply."""
        return self.spellings is None and self.cells.type == "written"

    def among(self, spellings: set[str]) -> np.ndarray:
        return self.cells.texts.str.strip().str.lower().isin(spellings).to_numpy(bool)

    def matching(self, pattern: str) -> np.ndarray:
        return self.cells.texts.str.fullmatch(pattern).to_numpy(bool)

    def where(self, distinct: np.ndarray) -> str:
        return rows_named(self.lines[distinct[self.cells.codes]])

    @cached_property
    def missing(self) -> np.ndarray:
        """Tell which values say that there is none. Beside a plus sign, a dash is a minus."""
        if self.is_guessed:
            usual, signs = self.among(MISSING), self.matching("[-+±–—/() ]+")
            return usual & ~signs if (signs & ~usual).any() else usual
        if self.cells.type == "written":
            return self.cells.blank | self.among({each.strip().lower() for each in self.spellings or ()})
        return self.cells.blank | (self.cells.texts.isin(self.spellings).to_numpy(bool) if self.spellings else False)

    @cached_property
    def parsed(self) -> tuple[str, Readings] | None:
        """Read the values as numbers or as dates, if most cells are that, or the user or their type says so."""
        if not self.cells.is_text:
            typed = Readings({"typed": self.cells.distinct.to_numpy()})
            return "date" if self.cells.type == "date" else "numeric", typed
        counts = np.bincount(self.cells.codes) * ~(self.among(NOT_A_NUMBER) | self.missing)
        least = 1 if self.kind in MEASURES else max(1, MOSTLY * counts.sum())
        texts = in_ascii_digits(self.cells.texts.str.strip())
        likely = (texts.str.contains(r"\d") & (texts.str.len() <= LONGEST)).to_numpy(bool)
        if self.kind == "categorical" or counts[likely].sum() < least:
            return None
        for kind in [self.kind] if self.kind in MEASURES else MEASURES:
            readings = MEASURES[kind](texts)
            odd = ~np.isfinite(readings.by[readings.fitting[0]]) & ~self._no_measure
            if counts[~odd].sum() >= least and (self.kind == kind or not odd.any() or (~odd).sum() > 10):
                return kind, readings  # with few values and a word among them, such as "5 or more", it is a scale
        return None

    @cached_property
    def _no_measure(self) -> np.ndarray:
        return self.among(NOT_A_NUMBER) if self.is_guessed else self.missing

    def measured(self, convention: str | None) -> Field:
        """Read numbers or dates, by that convention wherever the cells allow it."""
        assert self.parsed
        kind, readings = self.parsed
        values = readings.by[convention if convention in readings.fitting else readings.fitting[0]]
        missing = self._no_measure | (np.isin(values, self.named_numbers) if kind == "numeric" else False)
        odd = ~np.isfinite(values) & ~missing
        what = "no finite number" if kind == "numeric" else "no date"
        unread = f"A cell that holds {what} {UNREAD}: {self.where(odd)}." if odd.any() else ""
        values = np.where(missing | odd, np.nan, values)[self.cells.codes]
        found = Field(self.raw, kind, values, doubt=self._doubt(convention, odd))
        return found.noted(*self._on_missing(missing), unread, readings.note)

    @property
    def named_numbers(self) -> np.ndarray:
        """A number that stands for missing, such as -999, does so however it is written."""
        return pd.to_numeric(pd.Series(self.spellings or (), dtype=object), errors="coerce").to_numpy(float)

    def _doubt(self, convention: str | None, odd: np.ndarray) -> Unclear | None:
        assert self.parsed
        (kind, readings), name = self.parsed, f"The column {self.raw.name!r}"
        if (other := odd & np.isfinite(list(readings.by.values())).any(axis=0)).any():
            what = "decimal marks" if kind == "numeric" else "orders of day and month"
            return Unclear(f"{name} mixes two {what}, in {self.where(other)}, and needs them alike")
        if readings.ambiguous and not convention:
            cause, setting, choices = DOUBTS[kind]
            remedy = f"set {setting!r} (--{setting}) to {' or '.join(choices)}"
            return Unclear(f"{name} {cause}", remedy, setting, choices)
        return None

    def worded(self) -> Field:
        """Read categories. Unless the user or a type has spoken, like spellings are one, named by the commonest."""
        texts = self.cells.texts.to_numpy(object)
        keys = pd.Series(map(_key, texts), dtype=object).mask(self.missing)
        if self.kind == "categorical" or self.cells.type != "written":
            keys = _exact_order(keys, texts)
        codes, distinct = pd.factorize(keys, sort=True)
        commonest_last = np.argsort(np.bincount(self.cells.codes), kind="stable")
        spelling = dict(zip(codes[commonest_last].tolist(), texts[commonest_last], strict=True))
        categories = tuple(spelling[code] for code in range(len(distinct)))
        respelled = ~self.missing & (texts != np.array([*categories, ""], object)[codes])
        merged = f"{MERGED}: {self.where(respelled)}." if respelled.any() else ""
        found = Field(self.raw, "categorical", np.where(codes < 0, np.nan, codes)[self.cells.codes], categories)
        return found.noted(*self._on_missing(self.missing), merged)

    def _on_missing(self, missing: np.ndarray) -> list[str]:
        """Name each spelling that became missing. It is a usual one or the user's, so it gives no cell away."""
        spelled = self.cells.texts[missing & ~self.cells.blank]
        groups = list(spelled.groupby(spelled.str.lower()).groups.values())
        places = np.arange(len(missing))
        notes = [
            f"{quoted(spelled[each[0]])} {COUNTS_AS_MISSING}: {self.where(np.isin(places, each))}." for each in groups
        ]
        if len(notes) > NAMED_SPELLINGS:
            return [*notes[:NAMED_SPELLINGS], f"More spellings count as missing: {len(notes) - NAMED_SPELLINGS}."]
        return notes


def _key(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text.translate(APOSTROPHES)).casefold().split()).removesuffix(".")


def _exact_order(keys: pd.Series, texts: np.ndarray) -> pd.Series:
    """Give each text a key of its own, in the order of numbers if all are numbers, and otherwise of the alphabet."""
    present = pd.DataFrame({"key": keys, "text": pd.Series(texts, dtype=object)}).dropna()
    if present.key.str.fullmatch(r"-?[0-9]+(?:\.[0-9]+)?").all():
        present["key"] = present.key.astype(float)
    return pd.Series(np.arange(len(present)), present.sort_values(["key", "text"]).index).reindex(keys.index)
