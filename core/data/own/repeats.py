"""This module finds the rows that are one person's though no id says so, and warns where it cannot be sure."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .fields import Field
from .kinds import FREE_TEXT, IDENTIFIER, LIKE_AN_ID
from .remarks import quoted
from .sheet import Sheet

MANY = 0.05  # From this share of the rows, repeats matter.
FEWEST_PEOPLE = 20
MOST_COPIES = 20  # A vector that more people share is a common profile, which an attacker may fairly look up.
ADVICE = (
    "If one person has several rows, name the column that says whose they are (--id). Otherwise the attacker learns "
    "from the very people attacked, and a leak may be named where there is none."
)


@dataclass(frozen=True)
class Twins:
    """Twins are people with the very same vectors, as after a record was loaded twice. They count as one person."""

    people: np.ndarray  # (rows,) counted from 0
    copies: np.ndarray  # These rows are of a twin who is not the first,
    originals: np.ndarray  # and these are the first twin's.

    @classmethod
    def among(cls, people: np.ndarray, fingerprints: np.ndarray) -> "Twins":
        prints = np.zeros(people.max() + 1, np.uint64)
        np.add.at(prints, people, fingerprints)  # A sum does not depend on the order of a person's vectors.
        kinds = pd.factorize(prints)[0]
        alike = np.bincount(kinds)[kinds]
        merged = (alike <= MOST_COPIES) & (np.median(alike) <= MOST_COPIES)
        joined = pd.factorize(np.where(merged, kinds, -1 - np.arange(len(kinds)))[people])[0]
        originals = np.unique(joined, return_index=True)[1][joined]
        copies = np.flatnonzero(people != people[originals])
        return cls(joined, copies, originals[copies])

    def may_be_strangers(self, rows: np.ndarray, secret: Sequence[Field], others: Sequence[Field]) -> bool:
        """Tell whether the twins share a secret though their records differ, so that a shared vector may tell it.

        `rows` are the sheet's numbers of the rows.
        """

        def agreement(field: Field, partners: np.ndarray) -> float:
            ours, theirs = field.values[rows[self.copies]], field.values[rows[partners]]
            return float(np.mean((ours == theirs) | (np.isnan(ours) & np.isnan(theirs))))

        if len(self.copies) < MANY * len(rows) or not others:
            return False
        if np.mean([agreement(each, self.originals) > 0.9 for each in others]) > 0.5:
            return False
        strangers, luck = np.random.default_rng(0).permutation(self.originals), 2 / np.sqrt(len(self.copies))
        return any(agreement(each, self.originals) > agreement(each, strangers) + luck for each in secret)

    @property
    def notes(self) -> list[str]:
        said = f"Rows that repeat another's vector count as the same person's: {len(self.copies):,}."
        return [said] if len(self.copies) else []


def repeat_notes(sheet: Sheet) -> list[str]:
    """Warn of each column that looks like an id and repeats, unless an id was named."""
    signs = []
    for each in () if sheet.ids else sheet.fields:
        if each.why_ignored in (IDENTIFIER, FREE_TEXT) or LIKE_AN_ID.search(each.name):
            present = each.values[~np.isnan(each.values)]
            if FEWEST_PEOPLE <= (distinct := len(np.unique(present))) <= (1 - MANY) * len(present):
                signs.append(
                    f"the column {quoted(each.name)} repeats, with {distinct:,} values in {len(present):,} rows"
                )
    return [f"Warning: {', and '.join(signs)}. {ADVICE}"] if signs else []
