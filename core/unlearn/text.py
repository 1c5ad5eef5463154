"""This module words what an `unlearn` result says.

A result of revision 1 holds only the model's quality and its gaps.
"""

from dataclasses import dataclass, replace
from typing import Any, Literal

from ..results import Result, Row
from ..views.claims import published
from ..views.words import byte_count, counted, headline, in_sentence, interval, literal, number, percent, scored, value
from .parts import METHODS, TITLES
from .spec import ATTACKS, OF_A_METHOD, UNTUNED, UnlearnSpec, spec_of

COMPETITIVE = 0.03  # how far behind retraining an F1 may be and still count as level with it
CHANCE = 0.02  # an attack has found something once its whole interval is further than this from 0.5, either way
Position = float | str | None  # a rate, a column, or nothing where a request has one case


@dataclass(frozen=True)
class Verdict:
    word: str
    tone: Literal["good", "bad", ""]
    figure: str = ""


def method_name(name: str) -> str:
    """Write a method's title as it stands in the middle of a sentence."""
    return f"the {TITLES[name]}" if name == "newton" else in_sentence(TITLES[name])


def positions(result: Result) -> list[Any]:
    spec = spec_of(result)
    return list(spec.rates) if spec.forget == "rows" else result.details.get("columns") or [None]


def usual_position(result: Result) -> Any:
    """Return the measured rate nearest to the paper's, or the first column."""
    if spec_of(result).forget != "rows":
        return positions(result)[0]
    return min(positions(result), key=lambda rate: abs(rate - published("unlearn")["rate"]))


def has_untuned(result: Result) -> bool:
    return bool(result.select(f"{UNTUNED}f1"))


@dataclass(frozen=True)
class View:
    """This class holds one case of a result, with its methods as tuned or as untuned."""

    result: Result
    position: Position
    untuned: bool = False

    @property
    def spec(self) -> UnlearnSpec:
        return spec_of(self.result)

    @property
    def at(self) -> dict[str, Any]:
        return {"column" if self.spec.forget == "columns" else "rate": self.position}

    @property
    def methods(self) -> list[str]:
        return [method for method in METHODS if self.find("f1", method)]

    def prefix(self, method: str) -> str:
        return UNTUNED if self.untuned and self.result.select(f"{UNTUNED}f1", method=method) else ""

    def rows(self, metric: str, method: str, **more: Any) -> list[Row]:
        if self.prefix(method) and metric not in OF_A_METHOD:
            return []  # It describes the tuning, or only a forest has it.
        return self.result.select(self.prefix(method) + metric, method=method, **self.at, **more)

    def find(self, metric: str, method: str) -> Row | None:
        return next(iter(self.rows(metric, method)), None)

    def score(self, metric: str, method: str) -> Row:
        return self.rows(metric, method)[0]

    def along_rates(self, metric: str, method: str) -> list[Row]:
        return self.result.series("rate", self.prefix(method) + metric, method=method)

    def detail(self, name: str, method: str) -> Any:
        cases = self.result.details.get(name)
        return cases and cases[positions(self.result).index(self.position)].get(self.prefix(method) + method)

    @property
    def people(self) -> int:
        details = self.result.details
        return details.get("forgotten_people", details["forgotten_rows"])[positions(self.result).index(self.position)]

    @property
    def everyone(self) -> int:
        return self.result.details.get("train_people", self.result.details["train_rows"])

    def runs(self, metric: str, method: str) -> int:
        """Say in how many seeds a method collapsed, or did nothing."""
        row = self.find(metric, method)
        return round(row.value * self.spec.repeats) if row else 0

    def idle(self, method: str) -> bool:
        return self.runs("did_nothing", method) == self.spec.repeats

    def collapsed(self, method: str) -> bool:
        if self.find("collapsed", method):
            return self.runs("collapsed", method) > 0
        return self.score("f1", method).value <= self.score("f1", "constant").value

    def attack(self, method: str) -> Row | None:
        """Return the attack on canaries, unless only the one on ordinary rows finds something."""
        rows = [row for metric in ATTACKS if (row := self.find(metric, method))]
        return next(filter(found, rows), rows[0] if rows else None)

    def closest(self) -> Row | None:
        """Return the least gap to retraining, among methods that did something in most runs and collapsed in none."""
        active = (method for method in self.methods if self.runs("did_nothing", method) < self.spec.repeats / 2)
        able = (method for method in active if not self.collapsed(method))
        return min((self.score("residual", method) for method in able), key=lambda row: row.value, default=None)


