"""This module draws the people of an audit: at random, and then enough holders of each rare value to test it.

A person is drawn with all of their rows, since an attacker can average them.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..groups import Group, Secrets

# A group is filled up to this share of the people drawn at random. A value then has about 170 holders to attack.
QUOTAS = {"value": 1 / 12, "tail": 1 / 50, "code": 1 / 300}
MOST_CODES = 400  # A whole number with no more values than this may be a code, so each value gets a few holders.
GROWTH = 3  # The rare values make a sample at most this many times as large.
FEWEST_DRAWN = 500  # If fewer people would fit in whole, each gives only some of their rows.
STREAM = 0x1EA4  # Without it, a secret that was made up from the same seed would decide who is drawn.


@dataclass(frozen=True)
class Budget:
    people: int  # So many are drawn at random,
    rows: int  # as long as they have no more rows than this.
    most_rows: int  # No rare value takes the sample past this.


@dataclass(frozen=True)
class Sample:
    rows: np.ndarray  # They are in their given order.
    added: int  # So many of them are there for their rare values.
    whole: bool  # Each person who was drawn is there with all of their rows.


def draw_people(people: np.ndarray, secrets: Secrets, labels: np.ndarray, budget: Budget, seed: int) -> Sample:
    """Draw from rows whose `people` are counted from 0. Those with no secret to give away come last."""
    random, count = np.random.default_rng([seed, STREAM]), people.max() + 1
    has_secret = np.bincount(people, (secrets.codes >= 0).any(axis=1)) > 0
    ranks = np.lexsort((random.random(count), ~has_secret)).argsort()[people]  # of each row's person, in the draw
    sizes = np.bincount(ranks)
    each = _most_each(sizes[: min(FEWEST_DRAWN, budget.people)], budget.rows)
    sizes = np.minimum(sizes, each)
    drawn = min(budget.people, int((sizes.cumsum() <= budget.rows).sum()))
    wanted = [*_holders(ranks, secrets), *((np.unique(ranks[labels == label]), QUOTAS["tail"]) for label in (0, 1))]
    room, scale = min(budget.most_rows, GROWTH * sizes[:drawn].sum()) - sizes[:drawn].sum(), float(budget.people)
    while sizes[extra := _extra(wanted, scale, drawn)].sum() > max(0, room):
        scale *= 0.8
    shuffled = random.permutation(len(people))
    turns = pd.Series(people[shuffled]).groupby(people[shuffled]).cumcount().to_numpy()[shuffled.argsort()]
    theirs = (ranks < drawn) | np.isin(ranks, extra)
    return Sample(np.flatnonzero(theirs & (turns < each)), int(sizes[extra].sum()), not (turns[theirs] >= each).any())


def _most_each(sizes: np.ndarray, rows: int) -> int:
    """Return the most rows that one person may give, so that these people fit."""
    most = rows
    while np.minimum(sizes, most).sum() > rows and most > 1:
        most = int(0.9 * most)
    return most


def _holders(ranks: np.ndarray, secrets: Secrets) -> Iterator[tuple[np.ndarray, float]]:
    """Yield the holders of each group that has a quota, in the order of the draw, with that quota."""
    for codes, groups in zip(secrets.codes.T, secrets.groups, strict=True):
        order = np.argsort(codes)
        ordered, coded = codes[order], sum(bool(group.value) for group in groups) <= MOST_CODES
        for group in groups:
            if quota := _quota(group, coded):
                yield np.unique(ranks[order[slice(*ordered.searchsorted([group.first, group.last + 1]))]]), quota


def _quota(group: Group, coded: bool) -> float:
    if group.kind != "narrow":
        return QUOTAS.get(group.kind, 0)
    return QUOTAS["code"] * (coded and "." not in group.value) if group.value else QUOTAS["tail"] * bool(group.side)


def _extra(wanted: list[tuple[np.ndarray, float]], people: float, drawn: int) -> np.ndarray:
    """Return the people who fill the quotas and were not drawn at random."""
    filling = np.unique(np.concatenate([holders[: int(quota * people)] for holders, quota in wanted]))
    return filling[filling >= drawn]
