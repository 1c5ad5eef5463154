"""This module brings what earlier releases stored of the study `unlearn` up to date."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..results import Result, Row
from .parts import AUDITS
from .spec import TUNED, prefixed

UNTUNED = "untuned_"  # The run on show once had this prefix, and the tuned run had none.


def federation(result: Result) -> Result:
    """Upgrade a federation. Before revision 3 its gradient methods ran otherwise, and only F1 showed usefulness."""
    older = {"usefulness": "f1", "comparable": False} if result.provenance.revision < 3 else {}
    result = replace(result, details=_people(result) | older)
    twice = {row["method"] for row in result.rows if row.metric.startswith(UNTUNED)}
    return _plainly_named(result, twice) if twice else result


def check(result: Result) -> Result:
    """Upgrade a check. Without stayers, its controls only repeated the attack on the model before."""
    repeated = () if "stayed" in result.details else [audit.control for audit in AUDITS]
    return replace(result, rows=[row for row in result.rows if row.metric not in repeated], details=_people(result))


def lesson_metric(result: Result, metric: str, where: Mapping[str, Any]) -> str:
    """Return today's name of a metric that a lesson of format 1 quotes."""
    return _renamed(metric) if result.select(f"{TUNED}f1", method=where.get("method")) else metric.removeprefix(UNTUNED)


def _people(result: Result) -> dict[str, Any]:
    """Return the details, with each row as a person where only rows were counted."""
    stored = result.details
    return {"train_people": stored.get("train_rows"), "forgotten_people": stored.get("forgotten_rows")} | stored


def _renamed(metric: str) -> str:
    return metric.removeprefix(UNTUNED) if metric.startswith(UNTUNED) else prefixed(TUNED, metric)


def _plainly_named(result: Result, twice: set[str]) -> Result:
    """Give the plain names to the runs on show, for the methods that were measured twice."""
    keys = {UNTUNED + method: method for method in twice} | {method: TUNED + method for method in twice}

    def rekeyed(cases: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [{keys.get(key, key): held for key, held in case.items()} for case in cases]

    def renamed(row: Row) -> Row:
        return Row(_renamed(row.metric), row.value, row.low, row.high, row.n, row.at) if row["method"] in twice else row

    details: dict[str, Any] = result.details | {
        name: rekeyed(result.details[name]) for name in ("f1_curves", "seconds")
    }
    if person := details.get("person"):
        details["person"] = person | {"scores": rekeyed(person["scores"])}
    return replace(result, rows=list(map(renamed, result.rows)), details=details)
