"""This module draws the explorer's picture: the people who withdrew, and what each method trades."""

import math
from dataclasses import dataclass
from typing import Self

from ...results import Row
from ...views.html import Html, join, tag
from ..parts import ORDINARY, label_of
from . import sentences, verdicts
from .case import View
from .verdicts import Verdict


def people(view: View, method: str) -> Html:
    """Draw how sure three models are of each person: before, after and retrained. One person is followed by number."""
    is_column, last = view.spec.forget == "columns", view.confidences(view.yardstick)
    stages = {
        "original": ("Before", "it learned from them" if not is_column else "with the column"),
        method: ("After", sentences.method_name(method)),
        "retrain": ("Retrained", "never knew them" if not is_column else "without it"),
    }
    if not view.details.person:
        return Html()
    order = sorted(range(len(last)), key=last.__getitem__)
    goal = _right(last) if view.yardstick == "retrain" else None
    shown = ((name, words) for name, words in stages.items() if name in view.models)
    strips = (_strip(*words, view.confidences(name), order, name, goal) for name, words in shown)
    count = f"{len(last)} of the {view.people:,}" if len(last) < view.people else f"the {len(last)}"
    crowd = f"{len(last)} people" if is_column else f"{count} who withdrew"
    columns = [
        "One person",
        f"A bar each for {crowd}; full is sure and right" if len(last) > 1 else "",
        "People it gets right" if view.details.classes == 2 else "Over 50%",
    ]
    heading = tag(
        "div", "ll-strip", tag("b", "", "How sure is the model?"), *(tag("small", "", each) for each in columns)
    )
    return tag(
        "div", "ll-people", heading, *strips, tag("p", "ll-followed", sentences.followed(view, view.details.person))
    )


def _right(scores: list[float]) -> int:
    return sum(score > 0.5 for score in scores)


def _beside_goal(right: int, goal: int, name: str) -> str:
    """Compare with retraining. Fewer is no better, since a model that never knew these people gets many right."""
    if right == goal:
        return "the goal" if name == "retrain" else "as the goal"
    return f"{right - goal} from memory" if right > goal else f"{goal - right} too few"


def _strip(title: str, note: str, scores: list[float], order: list[int], name: str, goal: int | None) -> Html:
    """Draw one model's bars. A person has the same place in every strip, and the followed one has the first score."""
    bars = (tag("i", "" if index else "ll-one", style=f"--sure:{scores[index]:.0%}") for index in order)
    right = _right(scores)
    compared = "" if goal is None else tag("small", "", _beside_goal(right, goal, name))
    return tag(
        "div",
        "ll-strip ll-tone-" + {"original": "leak", "retrain": "good"}.get(name, "chosen"),
        tag("span", "ll-stage", tag("b", "", title), " ", tag("small", "", note)),
        tag("b", "ll-score", f"{scores[0]:.0%}"),
        tag("span", "ll-crowd", *bars, aria_hidden="true"),
        tag("span", "ll-right", tag("b", "", str(right)), f" of {len(scores)} ", compared),
    )


@dataclass(frozen=True)
class Column:
    """A column of bars has one scale at every position of the slider."""

    metric: str
    question: str
    unit: str
    least: float
    most: float

    @classmethod
    def of(cls, view: View, metric: str, question: str, unit: str, least: float) -> Self:
        rows = (row for name in view.models for row in view.result.select(view.named(metric, name), method=name))
        return cls(metric, question, unit, least, max(least + 0.1, math.ceil(10 * max(row.value for row in rows)) / 10))

    def heading(self) -> Html:
        return tag("span", "ll-column", tag("b", "", self.question), tag("small", "", self.unit))

    def cells(self, row: Row, verdict: Verdict, tone: str) -> Html:
        filled = max(0, row.value - self.least) / (self.most - self.least)
        bar = tag("span", f"ll-bar ll-tone-{tone}", tag("i", "", style=f"width:{filled:.1%}"))
        return join(
            [
                bar,
                tag("b", "ll-figure", sentences.figure(row)),
                tag("span", f"ll-word ll-{verdict.tone or 'plain'}", verdict.word),
            ]
        )


def _columns(view: View) -> tuple[Column, Column]:
    if view.audits:
        first = Column.of(
            view, ORDINARY.name, "Can an attacker pick them out?", "right picks in 100; a coin gets 50", 0.5
        )
    else:
        first = Column.of(view, "test_residual", "How far from retraining?", "gap in its answers, in points", 0)
    if view.usefulness == "f1":
        return first, Column.of(view, "f1", "Is the model still useful?", "F1, out of 100", 0)
    chance = 1 / view.details.classes
    return first, Column.of(
        view,
        view.usefulness,
        "Is the model still useful?",
        f"right answers in 100; guessing gets {100 * chance:.0f}",
        chance,
    )


def three_ways(view: View, method: str) -> Html:
    """Draw the forgetting of doing nothing, of one marked method and of retraining."""
    leak, _ = _columns(view)
    names = {"original": "Only deleting", method: "A shortcut", "retrain": "Retraining"}
    lines = (
        tag(
            "div",
            "ll-trade ll-marked-trade" if name == method else "ll-trade",
            tag("b", "", title),
            leak.cells(view.score(leak.metric, name), verdicts.forgetting(view, name), "leak"),
        )
        for name, title in names.items()
        if name in view.models
    )
    return tag("div", "ll-trades ll-three-ways", leak.heading(), *lines)


def trades(view: View) -> Html:
    """Draw each model's forgetting beside its usefulness. A method's line is the button that chooses it."""
    (leak, use), options = _columns(view), view.methods

    def line(method: str) -> Html:
        name = tag(
            "span",
            "ll-method",
            tag("b", "", label_of(method).title),
            " ",
            tag("small", "", sentences.does(view, method)),
        )
        cells = (
            leak.cells(view.score(leak.metric, method), verdicts.forgetting(view, method), "leak"),
            use.cells(view.score(use.metric, method), verdicts.fidelity(view, method), "good"),
        )
        if method not in options:
            return tag("div", "ll-trade", name, *cells)
        return tag("button", "ll-trade", name, *cells, data_key="method", data_option=str(options.index(method)))

    invitation = "Ways to forget: choose a shortcut" if len(options) > 1 else "Ways to forget"
    first = tag(
        "span", "ll-column", tag("b", "", invitation), tag("small", "", sentences.knows(view) if view.audits else "")
    )
    heading = tag("div", "ll-trade ll-trade-heading", first, leak.heading(), use.heading())
    return tag("div", "ll-trades", heading, *map(line, view.models), role="group", aria_label="Ways to forget")
