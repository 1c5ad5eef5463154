"""Figures of a `cliff` result."""

import plotly.graph_objects as go

from ..answers.words import NAMES
from ..specs import Result
from .chart import SHARES, LineChart, axis
from .html import Html, icon, table, tag

ATTACKS = ("cascade", "joint", "known_only", "guess")


def recovery_chart(result: Result, k: int) -> go.Figure:
    ticks = {position: str(position) for position in result.positions("k", "accuracy")}
    chart = LineChart("k", ticks, "Attributes known beforehand (K)", axis("Recovered (higher is worse)", **SHARES))
    for attack in ATTACKS:
        rows = result.series("k", "accuracy", attack=attack, attribute=None)
        chart.line(rows, attack, dash={"known_only": "dash", "guess": "dot"}.get(attack, ""))
    chart.mark(k)
    return chart.figure()


def record(result: Result, person: int, k: int, show_known: bool = True) -> Html:
    """One target's row, and what Cascade Probing made of it."""
    shown = result.details["records"][person]
    known = (
        (name, truth, tag("span", "ll-badge ll-known", icon("badge"), "Known") if index < k else _muted("Not known"))
        for index, (name, truth) in enumerate(shown["known"].items())
    )
    hidden = (
        (tag("b", "", name), truth, _recovered(truth, shown["recovered"][k][name], _is_numeric(result, name)))
        for name, truth in shown["hidden"].items()
    )
    return table(("Attribute", "The truth", "The attacker has"), [*(known if show_known else ()), *hidden], "ll-record")


def _muted(text: str) -> Html:
    return tag("span", "ll-muted", text)


def _is_numeric(result: Result, attribute: str) -> bool:
    return bool(result.select("nmae", attribute=attribute))


def _recovered(truth: str, guess: str, numeric: bool) -> Html:
    if numeric:
        return tag("span", "ll-badge", f"About {guess}")
    if guess == truth:
        return tag("span", "ll-badge ll-bad", icon("visibility"), guess, title="Recovered")
    return tag("span", "ll-badge", icon("close"), f"{guess} (wrong)")


def attribute_table(result: Result, k: int) -> Html:
    """In the order in which the cascade recovers them."""
    lines = []
    for name in result.details["orders"][k]:
        metric, measure = (
            ("nmae", "Error, as a share of its range") if _is_numeric(result, name) else ("accuracy", "Accuracy")
        )
        scores = (result.one(metric, attack=attack, k=k, attribute=name) for attack in ATTACKS)
        lines.append((name, measure, *scores, result.one("advantage", attack="cascade", k=k, attribute=name)))
    headings = ("Hidden attribute", "Measure", *(NAMES[attack] for attack in ATTACKS), "Cascade's advantage")
    return table(headings, lines, "ll-record")
