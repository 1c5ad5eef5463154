"""This module words what an `unlearn` result says."""

from ...results import Result, Row
from ...views.words import headline, in_hundred, in_sentence, listed, literal, number, percent, scored, value
from ..details import Person, federation_of
from ..parts import CANARIES, INFORMED, LISTED, METHODS, ORDINARY, label_of
from ..spec import found
from . import verdicts
from .case import Position, View
from .verdicts import CANNOT_TELL, EXACT, FOUND, FOUND_OTHERWISE, NOT_FOUND

LITTLE = 3  # in 100. A figure that moves no further along the slider changes little.
WHY_THIS_TABLE = "We open on this small table because its network really memorises people."
# These describe the followed person of a bundled table: by their cells, and then by a label of no or of yes.
PEOPLE = {
    "german": ("is {age}, borrowed {credit amount} marks", "was rated a good risk", "was rated a bad risk"),
    "adult": ("is {age}, works {hours per week} hours a week", "earns up to $50K", "earns over $50K"),
    "credit": ("is {age}, had a credit limit of {credit limit}", "paid", "defaulted"),
    "heart": ("is {age}, has a cholesterol of {cholesterol}", "has no heart disease", "has heart disease"),
}
BASELINES_DO = {"original": "only deletes their rows", "retrain": "starts over without them"}
DOES_TO_A_COLUMN = {
    "original": "keeps the old model",
    "retrain": "starts over without it",
    "finetune": "blanks it and trains on",
    "exact": "regrows the trees that used it",
}
OUTCOMES = {
    FOUND: "they are **still found**",
    FOUND_OTHERWISE: "another attack **still finds** them",
    NOT_FOUND: "our attacks **no longer find** them",
    EXACT: "it **truly forgets**",
    CANNOT_TELL: "we **cannot tell** if it forgot",
    verdicts.LIKE_A_RETRAINING: "it is as close to retraining as a second retraining is",
    verdicts.DIFFERS: "it differs from retraining",
}
STATES = {
    verdicts.KEPT: "stays useful",
    verdicts.WORSE: "is worse",
    verdicts.USELESS: "has a lower F1 than always saying yes",
    verdicts.CAN_COLLAPSE: "collapses in some runs",
    verdicts.COLLAPSED: "collapses",
}


def figure(row: Row) -> str:
    """Write a share as the first screen does: out of 100, and a small gap with a decimal."""
    return (
        f"{100 * row.value:.1f}"
        if row.metric.endswith("residual") and 0 < row.value < 0.0995
        else str(in_hundred(row.value))
    )


def method_name(name: str) -> str:
    """Write a method's title as it stands in the middle of a sentence."""
    return f"the {label_of(name).title}" if name == "newton" else in_sentence(label_of(name).title)


def does(view: View, method: str) -> str:
    """Say in a few plain words what a method does. A method of a user's has no such words."""
    if view.spec.forget == "columns":
        return DOES_TO_A_COLUMN.get(method, "")
    return METHODS[method].does if method in METHODS else BASELINES_DO.get(method, "")


def followed(view: View, person: Person) -> str:
    """Say who the followed person is, and how they were chosen."""
    who = "This person"
    if person.cells and view.spec.dataset in PEOPLE:
        cells, *labels = PEOPLE[view.spec.dataset]
        who = f"This person {cells.format_map(person.cells)}, {labels[person.label]}, and"
    if person.among == 1:
        return f"{who} is the one who withdrew."
    why = "to whom these columns mattered most" if view.spec.forget == "columns" else "whom the model remembered best"
    return f"{who} is the one {why}, of those we looked at."


def group(view: View) -> str:
    return federation_of(view.result).group or ""


