"""This module draws charts of an `unlearn` result."""

import math
from dataclasses import replace
from typing import Any

from ...base.parts import GREY
from ...results import Row
from ...views.chart import HEIGHT, SYMBOLS, Chart, LineChart, axis, faint
from ...views.words import percent, scored, value
from ..parts import TITLES, label_of
from ..spec import ATTACKS
from .case import View, positions

# Addresses hold these names, so those that a release offered stay as they are.
MEASURES = {"membership_auc": "Ordinary people", "canary_auc": "Attack", "residual": "Gap", "f1": "Quality"}
AXES = {
    "residual": "Gap to retraining, points ({} is worse)",
    "test_residual": "Gap on test rows, points ({} is worse)",
    "canary_auc": "Attack on planted people, AUC ({} is worse)",
    "membership_auc": "Attack on ordinary people, AUC ({} is worse)",
    "f1": "F1 ({} is better)",
}
DECADES = {
    "type": "log",
    "tickvals": [first * 10.0**power for power in range(-5, 3) for first in (1, 3)],
    "tickformat": "~g",
}
RETRAINING_VARIANCE = "Two retrainings"
FRAMES = 25  # of an animation, at most


def measures(view: View) -> dict[str, str]:
    return {metric: name for metric, name in MEASURES.items() if view.find(metric, "original")}


def subject(metric: str) -> str:
    return AXES[metric].partition(" (")[0].partition(",")[0]


def _scale(view: View, metric: str, side: str, rows: list[Row]) -> tuple[dict[str, Any], float]:
    """Return the axis, and the factor to its unit. Logistic regression's gaps span four decades."""
    title = AXES[metric].format(side).replace(" (", "<br>(")
    if metric in ATTACKS:
        return axis(title, range=[min(0.35, *(row.bounds[0] for row in rows)), 1.03]), 1
    if metric == "f1":
        return axis(title, rangemode="tozero"), 1
    gaps = [100 * row.value for row in rows if row.value > 0]
    if view.spec.model != "logistic" or not gaps:
        return axis(title, rangemode="tozero"), 100
    return axis(title, range=[math.log10(min(gaps) / 2), math.log10(max(gaps) * 2)], **DECADES), 100


def _lines(view: View, metric: str) -> dict[str, tuple[str, str]]:
    """Map each line's name to its metric and method. Retraining has no gap, so its variance stands for it."""
    own = metric.replace("residual", "band")
    first = (
        {TITLES["retrain"] if own == metric else RETRAINING_VARIANCE: (own, "retrain")}
        if view.find(own, "retrain")
        else {}
    )
    return first | {label_of(method).title: (metric, method) for method in ("original", *view.methods)}


def _dash(view: View, method: str) -> str:
    """Choose a line's dashes. There are more methods than colours, so one whose colour is taken is dotted."""
    earlier = view.models[: view.models.index(method)]
    if any(label_of(each).colour == label_of(method).colour for each in earlier):
        return "dot"
    return "dash" if method == "original" else ""


def main_chart(view: View, metric: str) -> Chart:
    return rate_chart(view, metric) if view.spec.forget == "rows" else runs_chart(view, metric)


def rate_chart(view: View, metric: str) -> Chart:
    """Draw a line for each method along the rates. One that tuning always leaves idle has doing nothing's line."""
    views = [replace(view, position=rate) for rate in positions(view.result)]
    lines = {
        name: view.along_rates(*line)
        for name, line in _lines(view, metric).items()
        if not all(each.idle(line[1]) for each in views)
    }
    y, factor = _scale(view, metric, "higher", [row for rows in lines.values() for row in rows])
    ticks = {rate: percent(rate) for rate in positions(view.result)}
    chart = LineChart("rate", ticks, "Share of people who withdraw", y, factor)
    for name, rows in lines.items():
        method = rows[0]["method"]  # seven bands would hide each other, so only the two yardsticks have one
        chart.line(rows, label_of(method), name, dash=_dash(view, method), band=method not in view.methods)
    if metric in ATTACKS:
        chart.level(Row(metric, 0.5), "Chance", side="right", anchor="top")
    if metric == "f1":
        chart.level(view.score("f1", "constant"), TITLES["constant"], side="right", anchor="top")
    chart.mark(view.position)
    return chart.of(view.result)


