"""This module judges each method: whether it forgot, whether the model is still useful, and what it cost."""

from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from ..results import Row
from ..views.words import counted, scored, value
from .check.conditions import missing
from .parts import Audit
from .spec import USEFUL_MARGIN, found
from .view import View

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


def attack_outcome(attack: Row, control: Row | None) -> str:
    """A method may blind the attack without forgetting anyone, as noise does.

    So an attack that fails counts only where its control finds the same people, and does clearly better.
    """
    if found(attack):
        return FOUND
    return NOT_FOUND if control and found(control) and control.exceeds(attack) else CANNOT_TELL


def is_exact(view: View, method: str) -> bool:
    """Tell whether Leaklab retrained the model, or got the retrained model's very answers."""
    if view.is_check or method not in ("retrain", "exact"):
        return False
    return view.score("residual", method).value == view.score("test_residual", method).value == 0


def by_audit(view: View, method: str, audit: Audit) -> Verdict:
    """Judge by one attack alone."""
    attack, control = view.score(audit.name, method), view.find(audit.control, method)
    figure = f"AUC {scored(attack)}" + (f", control {value(control)}" if control and method != "original" else "")
    if is_exact(view, method):
        return Verdict(EXACT, "good", figure)
    word = _checked(view, method, audit) if view.is_check else attack_outcome(attack, control)
    return Verdict(word, "bad" if word == FOUND else "good" if word == NOT_FOUND else "", figure)


def _checked(view: View, method: str, audit: Audit) -> str:
    """Judge a user's model, where an attack that fails counts only if every condition of the check is shown.

    Where even the retrained model tells the groups apart, an attack that does no better has found their difference.
    """
    attack, retrained = view.score(audit.name, method), view.find(audit.name, "retrain")
    if found(attack):
        explained = retrained and found(retrained) and not (attack.exceeds(retrained) or retrained.exceeds(attack))
        return CANNOT_TELL if explained else FOUND
    return CANNOT_TELL if method == "original" or missing(view.result, method) else NOT_FOUND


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
    if is_exact(view, method):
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
    collapses, runs = view.collapses(method), view.spec.repeats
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
    """Cheaper means that the standard is met with fewer bytes than retraining needs to meet it."""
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
