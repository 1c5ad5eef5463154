"""This module words what the check of a user's own model says."""

from ...views.scene import Summary
from ...views.words import headline, points, scored, value
from .. import text, verdicts
from ..parts import EXTREMES, ORDINARY, OWN_METHOD
from ..verdicts import CANNOT_TELL, FOUND, FOUND_OTHERWISE, NOT_FOUND
from ..view import View
from .conditions import alike, missing

OWN = OWN_METHOD.name
CONTROL = (
    "The control is the same attack on those who stayed. A model that was only made noisy hides them too, so an "
    "attack that fails counts only if they are still found."
)
OUTCOMES = {
    FOUND: "Those who withdrew are **still found** in your model.",
    FOUND_OTHERWISE: "Those who withdrew are **still found** in your model, by their extreme scores.",
    NOT_FOUND: "Those who withdrew stood out before, and are **not found** in your model now.",
    CANNOT_TELL: "We **cannot tell** whether your model forgot those who withdrew.",
}
ATTACKER = (
    "The attacker can query your model and knows a person's row and label, but nobody else's. It ranks people by the "
    "model's confidence in their label, among unseen people with the same label, and also looks for extreme ranks."
)


def doubts(view: View) -> list[str]:
    """Say what keeps the check from telling. If the withdrawn are found, only a difference of the groups matters."""
    if verdicts.forgetting(view, OWN).word == CANNOT_TELL:
        return missing(view.result)
    return [] if (condition := alike(view.result)).shown else [condition.otherwise]


def note(view: View) -> str:
    return next(iter(doubts(view)), CONTROL)


def plain_answer(view: View) -> str:
    outcome = OUTCOMES[verdicts.forgetting(view, OWN).word]
    if not alike(view.result).shown:
        return f"{outcome} But **the two groups differ anyway**, so this may mislead."
    return f"{outcome} Your method {text.harm(view, OWN)}."


def _attack(view: View) -> str:
    after, before = (view.score(ORDINARY.name, each) for each in (OWN, "original"))
    retrained = view.find(ORDINARY.name, "retrain")
    third = f", and {scored(retrained)} on the retrained one" if retrained else ""
    sentence = (
        f"The attack's AUC on {after.n:,} people is {scored(after)} on the model after, against {scored(before)} on "
        f"the model before{third}; chance is 0.5."
    )
    if verdicts.forgetting(view, OWN).word == FOUND_OTHERWISE:
        return f"{sentence} By extreme scores it gets {scored(view.score(EXTREMES.name, OWN))}."
    control = view.find(ORDINARY.control, OWN)
    return f"{sentence} Its control, on those who stayed, gets {scored(control)}." if control else sentence


def _usefulness(view: View) -> str:
    after, before = (view.score(view.usefulness, each) for each in (OWN, "original"))
    if after.value == before.value:
        return f"On the unseen people, balanced accuracy stays at {headline(after)}."
    change = f"{'a loss' if after.value < before.value else 'a gain'} of {points(after.value - before.value)}"
    return f"On the unseen people, balanced accuracy goes from {value(before)} to {headline(after)}, {change}."


def _distance(view: View) -> str:
    if not (gap := view.find("residual", OWN)):
        return ""
    return (
        f"On those who withdrew, its answers are {headline(gap)} from the retrained model's, and were "
        f"{value(view.score('residual', 'original'))} away before."
    )


def expert(view: View) -> str:
    return " ".join(filter(None, [_attack(view), _usefulness(view), _distance(view)])).replace("**", "")


def summary(view: View) -> Summary:
    outcome = f"{OUTCOMES[verdicts.forgetting(view, OWN).word]} {_attack(view)}"
    finding = [outcome, *doubts(view), f"{_usefulness(view)} {_distance(view)}".strip()]
    limits = [
        "This attack has no shadow models, so it is weaker than those of a study. Each row counts as one person.",
        "The attack's score is a mean over those who withdrew, so a few of them may stand out more.",
        "Someone who holds both the model before and the model after can compare them, and that is not tested.",
    ]
    return Summary(finding, f"{ATTACKER} {CONTROL}", limits)
