"""This module declares what an `unlearn` result holds.

One of revision 1 has only the models' quality and their gaps to retraining.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from pydantic import BaseModel

from ..results import Result
from ..results.schema import Place, Schema, for_each_seed
from .parts import AUDITS, MODELS, ORDINARY, OWN_MODEL
from .spec import ATTACKS, FIDELITY, UNTUNED, UnlearnSpec, spec_of
from .view import positions

WITHHELD = "(withheld)"
FIRST_METHODS = ("gradient_ascent", "gradient_difference", "kl")  # Revision 1 had these.


class Person(BaseModel):
    """For each case and model, the scores of some who withdrew. The first is the followed person's."""

    among: int
    scores: list[dict[str, list[float]]]
    cells: dict[str, str] = {}
    label: bool = False


class Details(BaseModel):
    """Each list has an entry for each case."""

    train_rows: int
    forgotten_rows: list[int]
    train_people: int = 0
    forgotten_people: list[int] = []
    columns: list[str] = []
    group: str | None = None
    f1_curves: list[dict[str, list[list[float]]]] = []
    seconds: list[dict[str, float]] = []
    held_out_people: int = 0
    person: Person | None = None
    own_methods: list[str] = []
    classes: int = 2
    stayed: int | None = None
    unmatched: int = 0
    differs_most: str = ""


def _metrics(result: Result, method: str) -> list[str]:
    """The attack needs enough people, so its rows are required only if the run has any."""
    if result.provenance.revision == 1:
        return [*FIDELITY, "residual", "test_residual"]
    attacks = [metric for metric in ATTACKS if result.select(metric)]
    metrics = [*FIDELITY, "residual", "test_residual", "rounds", "bytes", "collapsed", *attacks]
    if result.provenance.revision > 2:
        metrics += ["balanced_accuracy", "reached"]
    spec = spec_of(result)
    if spec.has_untuned and method in MODELS[spec.model].methods:
        return [*metrics, "did_nothing", "step_size", *(UNTUNED + metric for metric in metrics)]
    return metrics


def _rows(result: Result) -> Iterator[Place]:
    spec = spec_of(result)
    if spec.model == OWN_MODEL:
        yield from product((ORDINARY.name, "balanced_accuracy"), ({"method": "original"}, {"method": "own"}))
        yield "difference_auc", {}
        return
    methods = [*spec.chosen_methods, *result.details.get("own_methods", ())]
    if result.provenance.revision == 1:
        methods = list(FIRST_METHODS)
    for position in positions(result):
        at = {"column" if spec.forget == "columns" else "rate": position}
        places = [(metric, at | {"method": "constant"}) for metric in FIDELITY]
        for method in ("original", "retrain", *methods):
            places += [(metric, at | {"method": method}) for metric in _metrics(result, method)]
        yield from for_each_seed(result, places)
        if result.provenance.revision > 2:
            controls = [audit.control for audit in AUDITS if result.select(audit.name)]
            yield from product(controls, (at | {"method": method} for method in ("original", "retrain", *methods)))
        if spec.forget == "columns":
            metric = "accuracy" if result.select("accuracy", column=position) else "nmae"
            yield from ((metric, at | {"attack": attack}) for attack in ("guess", "other_columns"))
            yield "advantage", at | {"attack": "other_columns"}


def _redact(result: Result) -> Result:
    spec, person = spec_of(result), result.details.get("person") or {}
    if "cells" in person:
        anonymous = {name: value for name, value in person.items() if name not in ("cells", "label")}
        result = replace(result, details=result.details | {"person": anonymous})
    if not spec.is_own or not spec.group_value:
        return result
    details = result.details | {"group": f"{spec.group_column} is {WITHHELD}"}
    return replace(result, spec=spec.model_copy(update={"group_value": WITHHELD}), details=details)


def _upgrade(result: Result) -> Result:
    """Take the controls out of a check that had no stayers, since they only repeat the attack on the model before."""
    if spec_of(result).model != OWN_MODEL or "stayed" in result.details:
        return result
    return replace(result, rows=[row for row in result.rows if row.metric not in {each.control for each in AUDITS}])


SCHEMA = Schema(UnlearnSpec, _rows, Details, redact=_redact, upgrade=_upgrade)
