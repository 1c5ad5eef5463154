"""This module draws one method's forgetting and usefulness round by round, in two panels."""

import math
from typing import Any

from ...base.parts import GREEN, GREY, PINK, Label
from ...results import Row
from ...views.chart import LineChart, axis
from ..parts import ORDINARY, TITLES
from .case import View
from .sentences import figure

PANELS = {"y": (0.56, 0.93), "y2": (0, 0.35)}  # These are shares of the height.
HEADINGS = {
    ORDINARY.name: "The attacker's right picks in 100",
    "test_residual": "Gap to retraining, in points",
    "balanced_accuracy": "The model's right answers in 100",
    "f1": "The model's F1, out of 100",
}
LEFT, STAYED = Label("left", "Withdrew", PINK), Label("stayed", "Stayed", GREY)


def has_curves(view: View, method: str) -> bool:
    return bool(view.curve("f1", method))


def curves_chart(view: View, method: str) -> LineChart:
    leak = ORDINARY.name if view.curve(ORDINARY.name, method) else "test_residual"
    use = view.usefulness if view.curve(view.usefulness, method) else "f1"
    last = len(view.curve(use, method)) - 1
    ticks = {round_: str(round_) for round_ in range(last + 1)}
    chart = LineChart(
        "round", ticks, "Round", _panel(view, method, leak, "y"), 100, yaxis2=_panel(view, method, use, "y2")
    )
    every = math.ceil(last / 25) * (5 if last > 5 else 1)
    chart.layout["xaxis"] |= {
        "anchor": "y2",
        "tickvals": list(ticks)[::every],
        "ticktext": list(ticks.values())[::every],
    }
    chart.layout |= {"margin": {"l": 28, "r": 26, "t": 4, "b": 0}, "showlegend": leak == ORDINARY.name}
    chart.layout["legend"] |= {"y": PANELS["y"][0] - 0.005, "yanchor": "top"}
    if leak == ORDINARY.name:
        chart.line(view.curve(ORDINARY.control, method), STAYED, dash="dash", band=False)
        chart.level(Row(leak, 0.5), "A coin", anchor="top")
    _draw(chart, view.curve(leak, method), view.score(leak, method), LEFT, "y", leak)
    _draw(chart, view.curve(use, method), view.score(use, method), Label(use, HEADINGS[use], GREEN), "y2", use)
    chart.traces[-1]["showlegend"] = False
    chart.level(view.score(use, "retrain"), TITLES["retrain"], "y2", side="right")
    chart.level(view.score(use, "constant"), TITLES["constant"], "y2", anchor="top")
    return chart.of(view.result)


def _panel(view: View, method: str, metric: str, name: str) -> dict[str, Any]:
    """Return a panel's axis. It spans every position of the slider, so that the lines move and the axes do not."""
    controls = [ORDINARY.control] if metric == ORDINARY.name else []
    rows = [
        row
        for each in (metric, *controls)
        for row in view.result.select(view.named(each, method), by_round=True, method=method)
    ]
    rows += view.result.select(metric, method="retrain") + view.result.select(metric, method="constant")
    least, most = (100 * extreme(row.value for row in rows) for extreme in (min, max))
    margin = 0.25 * (max(most - least, 10) if metric != "test_residual" else most or 1)
    lowest = 0 if metric == "test_residual" else min(least, 50) - margin
    return axis("", domain=PANELS[name], range=[lowest, most + margin], nticks=5)


def _draw(chart: LineChart, rows: list[Row], end: Row, label: Label, yaxis: str, metric: str) -> None:
    """Draw a panel's line, with its heading above it and its last value beside it."""
    chart.line(rows, label, HEADINGS[metric] if metric == "test_residual" else "", yaxis=yaxis, band=yaxis == "y")
    note = {"xref": "paper", "xanchor": "left", "showarrow": False}
    chart.layout["annotations"] += [
        note
        | {"text": f"<b>{HEADINGS[metric]}</b>", "x": 0, "yref": "paper", "y": PANELS[yaxis][1], "yanchor": "bottom"},
        note | {"text": f"<b>{figure(end)}</b>", "x": 1, "yref": yaxis, "y": 100 * end.value},
    ]
