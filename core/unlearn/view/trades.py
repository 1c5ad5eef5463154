"""This module draws forgetting against usefulness: each method as a point, and its settings as a curve."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...base.parts import GREEN, GREY, PINK
from ...results import Row
from ...views.chart import SLIDER, SYMBOLS, Chart, axis, faint
from ...views.html import Cell, Html, table
from ...views.words import in_hundred, scored
from ..parts import METHODS, ORDINARY, label_of
from ..spec import TRADE
from .case import View
from .sentences import title

TITLE = "Forgetting against usefulness"
USEFUL = {"balanced_accuracy": "The model's right answers in 100", "f1": "The model's F1, out of 100"}
LEAKY = {ORDINARY.name: "Attacker's right picks in 100", "test_residual": "Gap to retraining, in points"}


@dataclass(frozen=True)
class Point:
    name: str
    useful: Row
    leak: Row

    @property
    def hover(self) -> str:
        return f"{self.name}: usefulness {scored(self.useful)}, leak {scored(self.leak)}"


def _leak(view: View) -> str:
    return ORDINARY.name if view.audits else "test_residual"


def point(view: View, method: str) -> Point:
    return Point(title(view, method), view.score(view.usefulness, method), view.score(_leak(view), method))


def settings(view: View, method: str) -> list[Point]:
    """Return a point for each setting of a method's knob that was attacked, the mildest first."""
    useful, leak = (
        view.result.series("strength", TRADE + metric, method=method, **view.at)
        for metric in ("balanced_accuracy", ORDINARY.name)
    )
    if not leak or not (knob := METHODS[method].knob):
        return []
    points = [Point(f"{knob.title}: {one['strength']:g}", one, other) for one, other in zip(useful, leak, strict=True)]
    return points if knob.mildest < knob.strongest else points[::-1]


def curve(view: View, method: str) -> list[Point]:
    """Return a method's whole trade: along its knob if it has one, and otherwise round by round."""
    by_round = zip(view.curve(view.usefulness, method), view.curve(_leak(view), method), strict=False)
    return settings(view, method) or [Point(f"Round {useful['round']}", useful, leak) for useful, leak in by_round]


def chart(view: View, method: str) -> Chart:
    """Draw every method as a dot, and the chosen one with its curve. The axes hold still as the slider moves."""
    drawn = _empty(view, showlegend=False)
    _add(drawn, "Other methods", [point(view, each) for each in view.methods], "markers", faint(GREY, 0.6), 8)
    _add(drawn, f"{label_of(method).title}, each setting", curve(view, method), "lines+markers", faint(SLIDER, 0.7), 5)
    colours = {"original": PINK, "retrain": GREEN} | {method: SLIDER}
    marked = {name: point(view, name) for name in colours if name in view.models}
    for name, each in marked.items():
        _add(drawn, each.name, [each], "markers", colours[name], 14)
        _label(drawn, each, below=name != "original" and (name == "retrain" or _near(each, marked["original"])))
    return drawn.of(view.result)


def every_curve(view: View) -> Chart:
    """Draw the curve of each tuned method, with a ring on the setting that was chosen."""
    drawn = _empty(view, height=440)
    for method in (each for each in view.methods if settings(view, each)):
        label, dash = label_of(method), "dot" if METHODS[method].beforehand or method == "shrink" else "solid"
        _add(drawn, label.title, settings(view, method), "lines+markers", label.colour, 7, SYMBOLS[label.colour], dash)
        _add(drawn, f"{label.title}, as tuned", [point(view, method)], "markers", label.colour, 17, "circle-open")
        drawn.traces[-1]["showlegend"] = False
    for name in ("original", "retrain"):
        _add(drawn, label_of(name).title, [point(view, name)], "markers", label_of(name).colour, 13, "star")
    return drawn.of(view.result)


def settings_table(view: View) -> Html:
    def line(method: str, each: Point) -> tuple[Cell, ...]:
        at, chosen = each.useful.at, view.score("chosen_strength", method).value == each.useful["strength"]
        named = view.result.find(TRADE + ORDINARY.named, **at)
        return label_of(method).title, each.name, each.useful, each.leak, named, "Chosen" if chosen else ""

    headings = ("Method", "Setting", "Right answers", "AUC", "Named with confidence", "Tuning")
    return table(headings, (line(method, each) for method in view.methods for each in settings(view, method)))


def note(view: View, method: str) -> str:
    """Say how to read the chart, and what its line is."""
    easier = " Here the attacker only picks which of two people was in the data." if view.audits else ""
    corner = f"**Lower right is best.**{easier} Grey dots are other methods."
    if view.idle(method):
        return f"{corner} No setting of this one helped without harm, so **tuning chose to do nothing**."
    if settings(view, method):
        return f"{corner} The line has this one's other settings."
    return f"{corner} The line follows this one round by round." if curve(view, method) else corner


def _empty(view: View, **layout: Any) -> Chart:
    x, y = _axis(view, view.usefulness, USEFUL), _axis(view, _leak(view), LEAKY)
    drawn = Chart(x | {"showgrid": True}, y, factor=100, **layout)
    if view.audits:
        drawn.level(Row(ORDINARY.name, 0.5), "A coin", anchor="top")
    return drawn


def _axis(view: View, metric: str, titles: dict[str, str]) -> dict[str, Any]:
    result = view.result
    rows = [row for name in view.models for row in result.select(view.named(metric, name), method=name)]
    rows += result.select(TRADE + metric) if TRADE + metric in result.spec.metrics else []
    values = [100 * row.value for row in rows] + ([50] if metric == ORDINARY.name else [])
    least, most = min(values), max(values)
    margin = 0.14 * (max(most - least, 0 if metric == "test_residual" else 10) or 1)
    return axis(titles[metric], range=[least - margin, most + margin])


def _add(
    drawn: Chart,
    name: str,
    points: Sequence[Point],
    mode: str,
    colour: str,
    size: int,
    symbol: str = "circle",
    dash: str = "solid",
) -> None:
    drawn.record(name, [row for each in points for row in (each.useful, each.leak)])
    drawn.add(
        x=[100 * each.useful.value for each in points],
        y=[100 * each.leak.value for each in points],
        name=name,
        mode=mode,
        line={"color": colour, "width": 2, "dash": dash},
        marker={"color": colour, "size": size, "symbol": symbol, "line": {"width": 2 * symbol.endswith("open")}},
        hovertext=[each.hover for each in points],
        hoverinfo="text",
    )


def _near(one: Point, other: Point) -> bool:
    return abs(one.leak.value - other.leak.value) < 0.03


def _label(drawn: Chart, each: Point, below: bool) -> None:
    """Name a point. One near an edge has its name towards the middle."""
    low, high = drawn.layout["xaxis"]["range"]
    x, figure = 100 * each.useful.value, f": {in_hundred(each.leak.value)}" if each.leak.metric.endswith("auc") else ""
    side = ("left", "center", "center", "right")[int(4 * (x - low) / (high - low))]
    place = {"x": x, "y": 100 * each.leak.value, "yshift": -17 if below else 17, "xanchor": side, "showarrow": False}
    shift = {"left": -12, "center": 0, "right": 24}[side]
    drawn.layout["annotations"].append({"text": f"<b>{each.name}{figure}</b>", "xshift": shift} | place)
