"""This module declares the rows that a whole `unlearn` result has, and which of its details are a user's records."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from ..results import Result
from ..results.schema import Place, Schema, for_each_seed
from . import upgrade
from .details import CheckDetails, FederationDetails, federation_of
from .parts import AUDITS, EXTREMES, MODELS, ORDINARY
from .spec import FIDELITY, TUNED, TUNING, UnlearnSpec, spec_of
from .view.case import positions

WITHHELD = "(withheld)"
FIRST_METHODS = ("gradient_ascent", "gradient_difference", "kl")  # Revision 1 had these.
LATER_METHODS = ("shrink", "early_stopping", "dp_sgd")  # Revision 4 added these.
# Each method has these metrics from that revision on.
SINCE = {
    1: (*FIDELITY, "residual", "test_residual"),
    2: ("rounds", "bytes", "collapsed"),
    3: ("balanced_accuracy", "reached"),
}


def _federation_rows(result: Result) -> Iterator[Place]:
    """List a federation's rows. An attack needs enough people, so its rows are required only if the run has any."""
    spec, revision = spec_of(result), result.provenance.revision
    audits = [audit for audit in AUDITS if result.select(audit.name)]
    metrics = [metric for first, added in SINCE.items() if revision >= first for metric in added]
    metrics += [audit.name for audit in audits]
    chosen = FIRST_METHODS if revision == 1 else spec.chosen_methods
    chosen = tuple(method for method in chosen if revision > 3 or method not in LATER_METHODS)
    models = ("original", "retrain", *chosen, *federation_of(result).own_methods)
    tuned = [method for method in chosen if spec.tunes and method in MODELS[spec.model].methods]
    seeded = [*product(FIDELITY, ["constant"]), *product(metrics, models)]
    seeded += product([*TUNING, *(TUNED + metric for metric in metrics)], tuned)
    for at in ({spec.along: position} for position in positions(result)):
        yield from for_each_seed(result, ((metric, at | {"method": method}) for metric, method in seeded))
        if revision > 2:
            yield from ((audit.control, at | {"method": method}) for audit, method in product(audits, models))
        if revision > 3:
            yield from ((audit.named, at | {"method": method}) for audit, method in product(audits, models))
            yield from (("chosen_strength", at | {"method": method}) for method in spec.knobbed)
        if spec.forget == "columns":
            metric = "accuracy" if result.select("accuracy", **at) else "nmae"
            yield from ((metric, at | {"attack": attack}) for attack in ("guess", "other_columns"))
            yield "advantage", at | {"attack": "other_columns"}


def _check_rows(_result: Result) -> Iterator[Place]:
    yield from product((ORDINARY.name, EXTREMES.name, "balanced_accuracy"), ({"method": "original"}, {"method": "own"}))
    yield "difference_auc", {}


def _redact(result: Result) -> Result:
    """Withhold a user's group, and the cells of the one person whom results before revision 4 followed."""
    spec, person = spec_of(result), result.details.get("person") or {}
    if "cells" in person:
        anonymous = {name: value for name, value in person.items() if name not in ("cells", "label")}
        result = replace(result, details=result.details | {"person": anonymous})
    if not spec.is_own or not spec.group_value:
        return result
    details = result.details | {"group": f"{spec.group_column} is {WITHHELD}"}
    return replace(result, spec=spec.model_copy(update={"group_value": WITHHELD}), details=details)


FEDERATION = Schema(UnlearnSpec, _federation_rows, FederationDetails, redact=_redact, upgrade=upgrade.federation)
CHECK = Schema(UnlearnSpec, _check_rows, CheckDetails, upgrade=upgrade.check)
