"""Figures of an `unlearn` result."""

import plotly.graph_objects as go

from ..answers.claims import published
from ..answers.unlearn import METHODS, rates, score
from ..answers.words import NAMES, percent
from ..specs import Result
from .chart import LineChart, axis, colour_of
from .html import Cell, Html, measured, table, tag


def residual_chart(result: Result, rate: float) -> go.Figure:
    y = axis("Gap in points (higher is worse)", rangemode="tozero")
    chart = LineChart("rate", {each: percent(each) for each in rates(result)}, "Share of people who withdraw", y, 100)
    for method in (*METHODS, "original"):
        chart.line(result.series("rate", "residual", method=method), method, dash="dash" * (method == "original"))
    chart.mark(rate)
    return chart.figure()


def round_chart(result: Result, rate: float, metric: str) -> go.Figure:
    title, factor = {"f1": ("F1 (higher is better)", 1), "test_residual": ("Gap on test rows, in points", 100)}[metric]
    ticks = {round_: str(round_) for round_ in result.positions("round", metric, by_round=True, rate=rate)}
    chart = LineChart("round", ticks, "Round", axis(title, rangemode="tozero"), factor)
    for method in (*METHODS, "retrain"):
        chart.line(result.series("round", metric, method=method, rate=rate), method)
    if metric == "f1":
        chart.level(score(result, "f1", "constant", rate).value, NAMES["constant"], side="right")
    return chart.figure()


def crowd(rate: float) -> Html:
    """A hundred dots, in which those who withdraw stand out."""
    dots = (tag("i", "ll-gone" * (index < round(100 * rate))) for index in range(100))
    return tag("div", "ll-crowd", *dots, role="img", aria_label=f"{percent(rate)} of people withdraw")


def scorecard(result: Result, rate: float, brief: bool = False) -> Html:
    """Each answer to the request: how far it is from retraining, and how good the model still is."""
    longest = max(row.value for row in result.select("residual")) or 1
    lines: list[tuple[Cell, ...]] = []
    for method in ("original", *METHODS) if brief else ("retrain", "original", *METHODS):
        gap = score(result, "residual", method, rate)
        bar = tag("span", "ll-bar", style=f"width:{gap.value / longest:.1%};background:{colour_of(method)}")
        quality = [] if brief else [score(result, "f1", method, rate)]
        lines.append((NAMES[method], tag("div", "", measured(gap), bar), *quality))
    return table(("Response", "Gap to retraining", *([] if brief else ["Quality (F1)"])), lines, "ll-scorecard")


def quality_table(result: Result, rate: float) -> Html:
    metrics = {"f1": "F1", "tpr": "Recall (TPR)", "ppv": "Precision (PPV)", "auc": "AUC"}
    theirs = published("unlearn")["f1"].get(result.spec.dataset) if rate == published("unlearn")["rate"] else None
    lines = (
        (
            NAMES[method],
            *(score(result, metric, method, rate) for metric in metrics),
            *([f"{theirs[method]:.3f}" if method in theirs else None] if theirs else []),
        )
        for method in ("retrain", "original", *METHODS, "constant")
    )
    return table(("Model", *metrics.values(), *(["F1 as published"] if theirs else [])), lines)
