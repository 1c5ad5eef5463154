"""This module judges each method: whether it forgot, whether the model is still useful, and what it cost."""

from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from ...views.words import counted, scored, value
from ..parts import Audit
from ..spec import USEFUL_MARGIN
from .case import View

CHEAPER = 0.95  # of retraining's bytes
FOUND, NOT_FOUND, CANNOT_TELL, EXACT = "Still found", "Not found", "Cannot tell", "Exact"
FOUND_OTHERWISE, LIKE_A_RETRAINING, DIFFERS = "Found otherwise", "Like a retraining", "Differs"
KEPT, WORSE, COLLAPSED, USELESS = "Kept", "Worse", "Collapsed", "Below baseline"
CAN_COLLAPSE = "Can collapse"


@dataclass(frozen=True)
class Verdict:
    word: str
    tone: Literal["good", "bad", ""]
    figure: str = ""


BY_FINDING = {True: Verdict(FOUND, "bad"), False: Verdict(NOT_FOUND, "good"), None: Verdict(CANNOT_TELL, "")}


def by_audit(view: View, method: str, audit: Audit) -> Verdict:
    """Judge by one attack alone."""
    attack, control = view.score(audit.name, method), view.find(audit.control, method)
    figure = f"AUC {scored(attack)}" + (f", control {value(control)}" if control and method != "original" else "")
    if view.is_exact(method):
        return Verdict(EXACT, "good", figure)
    return replace(BY_FINDING[view.finds(method, audit)], figure=figure)


def forgetting(view: View, method: str) -> Verdict:
    """Judge by the attack on ordinary people, unless only another attack finds someone. Without one, use the gap."""
    if not view.audits:
        return _by_gap(view, method)
    first, *others = (by_audit(view, method, audit) for audit in view.audits)
    if first.word != FOUND and any(other.word == FOUND for other in others):
        return Verdict(FOUND_OTHERWISE, "bad", first.figure)
    return first


def _by_gap(view: View, method: str) -> Verdict:
    gap, variance = view.score("residual", method), view.find("band", "retrain")
    figure = f"gap {value(gap)}"
    if view.is_exact(method):
        return Verdict(EXACT, "good", figure)
    if view.spec.forget == "columns" and method == "original":
        return Verdict("Still reads it", "bad", figure)
    return Verdict(LIKE_A_RETRAINING if variance and gap.value <= variance.bounds[1] else DIFFERS, "", figure)


def fidelity(view: View, method: str) -> Verdict:
    f1, constant = view.find("f1", method), view.find("f1", "constant")
    figures = [f"{value(right)} right"] if (right := view.find("balanced_accuracy", method)) else []
    figure = ", ".join([*figures, f"F1 {value(f1)}"] if f1 else figures)
    if method == "constant":
        return Verdict("Baseline", "", figure)
    collapses, runs = view.runs("collapsed", method), view.spec.repeats
    if 0 < collapses < runs:
        figure += f", collapsed in {collapses} of {runs} runs"
    if 2 * collapses > runs:
        return Verdict(COLLAPSED, "bad", figure)
    if f1 and constant and f1.value <= constant.value:
        return Verdict(USELESS, "bad", figure)
    scores = ((view.find(metric, method), view.find(metric, view.yardstick)) for metric in ("f1", view.usefulness))
    if any(ours and theirs and ours.value < theirs.value - USEFUL_MARGIN for ours, theirs in scores):
        return Verdict(WORSE, "bad", figure)
    return Verdict(CAN_COLLAPSE, "bad", figure) if collapses else Verdict(KEPT, "good", figure)


def cost_of_standard(view: View, method: str, metric: str = "rounds") -> float | None:
    """Return the mean rounds or bytes of the runs that met the standard, if most did. The cap has no part in it."""
    runs = zip(*(view.rows(each, method, by_seed=True) for each in (metric, "reached")), strict=True)
    costs = [cost.value for cost, reached in runs if reached.value]
    return fmean(costs) if 2 * len(costs) > view.spec.repeats else None


def efficiency(view: View, method: str) -> Verdict | None:
    """Judge a method's cost. It is cheaper if it meets the standard with fewer bytes than retraining needs."""
    if method == "original" or not view.find("reached", method):
        return None
    if view.idle(method):
        return Verdict("Did nothing", "")
    rounds, met, runs = cost_of_standard(view, method), view.runs("reached", method), view.spec.repeats
    if rounds is None:
        return (
            Verdict("Seldom meets it", "bad", f"in {met} of {runs} runs") if met else Verdict("Never meets it", "bad")
        )
    refitted = view.find("refitted", method)
    figure = f"{value(refitted)} of trees" if refitted else counted(round(rounds), "round")
    figure += f", in {met} of {runs} runs" if met < runs else ""
    if method == "retrain":
        return Verdict("Full cost", "", figure)
    ours, theirs = (cost_of_standard(view, each, "bytes") or 0 for each in (method, "retrain"))
    return Verdict("Cheaper" if ours < CHEAPER * theirs else "No cheaper", "", figure)
