"""This module divides the people by a secret, into the groups that an attack must not be able to pick out.

Every distinct value of the secret has a code, and a number's codes rise with it. A group is a run of codes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

MOST_VALUES = 1000  # of one secret that are tested one by one
MOST_CODES = 20  # A number with no more values than this may be a code, so each counts as a category's value does.
FEWEST_HOLDERS = 8  # A narrow group of fewer rows could not be told from luck.
RARER = "its rarer value"  # of a secret that has two
TAILS, BANDS = (0.05, 0.03, 0.01, 0.001), (10, 50)  # shares at each end, and numbers of equal parts
# A value and a broad range must be shown to stay under a limit. An amount has narrow ranges without end, and no file
# has the people to prove each of them, so those are searched, and count wherever an attack picks one out.
Kind = Literal["value", "broad", "narrow"]


@dataclass(frozen=True)
class Group:
    label: str  # It holds no cell, so a result may keep it.
    kind: Kind
    first: int
    last: int
    share: float  # of the rows in which the secret is not blank
    value: str = ""  # A group of one value has it here, as the table spells it.
    side: int = 0  # It is 1 for a range that ends with the highest number, and -1 for one that starts with the lowest.

    def holds(self, codes: np.ndarray) -> np.ndarray:
        return (self.first <= codes) & (codes <= self.last)


@dataclass(frozen=True)
class Secrets:
    codes: np.ndarray  # (rows, secrets), -1 where the cell is blank
    groups: tuple[tuple[Group, ...], ...]  # of each secret

    def only(self, rows: np.ndarray) -> "Secrets":
        return Secrets(self.codes[rows], self.groups)


def divide(numbers: np.ndarray, words: np.ndarray, names: Sequence[str], dated: bool) -> tuple[np.ndarray, list[Group]]:
    """Return each row's code, and the groups.

    A row has a number, or else a position in `names`, or neither. What it lacks is NaN.
    """
    numeric, worded = np.isfinite(numbers), np.isfinite(words) & ~np.isfinite(numbers)
    distinct, codes = np.unique(numbers[numeric]), np.full(len(numbers), -1)
    codes[numeric], codes[worded] = distinct.searchsorted(numbers[numeric]), len(distinct) + words[worded]
    counts = np.bincount(codes[codes >= 0], minlength=len(distinct))

    def spelled(code: int) -> str:
        if code >= len(distinct):
            return names[code - len(distinct)]
        return str(np.datetime64(int(distinct[code] // 1), "D")) if dated else f"{distinct[code]:.15g}"

    groups = [
        Group(label, kind, code, code, counts[code] / counts.sum(), spelled(code))
        for label, kind, code in _values(counts, len(distinct))
    ]
    ranges = _ranges(counts[: len(distinct)], counts.sum())
    return codes, _each_once([*groups, *_beyond(counts, len(distinct)), *ranges])


def _values(counts: np.ndarray, numbers: int) -> Iterator[tuple[str, Kind, int]]:
    """Yield the commonest values. Either of only two ranks the people as the other does, so the rarer is enough."""
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    is_amount = (order < numbers) & (numbers > MOST_CODES)
    ranks = [np.flatnonzero(each)[:MOST_VALUES] for each in (~is_amount, is_amount & (counts[order] >= FEWEST_HOLDERS))]
    for rank in np.concatenate(ranks)[int(len(order) == 2) :]:
        label = RARER if len(order) == 2 else f"its {_ordinal(rank + 1)}commonest value"
        yield label, "narrow" if is_amount[rank] else "value", int(order[rank])


def _beyond(counts: np.ndarray, numbers: int) -> Iterator[Group]:
    """Stand for the values that are too many to test with a group that holds nobody, so that they are not passed."""
    for count in np.sort(counts[numbers:])[::-1][MOST_VALUES : MOST_VALUES + 1]:
        if count:
            yield Group(f"the values past its {MOST_VALUES:,} commonest", "value", 0, -1, count / counts.sum())


def _ranges(counts: np.ndarray, rows: int) -> Iterator[Group]:
    """Yield ranges of a number. Equal numbers are never parted, so a range is named by the share that it holds."""
    if len(counts) < 3:
        return
    below, top = np.concatenate([[0], counts.cumsum()]) / counts.sum(), len(counts) - 1

    def cut(share: float) -> int:
        return int(np.abs(below[1:-1] - share).argmin()) + 1

    def between(kind: Kind, first: int, last: int) -> Group:
        start, end, side = below[first], below[last + 1], (last == top) - (first == 0)
        label = f"its range from {_percent(start)} to {_percent(end)}"
        if side:
            label = f"its {'highest' if side > 0 else 'lowest'} {_percent(end - start)}"
        return Group(label, kind, first, last, counts[first : last + 1].sum() / rows, side=side)

    for edge in map(cut, (0.25, 0.5, 0.75)):
        yield between("broad", edge, top) if below[edge] >= 0.5 else between("broad", 0, edge - 1)
    edges = (np.unique([0, *(cut(band / bands) for band in range(1, bands)), top + 1]).tolist() for bands in BANDS)
    narrow = [(first, after - 1) for each in edges for first, after in pairwise(each)]
    narrow += [span for tail in TAILS for span in ((0, cut(tail) - 1), (cut(1 - tail), top))]
    yield from (between("narrow", *span) for span in narrow if counts[span[0] : span[1] + 1].sum() >= FEWEST_HOLDERS)


def _each_once(groups: list[Group]) -> list[Group]:
    """Keep the first of the groups that hold the same people, or the one that must be proved."""
    kept: dict[tuple[int, int], Group] = {}
    for group in sorted(groups, key=lambda group: group.kind == "narrow"):
        kept.setdefault((group.first, group.last), group)
    return list({group.label: group for group in reversed(kept.values())}.values())[::-1]


def _ordinal(rank: int) -> str:
    ending = "th" if rank % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(rank % 10, "th")
    return f"{rank}{ending} " if rank > 1 else ""


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%" if share > 0.1 else f"{100 * share:.2g}%"
