"""This module declares what a `cliff` result holds."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from ..results import Result
from ..results.schema import Place, Schema, for_each_seed
from .details import NOISY, Details, details_of
from .parts import ATTACKERS, ATTACKS, BASELINES, OUR_ATTACKS
from .spec import CliffSpec, spec_of
from .verdict import METRIC


def _attacks(spec: CliffSpec, known: int) -> Iterator[dict[str, Any]]:
    """Yield the coordinates of each attack that the run holds, at each K."""
    every_k, few_k = range(known + 1), range(min(known, spec.other_k) + 1)
    for name in {"cascade", *spec.attacks}:
        kind = ATTACKS[name].kind
        attackers = {"probing": spec.attackers, "comparison": ["published"], "ours": ["strong"]}[kind]
        defences = spec.defences() if name in ("cascade", *OUR_ATTACKS) else []
        for attacker in attackers:
            at = {"attack": name, "attacker": attacker}
            yield from (at | {"k": k} for k in (few_k if kind == "comparison" else every_k))
            for (defence, strength), k in product(defences, few_k):
                yield at | {"k": k, "defence": defence, "strength": strength}


def _risks(spec: CliffSpec, known: int, metrics: set[str]) -> Iterator[Place]:
    yield from (("baseline_linkage", {}), *(("baseline_singling_out", {"k": k}) for k in range(known + 1)))
    yield from ((f"examples_{metric}", {"examples": 10}) for metric in metrics)
    joined = ("singling_out", "read_linkage", *(f"linked_{metric}" for metric in metrics))
    for defence, strength in ((None, None), *spec.defences()):
        behind = {"defence": defence, "strength": strength}
        yield "retrieval", behind
        for k in range(known + 1):
            yield "linkage", behind | {"k": k}
            cascades = (behind | {"attack": "cascade", "attacker": each, "k": k} for each in spec.attackers)
            yield from ((metric, at) for at in cascades for metric in joined)


def _rows(result: Result) -> Iterator[Place]:
    spec, details = spec_of(result), details_of(result)
    known, hidden = len(details.known), {name for attacker in spec.attackers for name in details.of(attacker).orders[0]}
    metrics = {name: "nmae" if result.select("nmae", attribute=name) else "accuracy" for name in hidden}
    scored = [*metrics.items(), *((None, metric) for metric in set(metrics.values()))]
    baselines = [{"attack": name, "k": k} for name in BASELINES for k in range(known + 1)]
    for at in (*baselines, *_attacks(spec, known)):
        yield from ((metric, at | {"attribute": name}) for name, metric in scored)
        if at["k"] == 1 and "accuracy" in metrics.values():
            yield "step", at
        if "attacker" in at:
            yield from (("advantage", at | {"attribute": name}) for name in (None, *hidden))
            yield from ((METRIC, at | {"attribute": name}) for name in hidden)
    if result.provenance.revision > 1:
        yield from _risks(spec, known, set(metrics.values()))
    if result.select("task_auc"):
        yield "task_auc", {}
        yield from (("task_auc", {"defence": name, "strength": strength}) for name, strength in spec.defences())


def _redact(result: Result) -> Result:
    def bare(cascade: dict[str, Any]) -> dict[str, Any]:
        return {"orders": cascade["orders"], "recovered": []}

    details = result.details
    if not details["records"] and not any("risks" in details.get(name, ()) for name in ATTACKERS):
        return result
    kept = {name: each for name, each in details.items() if name not in ("found", "subgroups") and NOISY not in name}
    return replace(
        result, details=kept | {"records": []} | {name: bare(kept[name]) for name in ATTACKERS if name in kept}
    )


def _upgrade(result: Result) -> Result:
    """Give a result of revision 1 its verdicts. It measured only answers, which can show a leak but rule none out."""
    if any(row.metric == METRIC for row in result.rows) or result.provenance.revision > 1:
        return result
    shown = (row for row in result.rows if row.metric == "advantage" and row["attribute"] and row["fault"] is None)
    return replace(result, rows=[*result.rows, *(replace(row, metric=METRIC, high=1.0) for row in shown)])


SCHEMA = Schema(
    CliffSpec, lambda result: for_each_seed(result, _rows(result)), Details, redact=_redact, upgrade=_upgrade
)
