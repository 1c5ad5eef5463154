"""This module judges each method: whether it forgot, whether the model is still useful, and what it cost."""

from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from ...views.words import counted, in_hundred, scored, value
from ..parts import Audit, is_beforehand
from ..spec import USEFUL_MARGIN
from .case import View

CHEAPER = 0.95  # of retraining's bytes
AS_GOOD = 0.01  # A shorter retraining is as good as a method if it is at most this far behind.
FOUND, NOT_FOUND, CANNOT_TELL, EXACT = "Still found", "Not found", "Cannot tell", "Truly forgets"
TRACES, LIKE_A_RETRAINING, DIFFERS = "Traces remain", "Like a retraining", "Differs"
KEPT, WORSE, COLLAPSED, CAN_COLLAPSE = "Kept", "Worse", "Collapsed", "Can collapse"


@dataclass(frozen=True)
class Verdict:
    word: str
    tone: Literal["good", "bad", ""]
    figure: str = ""


BY_FINDING = {True: Verdict(FOUND, "bad"), False: Verdict(NOT_FOUND, "good"), None: Verdict(CANNOT_TELL, "")}


def by_audit(view: View, method: str, audit: Audit) -> Verdict:
    """Judge by one attack alone. A wrecked model hides everyone, so it is never credited with forgetting."""
    attack, control = view.score(audit.name, method), view.find(audit.control, method)
    has_control = control and method != "original" and not is_beforehand(method)
    figure = f"AUC {scored(attack)}" + (f", control {value(control)}" if control and has_control else "")
    if audit.named in view.spec.metrics and (named := view.find(audit.named, method)):
        figure = f"{in_hundred(named.value)} in 100 named; {figure}"
    if view.is_exact(method):
        return Verdict(EXACT, "good", figure)
    finds = view.finds(method, audit)
    return replace(BY_FINDING[finds if finds or fidelity(view, method).word != COLLAPSED else None], figure=figure)


def forgetting(view: View, method: str) -> Verdict:
    """Judge by all attacks, with the first one's figure. Without any, use the gap.

    If the first finds nobody and another does, traces remain. If none does, one with a working control is enough.
    """
    if not view.audits:
        return _by_gap(view, method)
    first, *others = (by_audit(view, method, audit) for audit in view.audits)
    words = {other.word for other in others}
    if first.word != FOUND and FOUND in words:
        return Verdict(TRACES, "bad", first.figure)
    return Verdict(NOT_FOUND, "good", first.figure) if first.word == CANNOT_TELL and NOT_FOUND in words else first


def _by_gap(view: View, method: str) -> Verdict:
    gap, variance = view.score("residual", method), view.find("band", "retrain")
    figure = f"gap {value(gap)}"
    if view.is_exact(method):
        return Verdict(EXACT, "good", figure)
    if view.spec.forget == "columns" and method == "original":
        return Verdict("Still reads it", "bad", figure)
    return Verdict(LIKE_A_RETRAINING if variance and gap.value <= variance.bounds[1] else DIFFERS, "", figure)


def usefulness_to_keep(view: View) -> float:
    """Return the lesser usefulness of the original and the retrained model, for whose faults no method is blamed."""
    return min(view.score(view.usefulness, each).value for each in ("original", view.yardstick))


def fidelity(view: View, method: str) -> Verdict:
    """Judge by the measure that the first screen shows, and by no other."""
    useful, goal, chance = view.score(view.usefulness, method), usefulness_to_keep(view), 1 / view.details.classes
    figure = f"F1 {value(useful)}" if view.usefulness == "f1" else f"{value(useful)} right"
    collapses, runs = view.runs("collapsed", method) if method in view.methods else 0, view.spec.repeats
    if 0 < collapses < runs:
        figure += f", collapsed in {collapses} of {runs} runs"
    if useful.value >= goal - USEFUL_MARGIN:
        return Verdict(CAN_COLLAPSE, "bad", figure) if collapses else Verdict(KEPT, "good", figure)
    halved = view.usefulness != "f1" and useful.value <= (goal + chance) / 2
    return Verdict(COLLAPSED if 2 * collapses > runs or halved else WORSE, "bad", figure)


def works(view: View, method: str) -> bool:
    """Tell whether a method keeps the model useful, and passes the attacks or, without any, meets the standard."""
    forgets = forgetting(view, method).tone == "good" if view.audits else cost_of_standard(view, method) is not None
    return forgets and fidelity(view, method).word == KEPT


def shortest_retraining(view: View, method: str) -> int:
    """Return the rounds of the shortest retraining that is as good as a method or, if none is, of the best one."""
    rounds = view.curve(view.usefulness, "retrain")[1:]
    if not rounds:
        return 1  # A forest is grown in one round.
    goal = min(view.score(view.usefulness, method).value, max(row.value for row in rounds)) - AS_GOOD
    return int(next(row["round"] for row in rounds if row.value >= goal))


def work(view: View, method: str) -> int:
    """Return the rounds that a method needs after the request. One that does not work is charged all that it ran."""
    if method == "retrain":
        return shortest_retraining(view, method)
    return round(view.score("rounds" if works(view, method) else "total_rounds", method).value)


def cost_of_standard(view: View, method: str, metric: str = "rounds") -> float | None:
    """Return the mean rounds or bytes of the runs that met the standard, if most did. The cap has no part in it."""
    runs = zip(*(view.rows(each, method, by_seed=True) for each in (metric, "reached")), strict=True)
    costs = [cost.value for cost, reached in runs if reached.value]
    return fmean(costs) if 2 * len(costs) > view.spec.repeats else None


def efficiency(view: View, method: str) -> Verdict | None:
    """Judge a method's cost, in bytes, against the shortest retraining that is as good."""
    if method == "original" or not view.find("reached", method):
        return None
    if view.idle(method):
        return Verdict("Does nothing", "", "as tuning chose")
    if is_beforehand(method):
        epsilon = view.find("epsilon", method)
        return Verdict("Nothing to do", "good", f"epsilon {value(epsilon)}" if epsilon else "")
    refitted, shortest = view.find("refitted", method), shortest_retraining(view, method)
    figure = f"{value(refitted)} of trees" if refitted else counted(work(view, method), "round")
    if method == "retrain":
        return Verdict("Full cost", "", figure)
    if forgetting(view, method).word == FOUND or fidelity(view, method).word != KEPT:
        return Verdict("Does not work", "bad", figure)
    cheaper = work(view, method) * _bytes_a_round(view, method) < CHEAPER * shortest * _bytes_a_round(view, "retrain")
    return Verdict("Cheaper" if cheaper else "No cheaper", "", figure if refitted else f"{figure}, against {shortest}")


def _bytes_a_round(view: View, method: str) -> float:
    return view.score("bytes", method).value / (view.score("rounds", method).value or 1)
