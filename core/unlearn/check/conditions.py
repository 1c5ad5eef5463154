"""This module says what the check of a user's model has tested, from which both its verdict and a pass follow."""

import math
from collections.abc import Iterator
from statistics import NormalDist

from ...base.passing import Bound, Condition, Goal, Tested
from ...results import Result, Row
from ...views.words import counted, literal, scored, value
from ..details import CheckDetails
from ..parts import EXTREMES, FEWEST, ORDINARY, OWN_METHOD
from ..spec import CHANCE, found

OWN, NORMAL = OWN_METHOD.name, NormalDist()
SUREST = 0.999  # An AUC counts as no further from chance than this, so that its distance is finite.
STRAY = 0.05  # A model may give a class that it never learned to this share of its people.
SUBJECTS = {
    ORDINARY: "the advantage in telling those who withdrew from unseen people by the model's confidence",
    EXTREMES: "the advantage in telling those who withdrew from unseen people by their extreme scores",
}
MEANING = "This advantage is twice the distance of the attack's AUC from 0.5: 0% is a coin, and 100% is always right."
TOLERATED = "The attack still finds those who withdrew, with less advantage than your limit allows."
MORE_PEOPLE = "More withdrawn and unseen people would narrow the interval."
ATTACKER = "The attacker can query the model after, and knows a person's row and label, but nobody else's."


def tested(result: Result, goal: Goal) -> Tested:
    """Return the record of a check, with a bound on each attack's advantage on the model after.

    If those who stayed are clearly harder to find than before, noise hides that much of the withdrawn too. An attacker
    may average it away, so the advantage is scaled back up.
    """
    attacks = {audit: result.one(audit.name, method=OWN) for audit in SUBJECTS}
    before, after = (result.find(ORDINARY.control, method=each) for each in ("original", OWN))
    kept = _kept(before, after) if before and after and _above_chance(after) and before.exceeds(after) else 1
    scaled = ", scaled up by as much as those who stayed have faded," if kept < 1 else ""
    bounds = [
        Bound(SUBJECTS[audit] + scaled, _advantage(attack, kept), goal.max_advantage, MORE_PEOPLE)
        for audit, attack in attacks.items()
    ]
    scope = [MEANING, TOLERATED] if any(map(found, attacks.values())) else [MEANING]
    return Tested(bounds, list(_conditions(result, OWN)), scope, [ATTACKER])


def missing(result: Result, method: str = OWN) -> list[str]:
    """Return a sentence for each reason why an attack that fails on that model shows nothing."""
    return [each.otherwise for each in _conditions(result, method) if not each.shown]


def _conditions(result: Result, method: str) -> Iterator[Condition]:
    yield alike(result)
    yield from _everyone_tested(result)
    before = result.one(ORDINARY.name, method="original")
    yield Condition(
        _above_chance(before),
        f"The attack did not find those who withdrew even in the model before, at an AUC of {scored(before)}, so its "
        "failure shows nothing. Check that 'before' was trained on them, and give more withdrawn and unseen people.",
    )
    if _above_chance(before):
        yield _control(result, method)
    if lost := result.find("lost_class_accuracy", method=method):
        yield Condition(
            lost.bounds[0] <= STRAY,
            f"The model still answers a class that nobody who stayed has, for {value(lost)} of those of it who "
            "withdrew. A model that forgot them could not; if others of that class stayed, add their rows.",
        )
    if collapsed := result.find("collapsed", method=method):
        yield Condition(
            not collapsed.value,
            "The model after has lost half or more of its lead over guessing on the unseen people, and a wrecked "
            "model hides everyone. Check a model that still works, with every row scored by that one model.",
        )


def alike(result: Result) -> Condition:
    """Return the condition that nothing but a model's memory tells the withdrawn from the unseen."""
    difference, retrained = result.one("difference_auc"), result.find(ORDINARY.name, method="retrain")
    column, evidence = result.details_as(CheckDetails).differs_most, ""
    if _above_chance(difference):
        most = f", above all {literal(column)}," if column else ""
        evidence = f"their own columns{most} tell them apart at an AUC of {scored(difference)}"
    elif retrained and found(retrained):
        evidence = f"even the retrained model tells them apart at an AUC of {scored(retrained)}"
    return Condition(
        not evidence,
        f"**The withdrawn and the unseen people differ anyway**: {evidence}. The attack may find that difference and "
        "not the model's memory, or miss the memory. Choose unseen people who are like those who withdrew, and "
        "leave out any column that only records who did (`--kind COL=ignored`).",
    )


def _everyone_tested(result: Result) -> Iterator[Condition]:
    origin, unmatched = result.provenance.origin, result.details_as(CheckDetails).unmatched
    lacking = origin.rows - origin.usable if origin else 0
    yield Condition(
        not lacking,
        f"The target is missing in {counted(lacking, 'row')} of those who withdrew, so they were not tested. Fill it "
        "in, or take them out of that group if no model learned from them.",
    )
    yield Condition(
        not unmatched,
        f"No unseen person has the class of {unmatched:,} of those who withdrew, so they were not tested. Add unseen "
        "people of every class.",
    )


def _control(result: Result, method: str) -> Condition:
    """Return the condition that those who stayed are still found, and that the withdrawn have faded more than they."""
    if result.details_as(CheckDetails).stayed is None:
        return Condition(False, "This check was made without the control on those who stayed; run it again.")
    before, after = (result.find(ORDINARY.control, method=each) for each in ("original", method))
    if not before or not after:
        return Condition(
            False,
            f"There is no control, so a model that was only made noisy would look the same. Add {FEWEST} or more "
            "people who stayed in training, with every model's answers (`--stayed`), and unseen people of their "
            "classes.",
        )
    if not _above_chance(after):
        return Condition(
            False,
            f"Those who stayed are not found either, at an AUC of {scored(after)}, so the model may only have been "
            "made noisy. Give its answers without noise, and let `stayed` name only people who are still in its "
            "training data.",
        )
    kept, attack = _kept(before, after), result.one(ORDINARY.name, method=method)
    expected = NORMAL.cdf(kept * _distance(result.one(ORDINARY.name, method="original").value))
    return Condition(
        expected - attack.value > math.hypot(attack.bounds[1] - attack.value, after.value - after.bounds[0]),
        f"Those who withdrew have not clearly faded more than those who stayed: their AUC is {scored(attack)}, and "
        f"would be about {expected:.2f} if nothing had been forgotten. If the model did forget, more people in each "
        "group will show it.",
    )


def _above_chance(attack: Row) -> bool:
    return attack.bounds[0] > 0.5 + CHANCE


def _distance(auc: float) -> float:
    """Return how far apart two Gaussian groups with that AUC lie. Unlike the AUC, noise shrinks it by a factor."""
    return NORMAL.inv_cdf(min(max(auc, 1 - SUREST), SUREST))


def _kept(before: Row, after: Row) -> float:
    """Return the share of their trace that those who stayed have kept, given that they are still found."""
    return _distance(after.value) / max(_distance(before.value), _distance(after.value))


def _advantage(attack: Row, kept: float) -> Row:
    """Return the share of a coin's errors that the attack removes, whichever way round the attacker reads its score."""
    aucs = [attack.value, *attack.bounds]
    value, low, high = (2 * (NORMAL.cdf(_distance(auc) / kept) if kept < 1 else auc) - 1 for auc in aucs)
    return Row("advantage", abs(value), max(0, low, -high), max(high, -low), attack.n)