def found(attack: Row) -> bool:
    return attack.bounds[0] > 0.5 + CHANCE or attack.bounds[1] < 0.5 - CHANCE


def fidelity(view: View, method: str) -> Verdict:
    f1, figure = view.score("f1", method), f"F1 {value(view.score('f1', method))}"
    if method == "constant":
        return Verdict("Baseline", "", figure)
    if view.collapsed(method):
        count = view.runs("collapsed", method)
        return Verdict("Collapsed", "bad", f"in {count} of {view.spec.repeats}" if count else figure)
    if f1.value < view.score("f1", "retrain").value - COMPETITIVE:
        return Verdict("Worse", "bad", figure)
    return Verdict("Kept", "good", figure)


def forgetting(view: View, method: str) -> Verdict:
    """An attack that fails counts only if it finds the people in the original model."""
    gap, attack, before = view.score("residual", method), view.attack(method), view.attack("original")
    figure = f"AUC {scored(attack)}" if attack else f"gap {value(gap)}"
    variance = view.find("band", "retrain")
    if method == "retrain" or (method == "exact" and gap.value == view.score("test_residual", method).value == 0):
        return Verdict("Exact", "good", figure)
    if attack and found(attack):
        return Verdict("Still found", "bad", figure)
    if view.spec.forget == "columns" and method == "original":
        return Verdict("Still reads it", "bad", figure)
    if variance and gap.value <= variance.bounds[1]:
        return Verdict("Like a retraining", "", figure)
    if before:
        return Verdict("Not found" if found(before) else "Cannot tell", "", figure)
    return Verdict("Differs", "", figure)


def efficiency(view: View, method: str) -> Verdict | None:
    """Cheaper means fewer bytes than retraining."""
    sent, idle = view.find("bytes", method), view.runs("did_nothing", method)
    if not sent or method == "original":
        return None
    if view.idle(method):
        return Verdict("Did nothing", "")
    if idle:
        return Verdict("Did nothing", "", f"in {idle} of {view.spec.repeats}")
    refitted, rounds = view.find("refitted", method), view.score("rounds", method).value
    figure = f"{value(refitted)} of trees" if refitted else counted(round(rounds), "round")
    if method == "retrain":
        return Verdict("Full cost", "", figure)
    cheaper = sent.value < 0.95 * view.score("bytes", "retrain").value
    if not cheaper:
        return Verdict("No cheaper", "bad", figure)
    return Verdict("Cheaper", "" if view.collapsed(method) else "good", figure)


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
            return f"the {people} whose {literal(view.result.details['group'])} {withdraw}"
        case "columns":
            return f"the column **{literal(str(view.position))}** must go"
    return f"{people} {withdraw}"


def plain_answer(view: View) -> str:
    if view.spec.forget == "columns":
        found_it = proxy(view.result, view.position)[2].bounds[0] > 0
        outcome = "**the other columns still give it away**" if found_it else "we could not read it from the others"
        return f"The column {literal(str(view.position))} is gone from the model, and {outcome}."
    people = "One person withdraws" if view.people == 1 else f"{view.people:,} people withdraw"
    attack = view.attack("original")
    if attack and found(attack):
        return f"{people}. Deleting their rows is not enough: **the model still remembers them** until it is changed."
    return f"{people}. **We cannot tell** whether the model forgets them, since no attack here found them in it."


def answer(view: View) -> str:
    aside = _proxy(view) if view.spec.forget == "columns" else _doing_nothing(view)
    return f"When {request(view)}, {_best(view)} {aside}"