def runs_chart(view: View, metric: str, height: int = HEIGHT) -> Chart:
    """Draw each seed as a dot beside the mean, so that a collapse shows as one and not as a middling score."""
    lines = _lines(view, metric)
    runs = {name: view.rows(*line, by_seed=True) for name, line in lines.items()}
    x, factor = _scale(
        view, metric, "further right", [row for name, line in lines.items() for row in (view.score(*line), *runs[name])]
    )
    y = axis("", tickvals=list(range(len(lines))), ticktext=list(lines), range=[len(lines) - 0.4, -0.9], showgrid=False)
    chart = Chart(x, y | {"automargin": True}, height, factor, showlegend=False)
    for place, (name, line) in enumerate(lines.items()):
        mean, rows, colour = view.score(*line), runs[name], label_of(line[1]).colour
        chart.add(
            x=[factor * row.value for row in rows],
            y=[place + 0.4 * (index + 0.5) / len(rows) - 0.2 for index in range(len(rows))],
            mode="markers",
            marker={"color": faint(colour, 0.5), "size": 7},
            hovertext=[f"{name}, seed {row['seed']}: {value(row)}" for row in rows],
            hoverinfo="text",
        )
        reach = [factor * bound for bound in mean.bounds]
        chart.add(x=reach, y=[place, place], mode="lines", line={"color": colour, "width": 2}, hoverinfo="skip")
        chart.add(
            x=[factor * mean.value],
            y=[place],
            mode="markers",
            marker={"color": colour, "size": 13, "symbol": SYMBOLS[colour]},
            hovertext=[f"{name}: {scored(mean)}, n = {mean.n:,}"],
            hoverinfo="text",
        )
        chart.record(name, [mean, *rows])
    if metric in ATTACKS:
        chart.upright(Row(metric, 0.5), "Chance")
    if metric == "f1" and (constant := view.find("f1", "constant")):
        chart.upright(constant, TITLES["constant"])
    return chart.of(view.result)


def round_chart(view: View, metric: str, single: str | None = None) -> Chart:
    """Draw the curves, with a button that plays the rounds. `single` names a method whose every run is drawn too."""
    lines = {method: view.curve(metric, method) for method in (*view.methods, "retrain")}
    lines = {method: rows for method, rows in lines.items() if rows}  # A way to train has no rounds after the request.
    last, factor = max(map(len, lines.values())) - 1, 100 if metric == "test_residual" else 1
    highest = factor * max(row.bounds[1] for rows in lines.values() for row in rows)
    y = axis(AXES[metric].format("higher"), range=[0.4, highest + 0.02] if metric in ATTACKS else [0, 1.08 * highest])
    chart = LineChart("round", {round_: str(round_) for round_ in range(last + 1)}, "Round", y, factor, height=400)
    for run in view.f1_curves(single) if single and metric == "f1" else []:
        thin = {"color": faint(label_of(str(single)).colour, 0.55), "width": 1}
        chart.add(x=list(range(len(run))), y=run, mode="lines", line=thin, showlegend=False, hoverinfo="skip")
    for method, rows in lines.items():
        chart.line(rows, label_of(method), dash=_dash(view, method), band=method in (single, "retrain"))
    chart.level(
        view.score(metric, "original"),
        TITLES["original"],
        side="right",
        anchor="top" if metric == "f1" else "bottom",
    )
    if metric == "f1":
        chart.level(view.score("f1", "constant"), TITLES["constant"], side="right", anchor="top")
    return _playable(chart, last).of(view.result)


def _playable(chart: Chart, last: int) -> Chart:
    def until(trace: dict[str, Any], end: int) -> dict[str, Any]:
        points = [(x, y) for x, y in zip(trace["x"], trace["y"], strict=True) if x <= end]
        return {"x": [x for x, _ in points], "y": [round(y, 4) for _, y in points]}

    ends = sorted({round(last * frame / FRAMES) for frame in range(FRAMES + 1)})
    chart.frames = [{"data": [until(trace, end) for trace in chart.traces]} for end in ends]
    timing = {"frame": {"duration": 160, "redraw": False}, "transition": {"duration": 0}, "mode": "immediate"}
    button = {"label": "▶ Play", "method": "animate", "args": [None, timing]}
    place = {"x": 0, "xanchor": "left", "y": -0.08, "yanchor": "top", "pad": {"b": 6}}
    look = {"showactive": False, "bgcolor": faint(GREY, 0.12), "bordercolor": GREY}
    chart.layout["updatemenus"] = [{"type": "buttons", "buttons": [button]} | place | look]
    return chart
