"""This module defines the query function, which is all that an attacker gets of the model."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from ...base.errors import LeaklabError

Query = Callable[[np.ndarray], np.ndarray]  # rows (n, columns), NaN where masked -> embeddings (n, width)
CHUNK = 500  # rows in one call to the model, which bounds its memory


def unanswered(rows: np.ndarray) -> np.ndarray:
    """Stand in for the query function where there is only a file of embeddings."""
    raise LeaklabError("That attack queries the encoder, and a file of embeddings cannot answer; pass a function.")


def remembering(query: Query) -> Query:
    """Return the same function, embedding each distinct row once. Masked rows repeat a great deal."""
    seen: dict[bytes, np.ndarray] = {}

    def remembered(rows: np.ndarray) -> np.ndarray:
        keys = [row.tobytes() for row in rows]
        fresh = list({key: index for index, key in enumerate(keys) if key not in seen}.values())
        for start in range(0, len(fresh), CHUNK):
            chunk = fresh[start : start + CHUNK]
            seen.update(zip((keys[index] for index in chunk), query(rows[chunk]), strict=True))
        return np.stack([seen[key] for key in keys])

    return remembered


class Ledger:
    """A ledger is one attack's query function. It counts the distinct rows that the attack asks about at each K."""

    def __init__(self, query: Query) -> None:
        self._query = query
        self._asked: dict[int | None, set[bytes]] = defaultdict(set)

    def __call__(self, rows: np.ndarray, k: int | None = None) -> np.ndarray:
        """Without `k`, the rows count at every K."""
        self._asked[k].update(row.tobytes() for row in rows)
        return self._query(rows)

    def count(self, k: int) -> int:
        return len(self._asked[None] | self._asked[k])
