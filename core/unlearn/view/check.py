"""This module judges and describes the check of a user's own model."""

from ...views.scene import Choices, Control, Summary
from ...views.words import headline, points, scored, value
from ..check.conditions import alike, missing
from ..details import CheckDetails
from ..parts import EXTREMES, ORDINARY, OWN_METHOD, Audit
from ..spec import found
from . import sentences, verdicts
from .case import View
from .scene import UnlearnScene
from .verdicts import CANNOT_TELL, FOUND, NOT_FOUND, TRACES

OWN = OWN_METHOD.name
CONTROL = (
    "The control is the same attack on those who stayed. A model that was only made noisy hides them too, so an "
    "attack that fails counts only if they are still found."
)
OUTCOMES = {
    FOUND: "Those who withdrew are **still found** in your model.",
    TRACES: "Those who withdrew are **still found** in your model, by their extreme scores.",
    NOT_FOUND: "Those who withdrew stood out before, and are **not found** in your model now.",
    CANNOT_TELL: "We **cannot tell** whether your model forgot those who withdrew.",
}
ATTACKER = (
    "The attacker can query your model and knows a person's row and label, but nobody else's. It ranks people by the "
    "model's confidence in their label, among unseen people with the same label, and also looks for extreme ranks."
)
LIMITS = [
    "This attack has no shadow models, so it is weaker than those of a study. Each row counts as one person.",
    "The attack's score is a mean over those who withdrew, so a few of them may stand out more.",
    "Someone who holds both the model before and the model after can compare them, and that is not tested.",
]


class CheckView(View):
    """This class holds a check's one case. Leaklab saw only the models' answers, so it calls none of them exact."""

    def is_exact(self, method: str) -> bool:
        return False

    def finds(self, method: str, audit: Audit) -> bool | None:
        """Tell whether an attack finds those who withdrew. One that fails counts only if every condition is shown.

        Where even the retrained model tells the groups apart, an attack that does no better has found their difference.
        """
        attack, retrained = self.score(audit.name, method), self.find(audit.name, "retrain")
        if found(attack):
            explained = retrained and found(retrained) and not (attack.exceeds(retrained) or retrained.exceeds(attack))
            return None if explained else True
        return None if method == "original" or missing(self.result, method) else False

    @property
    def verdict(self) -> str:
        return verdicts.forgetting(self, OWN).word

    @property
    def doubts(self) -> list[str]:
        """Say what keeps the check from telling. If the withdrawn are found, only a difference of the groups does."""
        if self.verdict == CANNOT_TELL:
            return missing(self.result)
        return [] if (condition := alike(self.result)).shown else [condition.otherwise]


class CheckScene(UnlearnScene):
    """This class describes the check of a user's own model."""

    scored_on = "On the unseen people; higher is better."
    method = f"{ATTACKER}\n\n{CONTROL}"

    def make_controls(self) -> dict[str, Control]:
        view = self.view({})
        return {"people": Control("People who withdraw", {None: f"{view.people:,}"})} | self.method_controls(
            view, [OWN], OWN
        )

    def view(self, at: Choices) -> CheckView:
        return CheckView(self.result, None)

    @property
    def tabs(self) -> tuple[str, ...]:
        return "Scorecard", "Model quality", "Forgetting"

    def attack_note(self, view: View) -> str:
        return f"{ATTACKER} {CONTROL}"

    def answer(self, at: Choices) -> str:
        view = self.view(at)
        if not alike(self.result).shown:
            return f"{OUTCOMES[view.verdict]} But **the two groups differ anyway**, so this may mislead."
        return f"{OUTCOMES[view.verdict]} Your method {sentences.harm(view, OWN)}."

    def expert(self, at: Choices) -> str:
        view = self.view(at)
        return f"{_attack(view)} {_usefulness(view)} {_distance(view)}".strip().replace("**", "")

    def chart_note(self, at: Choices) -> str:
        return next(iter(self.view(at).doubts), CONTROL)

    def model_note(self) -> str:
        return "This was measured on your own model."

    def size(self) -> list[str]:
        details = self.result.details_as(CheckDetails)
        (left,), stayed = details.forgotten_people, [f"{details.stayed:,} who stayed"] if details.stayed else []
        return ["your own model", f"{left:,} withdrawn and {details.train_people - left:,} unseen people", *stayed]

    def summary(self) -> Summary:
        view = self.view({})
        quality = f"{_usefulness(view)} {_distance(view)}".strip()
        finding = [f"{OUTCOMES[view.verdict]} {_attack(view)}", *view.doubts, quality]
        return Summary(finding, self.attack_note(view), LIMITS)


def _attack(view: CheckView) -> str:
    after, before = (view.score(ORDINARY.name, each) for each in (OWN, "original"))
    retrained = view.find(ORDINARY.name, "retrain")
    third = f", and {scored(retrained)} on the retrained one" if retrained else ""
    sentence = (
        f"The attack's AUC on {after.n:,} people is {scored(after)} on the model after, against {scored(before)} on "
        f"the model before{third}; chance is 0.5."
    )
    if view.verdict == TRACES:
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
