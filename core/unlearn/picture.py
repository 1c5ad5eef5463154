"""This module draws the explorer's picture: the people who withdrew, and what each method trades."""

import math
from dataclasses import dataclass
from typing import Self

from ..results import Row
from ..views.html import Html, join, tag
from ..views.words import counted
from . import text, verdicts
from .parts import ORDINARY, label_of
from .verdicts import Verdict
from .view import View

GOLDEN = (math.sqrt(5) - 1) / 2  # Its multiples spread dots evenly over a strip's height.


def people(view: View, method: str) -> Html:
    """Draw a dot for each person at the model's confidence in them: before, after and in the retrained model."""
    stages = {
        "original": ("Before", "the model that learned from them"),
        method: ("After", label_of(method).title),
        "retrain": (
            "Retrained",
            "never had the column" if view.spec.forget == "columns" else "a model that never saw them",
        ),
    }
    strips = [_strip(*words, scores, name) for name, words in stages.items() if (scores := view.confidences(name))]
    if not strips:
        return Html()
    count, whom = len(view.confidences("original")), "" if view.spec.forget == "columns" else " who withdrew"
    dots = f"Each dot is a person{whom}" + (f"; {count} are shown." if count < view.people else ".")
    heading = tag("p", "", tag("b", "", "How sure is the model of the true answer? "), dots if count > 1 else "")
    scale = tag(
        "div",
        "ll-strip ll-scale",
        tag("span"),
        tag("span", "", *map(_span, ("surely wrong", "unsure", "surely right"))),
    )
    followed = tag("p", "ll-followed", tag("i", "ll-one"), text.followed(view))
    return tag("div", "ll-people", heading, *strips, scale, followed)


def _span(words: str) -> Html:
    return tag("span", "", words)


def _strip(title: str, note: str, scores: list[float], name: str) -> Html:
    first, *others = scores
    dots = (
        tag("i", "", style=f"left:{score:.1%};top:{15 + 70 * (index * GOLDEN % 1):.0f}%")
        for index, score in enumerate(others)
    )
    track = tag("span", "ll-track-of-dots", *dots, tag("i", "ll-one", style=f"left:{first:.1%}"))
    tone = {"original": "ll-tone-leak", "retrain": "ll-tone-good"}.get(name, "ll-tone-chosen")
    name_and_note = tag("span", "ll-stage", tag("b", "", title), " ", tag("small", "", note))
    return tag("div", f"ll-strip {tone}", name_and_note, track, tag("b", "ll-score", f"{first:.0%}"))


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
        rows = (row for name in view.models for row in view.result.select(view.prefix(name) + metric, method=name))
        return cls(metric, question, unit, least, max(least + 0.1, math.ceil(10 * max(row.value for row in rows)) / 10))

    def heading(self) -> Html:
        return tag("span", "ll-column", tag("b", "", self.question), tag("small", "", self.unit))

    def cells(self, row: Row, verdict: Verdict, tone: str) -> Html:
        filled = max(0, row.value - self.least) / (self.most - self.least)
        bar = tag("span", f"ll-bar ll-tone-{tone}", tag("i", "", style=f"width:{filled:.1%}"))
        return join(
            [
                bar,
                tag("b", "ll-figure", str(text.of_100(row))),
                tag("span", f"ll-word ll-{verdict.tone or 'plain'}", verdict.word),
            ]
        )


def _columns(view: View) -> tuple[Column, Column]:
    if view.audits:
        first = Column.of(
            view, ORDINARY.name, "Can an attacker pick them out?", "right picks in 100; a coin gets 50", 0.5
        )
    else:
        first = Column.of(view, "residual", "How far from retraining?", "gap in its answers, in points", 0)
    if view.usefulness == "f1":
        return first, Column.of(view, "f1", "Is the model still useful?", "F1, out of 100", 0)
    chance = 1 / view.result.details.get("classes", 2)
    return first, Column.of(
        view,
        view.usefulness,
        "Is the model still useful?",
        f"right answers in 100; guessing gets {100 * chance:.0f}",
        chance,
    )


def trades(view: View, choosable: bool = True) -> Html:
    """Draw each model's forgetting beside its usefulness. A method's line is the button that chooses it."""
    (leak, use), options = _columns(view), view.methods if choosable else []

    def line(method: str) -> Html:
        name = tag(
            "span",
            "ll-method",
            tag("b", "", label_of(method).title),
            " ",
            tag("small", "", text.does(view, method).lower()),
        )
        cells = (
            leak.cells(view.score(leak.metric, method), verdicts.forgetting(view, method), "leak"),
            use.cells(view.score(use.metric, method), verdicts.fidelity(view, method), "good"),
        )
        if method not in options:
            return tag("div", "ll-trade", name, *cells)
        return tag("button", "ll-trade", name, *cells, data_key="method", data_option=str(options.index(method)))

    invitation = f"Choose one of {counted(len(options), 'shortcut')}" if len(options) > 1 else ""
    first = tag("span", "ll-column", tag("b", "", "Ways to forget"), tag("small", "", invitation))
    heading = tag("div", "ll-trade ll-trade-heading", first, leak.heading(), use.heading())
    return tag("div", "ll-trades", heading, *map(line, view.models), role="group", aria_label="Ways to forget")