def request(view: View) -> str:
    """Describe the request in words that can follow "When"."""
    people = f"**{view.people:,} people**" if view.people != 1 else "**one person**"
    withdraw = "withdraws" if view.people == 1 else "withdraw"
    match view.spec.forget:
        case "rows":
            return f"{people} ({percent(view.at['rate'])}) {withdraw}"
        case "client":
            return f"**one of {view.spec.clients} organisations** withdraws its {view.people:,} people"
        case "group":
            return f"the {people} whose {literal(group(view))} {withdraw}"
        case "columns":
            return f"the column **{literal(str(view.position))}** must go"
    return f"{people} {'on your list ' if view.spec.forget == LISTED else ''}{withdraw}"


def plain_answer(view: View, method: str) -> str:
    effect = f"{'the marked shortcut' if len(view.methods) > 1 else 'the shortcut'} {harm(view, method)}"
    alone = f"{effect[0].upper()}{effect[1:]}."
    if view.spec.forget == "columns":
        found_it = proxy(view.result, view.position)[2].bounds[0] > 0
        outcome = "but **the other columns still give it away**" if found_it else "and the others did not reveal it"
        return f"The column **{literal(str(view.position))}** can go, {outcome}. {alone}"
    if not view.audits:
        return f"This run has no attack, so **we cannot tell** whether the model forgets. {alone}"
    before, after = (verdicts.forgetting(view, each) for each in ("original", method))
    if before.tone != "bad":
        return f"**We cannot tell** whether this model forgets: no attack found anyone even before. {alone}"
    whose = "one person's" if view.people == 1 else f"{view.people:,} people's"
    opening = f"Deleting {whose} data is not enough: **the model still remembers**."
    if before.word == FOUND_OTHERWISE:
        opening = "**This model remembers little**: only our other attacks find anyone."
    both_alike = (verdicts.fidelity(view, method).tone == "good") == (after.tone == "good")
    return f"{opening} Retraining forgets; {effect}, {'and' if both_alike else 'but'} {OUTCOMES[after.word]}."


def harm(view: View, method: str) -> str:
    """Say what a method does to the model's usefulness, in the figures that the picture shows."""
    word = verdicts.fidelity(view, method).word
    goal, own = (in_hundred(view.score(view.usefulness, each).value) for each in (view.yardstick, method))
    if word == verdicts.KEPT:
        return "keeps the model useful"
    if (lost := goal - own) > LITTLE:
        return f"costs **{lost} points** of {'its score' if view.usefulness == 'f1' else 'accuracy'}"
    phrases = {verdicts.USELESS: "leaves a poor model", verdicts.WORSE: "makes the model worse"}
    return phrases.get(word, "sometimes wrecks the model")


def expert(view: View, method: str) -> str:
    name, useful = method_name(method), (view.score(view.usefulness, each) for each in (method, view.yardstick))
    measure = "F1" if view.usefulness == "f1" else "Balanced accuracy"
    quality = "{} is {} against {}.".format(measure, *map(scored, useful))
    if not view.audits:
        gaps = [scored(view.score("test_residual", each)) for each in (method, "original")]
        gap = f"On test rows, the gap to retraining is {gaps[0]} after {name}, and {gaps[1]} after doing nothing."
        return " ".join([gap, quality, _proxy(view) if view.spec.forget == "columns" else ""]).replace("**", "").strip()
    after, before = (view.score(ORDINARY.name, each) for each in (method, "original"))
    control = view.find(ORDINARY.control, method)
    checked = f"its control, in which they stay, gets {scored(control)}" if control else "this older run has no control"
    return (
        f"The attack's AUC on {after.n:,} people is {scored(before)} before {name} and {scored(after)} after; "
        f"{checked}. {quality} {holds(view)}"
    )


def knows(view: View) -> str:
    """Say in brief what the first screen's attacker knows."""
    return {
        "logistic": "This attacker knows everyone else's rows",
        "forest": "This attacker knows all other rows, and the seeds",
    }.get(view.spec.model, "The attacker knows nobody else's row")


