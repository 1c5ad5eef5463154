"""This module words what the check of a user's own model says."""

from ...results import Result
from ...views.scene import Summary
from ...views.words import headline, points, scored, value
from .. import text, verdicts
from ..parts import EXTREMES, ORDINARY, OWN_METHOD
from ..verdicts import CANNOT_TELL, CHANCE, FOUND, FOUND_OTHERWISE, NOT_FOUND
from ..view import View

OWN = OWN_METHOD.name
NOISE = "The control is the model before, so a model that was only made noisy would pass too."
OUTCOMES = {
    FOUND: "Those who withdrew are **still found** in your model.",
    FOUND_OTHERWISE: "Those who withdrew are **still found** in your model, by their extreme scores.",
    NOT_FOUND: "Those who withdrew stood out before, and are **not found** in your model now.",
    CANNOT_TELL: "We **cannot tell** whether your model forgot those who withdrew.",
}
ATTACKER = (
    "The attacker can query your model and knows a person's row and label, but nobody else's. It ranks people by the "
    "model's confidence in their label, among those with the same label, and also looks for extreme ranks."
)


def warning(result: Result) -> str:
    """Say so if the two groups can be told apart by something other than what a model remembers."""
    difference, retrained = result.one("difference_auc"), result.find(ORDINARY.name, method="retrain")
    if difference.bounds[0] > 0.5 + CHANCE:
        evidence = f"their own columns tell them apart at an AUC of {scored(difference)}"
    elif retrained and verdicts.found(retrained):
        evidence = f"even the retrained model tells them apart at an AUC of {scored(retrained)}"
    else:
        return ""
    return (
        f"**The withdrawn and the unseen people differ anyway**: {evidence}. The attack may find that difference and "
        "not the model's memory, or miss the memory. Choose unseen people who are like those who withdrew, and "
        "leave out any column that only records who did."
    )


def plain_answer(view: View) -> str:
    outcome = OUTCOMES[verdicts.forgetting(view, OWN).word]
    if warning(view.result):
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
    return sentence if verdicts.found(before) else f"{sentence} It did not find them even before."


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
    finding = [outcome, f"{_usefulness(view)} {_distance(view)}".strip(), warning(view.result), NOISE]
    limits = [
        "This attack has no shadow models, so it is weaker than those of a study. Each row counts as one person.",
        "Someone who holds both the model before and the model after can compare them, and that is not tested.",
    ]
    return Summary(list(filter(None, finding)), ATTACKER, limits)
