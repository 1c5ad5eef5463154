"""This module warns where several rows seem to be one person's, and no column was named as the id."""

from collections.abc import Iterator

import numpy as np

from .kinds import FREE_TEXT, IDENTIFIER, LIKE_AN_ID
from .remarks import quoted
from .sheet import Sheet

MANY = 0.05  # From this share of the rows, repeats are worth a warning.
FEWEST_PEOPLE = 20
ADVICE = (
    "If one person has several rows, name the column that says whose they are (--id). Otherwise the attacker learns "
    "from the very people attacked, and a leak may be named where there is none."
)


def repeat_notes(sheet: Sheet, embeddings: np.ndarray | None) -> list[str]:
    signs = [] if sheet.ids else list(_signs(sheet, embeddings))
    return [f"Warning: {', and '.join(signs)}. {ADVICE}"] if signs else []


def _signs(sheet: Sheet, embeddings: np.ndarray | None) -> Iterator[str]:
    for each in sheet.fields:
        if each.why_ignored in (IDENTIFIER, FREE_TEXT) or LIKE_AN_ID.search(each.name):
            present = each.values[~np.isnan(each.values)]
            if FEWEST_PEOPLE <= (distinct := len(np.unique(present))) <= (1 - MANY) * len(present):
                yield f"the column {quoted(each.name)} repeats, with {distinct:,} values in {len(present):,} rows"
    if embeddings is None:
        return
    if (count := len(embeddings) - len({row.tobytes() for row in embeddings})) >= MANY * len(embeddings):
        yield f"the embedding of an earlier row repeats in {count:,} of the {len(embeddings):,} rows used"