def holds(view: View) -> str:
    if view.spec.model == "mlp":
        others = federation_of(view.result).held_out_people
        return f"The attacker holds {others:,} other people and knows the method, but has no other training row."
    forest = ", the forest's seeds and its shards" if view.spec.model == "forest" else ""
    return f"The attacker is unusually strong: it knows everyone else's rows{forest}."


def rate_note(view: View, method: str) -> str:
    """Say how much the slider matters to the method on show."""
    if view.spec.forget != "rows" or len(view.spec.rates) < 2 or not view.audits:
        return ""
    span = f"{percent(view.spec.rates[0])} to {percent(view.spec.rates[-1])}"
    picks, useful = (
        [in_hundred(row.value) for row in view.along_rates(metric, method)]
        for metric in (ORDINARY.name, view.usefulness)
    )
    if max(max(each) - min(each) for each in (picks, useful)) <= LITTLE:
        return f"**The rate changes little** for this method: from {span}, neither figure moves by more than {LITTLE}."
    measure = "F1" if view.usefulness == "f1" else "right answers"
    return (
        f"As the rate rises from {span}, the final picks go from {picks[0]} to {picks[-1]}, and {measure} from "
        f"{useful[0]} to {useful[-1]}."
    )


def finding(view: View) -> list[str]:
    """Sum up every method, for a report or a terminal."""
    if view.spec.forget == "columns":
        opening = _proxy(view)
    elif not view.audits:
        opening = "This run has no attack, so each method is judged by its gap to retraining."
    else:
        attack = view.score(ORDINARY.name, "original")
        outcome = "**still finds**" if found(attack) else "does not find"
        opening = f"If nothing is done, the attack {outcome} them, at an AUC of {headline(attack)}; chance is 0.5."
    groups: dict[tuple[str, str], list[str]] = {}
    for method in view.methods:
        words = verdicts.forgetting(view, method).word, verdicts.fidelity(view, method).word
        groups.setdefault(words, []).append(method_name(method))
    each = [
        f"After {listed(names)}, {OUTCOMES[forgot]}, and the model {STATES[useful]}."
        for (forgot, useful), names in groups.items()
    ]
    return [f"Suppose that {request(view)}. {opening}", " ".join(each)]


def proxy(result: Result, column: Position) -> tuple[Row, Row, Row]:
    """Return how well the other columns give this one away, how well a guess does, and the advantage."""
    metric = "accuracy" if result.select("accuracy", column=column) else "nmae"
    read, guess = (result.one(metric, column=column, attack=attack) for attack in ("other_columns", "guess"))
    return read, guess, result.one("advantage", column=column)


def _proxy(view: View) -> str:
    read, guess, advantage = proxy(view.result, view.position)
    gets = f"{headline(read)} right" if read.metric == "accuracy" else f"an error of {headline(read)} of its range"
    verdict = (
        "The other columns **give it away**" if advantage.bounds[0] > 0 else "In the other columns we found nothing"
    )
    return f"{verdict}: {gets}, against {value(guess)} for a guess."


def variance_note(view: View) -> str:
    variance = view.find("band", "retrain")
    if not variance:
        return ""
    return f"Two honest retrainings differ by up to {number('band', variance.bounds[1])}: the retraining variance."


def attack_note(view: View) -> str:
    if not view.audits:
        return ""
    others = (
        " We grant it the general shape of each method's trace. The other two attackers know everyone else's rows."
        if {INFORMED, CANARIES} <= {*view.audits}
        else ""
    )
    control = (
        "A control runs the same method on a request of the same size, while the audited people stay in training. An "
        "attack that fails counts as not found only where its control finds them and does clearly better."
        if view.find(ORDINARY.control, "original")
        else "This older run has no controls, so an attack that fails cannot tell."
    )
    first = holds(view).replace("The attacker", "The first attacker") if others else holds(view)
    return f"{first}{others} Each learns from {view.spec.shadows} shadow models. {control}"
