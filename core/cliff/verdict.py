"""This module gives the verdict on a secret. The headline, the tables and the release check all take it from here."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

from ..results import Result, Row

METRIC, GROUP_METRIC = "worst_advantage", "group_advantage"
FEWER = "fewer_advantage"  # This is the advantage of an attacker who has a quarter of the examples.
LARGE = 0.3  # ours: if a larger advantage could have gone unseen, the audit cannot tell
NOT_TESTED = "not tested"
Verdict = Literal["leaks", "found nothing", "cannot tell"]


def worst(rows: Iterable[Row]) -> Row:
    """Return the advantage with the strongest evidence, in an interval that holds the largest of them all."""
    rows = list(rows)
    return replace(max(rows, key=lambda row: row.bounds[0]), high=max(row.bounds[1] for row in rows))


def verdict(row: Row) -> Verdict:
    low, high = row.bounds
    if low > 0:
        return "leaks"
    return "found nothing" if high <= LARGE else "cannot tell"


def advantages(result: Result, **where: Any) -> list[Row]:
    """Return each attack's advantage on each secret, which is without a defence unless the coordinates name one."""
    where = {"defence": None} | where
    return result.select(METRIC, **where)


def leak(result: Result, **where: Any) -> Row:
    return worst(advantages(result, **where))
