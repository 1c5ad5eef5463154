"""This module words what an `unlearn` result says."""

from ...base.metrics import DELTA
from ...results import Result, Row
from ...views.words import headline, in_hundred, in_sentence, listed, literal, number, percent, scored, value
from ..details import federation_of
from ..parts import CANARIES, INFORMED, LISTED, METHODS, ORDINARY, is_beforehand, label_of
from ..spec import USEFUL_MARGIN, found
from . import verdicts
from .case import Position, View
from .verdicts import CANNOT_TELL, EXACT, FOUND, NOT_FOUND, TRACES

INSIDERS = ("logistic", "forest")  # The first attack on these models is the informed one.
BASELINES_DO = {"original": "only deletes their rows", "retrain": "starts over without them"}
DOES_TO_A_COLUMN = {
    "original": "keeps the old model",
    "retrain": "starts over without it",
    "finetune": "blanks it and trains on",
    "exact": "regrows the trees that used it",
}
OUTCOMES = {
    FOUND: "they are **still found**",
    TRACES: "a stronger attack still finds **traces**",
    NOT_FOUND: "our attacks **no longer find** them",
    EXACT: "it **truly forgets**",
    CANNOT_TELL: "we **cannot tell** if it forgot",
    verdicts.LIKE_A_RETRAINING: "it is as close to retraining as a second retraining is",
    verdicts.DIFFERS: "it differs from retraining",
}
EFFECTS = {
    FOUND: "leaves them **still found**",
    TRACES: "leaves **only traces**",
    NOT_FOUND: "**hides them** from our attacks",
    EXACT: "**truly forgets**",
    CANNOT_TELL: "**may or may not** forget",
}
STATES = {
    verdicts.KEPT: "stays useful",
    verdicts.WORSE: "is worse",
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
    return f"the {label_of(name).title}" if name in ("newton", "scrub") else in_sentence(label_of(name).title)


def title(view: View, method: str) -> str:
    """Name a model on the first screen."""
    return "Trained too long" if method == "original" and view.overtrained else label_of(method).title


def does(view: View, method: str) -> str:
    """Say in a few plain words what a method does. A method of a user's has no such words."""
    if view.idle(method):
        return "does nothing, as tuning chose"
    if view.spec.forget == "columns":
        return DOES_TO_A_COLUMN.get(method, "")
    if method == "original" and view.overtrained:
        return f"for {view.spec.rounds} rounds; then their data is only deleted"
    return METHODS[method].does if method in METHODS else BASELINES_DO.get(method, "")


def question(view: View) -> str:
    """Head the picture."""
    if view.spec.forget == "columns":
        return proxy_sentence(view)
    if not view.audits:
        return "**How far is each model from one that never knew them?**"
    attacker, more = "an attacker", "False alarms are 1 in 100."
    if view.spec.model in INSIDERS:
        attacker, more = "an insider", "It knows everyone else's rows."
    if view.find(ORDINARY.named, "original"):
        return f"**Of 100 who withdrew, whom can {attacker} name as having been in the data?** {more}"
    return f"**Can {attacker} pick out those who withdrew?** {more if view.spec.model in INSIDERS else ''}".strip()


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
    plainly = method == "retrain" or is_beforehand(method)
    subject = label_of(method).title if plainly else "This repair"
    alone = f"{subject} {harm(view, method)}."
    if view.spec.forget == "columns":
        found_it = proxy(view.result, view.position)[2].bounds[0] > 0
        outcome = "but **the other columns still give it away**" if found_it else "and the others did not reveal it"
        return f"The column **{literal(str(view.position))}** can go, {outcome}. {alone}"
    if not view.audits:
        return f"This run has no attack, so **we cannot tell** whether the model forgets. {alone}"
    before, after = (verdicts.forgetting(view, each) for each in ("original", method))
    if before.tone != "bad":
        return f"**We cannot tell** whether this model forgets: no attack found anyone even before. {alone}"
    if view.idle(method):
        return f"{_opening(view, before.word)} {subject} is tuned to **do nothing**."
    alike = (verdicts.fidelity(view, method).tone == "good") == (after.word not in (FOUND, CANNOT_TELL))
    effect = f"{EFFECTS[after.word]}, {'and' if alike else 'but'} {harm(view, method)}"
    return f"{_opening(view, before.word)} {subject} {effect}."


def _opening(view: View, verdict: str) -> str:
    """Say what deleting alone leaves."""
    if verdict == TRACES:
        return "**This model remembers little**: only our stronger attacks find anyone."
    model = "Trained too long, **the model" if view.overtrained else "**The model"
    people = "the person" if view.people == 1 else f"some of the {view.people:,} people"
    return f"{model} still remembers** {people} whose data was deleted."


def change(view: View, method: str) -> int:
    """Return the points of usefulness that a method gains or loses, or 0 if that is within the margin."""
    own = view.score(view.usefulness, method).value
    gain, loss = own - view.score(view.usefulness, "original").value, verdicts.usefulness_to_keep(view) - own
    return -in_hundred(loss) if loss > USEFUL_MARGIN else in_hundred(gain) if gain > USEFUL_MARGIN else 0


def harm(view: View, method: str) -> str:
    """Say what a method does to the model's usefulness, in the figures that the picture shows."""
    if verdicts.fidelity(view, method).word == verdicts.CAN_COLLAPSE:
        return "sometimes wrecks the model"
    if points := change(view, method):
        measure = "score" if view.usefulness == "f1" else "accuracy"
        return f"{'gains' if points > 0 else 'costs'} **{abs(points)} {measure} points**"
    return "keeps the model useful"


def expert(view: View, method: str) -> str:
    name, useful = method_name(method), (view.score(view.usefulness, each) for each in (method, "original"))
    measure = "F1" if view.usefulness == "f1" else "Balanced accuracy"
    quality = "{} is {} against {}.".format(measure, *map(scored, useful))
    if not view.audits:
        gaps = [scored(view.score("test_residual", each)) for each in (method, "original")]
        gap = f"On test rows, the gap to retraining is {gaps[0]} after {name}, and {gaps[1]} after doing nothing."
        return (
            " ".join([gap, quality, proxy_sentence(view) if view.spec.forget == "columns" else ""])
            .replace("**", "")
            .strip()
        )
    after, before = (view.score(ORDINARY.name, each) for each in (method, "original"))
    attack = f"When {request(view).replace('**', '')}, the attack's AUC on {after.n:,} people is {scored(before)}"
    attack += f" without {name} and {scored(after)} with it"
    return f"{attack}{_control(view, method)}. {quality} {holds(view)}"


def _control(view: View, method: str) -> str:
    if is_beforehand(method):
        epsilon = view.find("epsilon", method)
        return f", at an epsilon of {value(epsilon)} for one person, with delta {DELTA:.5f}" if epsilon else ""
    control = view.find(ORDINARY.control, method)
    return (
        f"; its control, in which they stay, gets {scored(control)}" if control else "; this older run has no control"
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
        return f"The attacker holds {others:,} other people, and knows the method. An insider knows all other rows."
    forest = ", the forest's seeds and its shards" if view.spec.model == "forest" else ""
    return f"The attacker is unusually strong: it knows everyone else's rows{forest}."


def finding(view: View) -> list[str]:
    """Sum up every method, for a report or a terminal."""
    if view.spec.forget == "columns":
        opening = proxy_sentence(view)
    elif not view.audits:
        opening = "This run has no attack, so each method is judged by its gap to retraining."
    else:
        attack = view.score(ORDINARY.name, "original")
        outcome = "**still finds**" if found(attack) else "does not find"
        opening = f"If nothing is done, the attack {outcome} them, at an AUC of {headline(attack)}; chance is 0.5."
        if named := view.find(ORDINARY.named, "original"):
            opening += f" At 1% false alarms it names {headline(named)} of them."
    groups: dict[tuple[str, str], list[str]] = {}
    for method in view.methods:
        words = verdicts.forgetting(view, method).word, verdicts.fidelity(view, method).word
        groups.setdefault(words, []).append(method_name(method))
    each = [
        f"With {listed(names)}, {OUTCOMES[forgot]}, and the model {STATES[useful]}."
        for (forgot, useful), names in groups.items()
    ]
    return [f"Suppose that {request(view)}. {opening}", " ".join(each)]


def proxy(result: Result, column: Position) -> tuple[Row, Row, Row]:
    """Return how well the other columns give this one away, how well a guess does, and the advantage."""
    metric = "accuracy" if result.select("accuracy", column=column) else "nmae"
    read, guess = (result.one(metric, column=column, attack=attack) for attack in ("other_columns", "guess"))
    return read, guess, result.one("advantage", column=column)


def proxy_sentence(view: View) -> str:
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