def _best(view: View) -> str:
    closest = view.closest()
    if closest and closest["method"] == "exact":
        share = view.score("refitted", "exact")
        refit = {0.0: "dropping its trees", 1.0: "refitting **every tree**"}.get(
            round(share.value, 2), f"refitting **{value(share)} of the trees**"
        )
        return f"{refit} gives **exactly** the retrained forest." if closest.value == 0 else f"{refit} is not exact."
    if closest:
        name, idle = method_name(closest["method"]), view.runs("did_nothing", closest["method"])
        if len(view.methods) > 1:
            name = f"the closest {'untuned ' if view.prefix(closest['method']) else ''}method, {name},"
        sometimes = f" does nothing in {idle} of {view.spec.repeats} runs and" if idle else ""
        return f"{name}{sometimes} ends {headline(closest)} from retraining."
    idle, runs = sum(view.runs("did_nothing", method) for method in view.methods), view.spec.repeats * len(view.methods)
    if all(map(view.collapsed, view.methods)):
        return "**every method collapses** in at least one run."
    untuned = replace(view, untuned=True).closest()
    best = f" Untuned, {method_name(untuned['method'])} ends {scored(untuned)} from retraining." if untuned else ""
    if view.spec.forget == "columns":
        often = "" if idle == runs else f" in {idle} of {runs} runs"
        return f"tuning picks no step{often}: with the column at zero, **fine-tuning does nothing** more.{best}"
    if idle == runs:
        return f"tuning picks no step, so **every method does nothing**.{best}"
    return f"tuning picks no step in {idle} of {runs} runs, where **the method does nothing**.{best}"


def _doing_nothing(view: View) -> str:
    nothing, closest, attack = view.score("residual", "original"), view.closest(), view.attack("original")
    if closest is None or closest["method"] == "exact":
        opening = f"Doing nothing ends {scored(nothing)} away"
    elif closest.exceeds(nothing):
        opening = f"**Doing nothing is closer**, at {scored(nothing)}"
    else:
        opening = f"Doing nothing is **{'further off' if nothing.exceeds(closest) else 'about as close'}**"
        opening += f", at {scored(nothing)}"
    if not attack:
        return f"{opening}."
    whom = "planted people" if attack.metric == "canary_auc" else "those who left"
    outcome = f"**still finds** {whom} in it" if found(attack) else "found nothing in it"
    return f"{opening}, and an attack {outcome} (AUC {value(attack)}, {interval(attack)}; chance is 0.5)."


def proxy(result: Result, column: Position) -> tuple[Row, Row, Row]:
    """Return how well the other columns give this one away, how well a guess does, and the advantage."""
    metric = "accuracy" if result.select("accuracy", column=column) else "nmae"
    read, guess = (result.one(metric, column=column, attack=attack) for attack in ("other_columns", "guess"))
    return read, guess, result.one("advantage", column=column)


def _proxy(view: View) -> str:
    read, guess, advantage = proxy(view.result, view.position)
    does = f"{headline(read)} right" if read.metric == "accuracy" else f"an error of {headline(read)} of its range"
    verdict = (
        "The other columns **give it away**" if advantage.bounds[0] > 0 else "In the other columns we found nothing"
    )
    return f"{verdict}: {does}, against {value(guess)} for a guess."


def variance_note(view: View) -> str:
    variance = view.find("band", "retrain")
    return (
        f"Two honest retrainings differ by up to {number('band', variance.bounds[1])}: the retraining variance."
        if variance
        else ""
    )


def attack_note(view: View) -> str:
    attack = view.find("membership_auc", "original")
    if not attack:
        return ""
    return (
        f"The attack learns from {view.spec.shadows} shadow models, and judges {attack.n} people in each of "
        f"{view.spec.repeats * view.spec.audits} others. It knows everyone else's rows. An AUC far below 0.5 "
        "leaks too, and one near 0.5 means only that this attack found nothing."
    )


def cost(view: View, method: str) -> tuple[str, str]:
    """Return the bytes and the seconds until it settles."""
    return byte_count(view.score("bytes", method).value), f"{view.detail('seconds', method) * 1000:,.2f}\u00a0ms"
