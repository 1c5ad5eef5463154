"""This module draws the charts and tables of a `noise` result."""

from collections.abc import Iterator, Sequence
from typing import Any

from ....base.parts import GREEN, GREY, PINK, Label
from ....results import Result, Row
from ....views.chart import SLIDER, SYMBOLS, Chart, LineChart, axis, error_bars
from ....views.claims import published
from ....views.html import Cell, Html, table
from ....views.words import scored
from ...parts import DEFENCES, GROUP_ATTACKS, MEAN_IMAGE, OTHER_IMAGES
from ...schema import QUALITY
from ...view.scores import PUBLISHED, at_sigma, attackers, label_baseline, mean_image
from ..spec import PAPERS_CUT, spec_of
from . import frontier
from .frontier import Trade

SIGMA_AXES = {
    "accuracy": "Accuracy (higher is better)",
    "agreement": "Unchanged by the noise (higher is better)",
    "adapted_agreement": "Answers kept (higher is better)",
    "psnr": "PSNR, dB (higher is worse)",
}
KEPT = {"adapted_agreement": "Kept by a server that adapts", "agreement": "Kept by one that does not"}
UNADAPTED = Label("agreement", "If the server does not adapt", GREEN)
LEAK_AXES = {
    "images": axis("Image leak: PSNR, dB (further right is worse)"),
    "labels": axis("Labels read, among all classes (further right is worse)", tickformat=".0%"),
    "groups": axis("Two groups told apart: AUC (further right is worse)"),
}


def _ticks(result: Result) -> dict[float, str]:
    return {sigma: f"{sigma:g}" for sigma in spec_of(result).slider_sigmas}


def trade_chart(result: Result, sigma: float, useful: Label) -> Chart:
    """Draw the measure of usefulness and the rebuilt images' likeness, which fall together, on one scale."""
    chart = LineChart("sigma", _ticks(result), "Noise (sigma)", axis("", tickformat=".0%", range=[0, 1.1]))
    likeness = [at_sigma(result, each, "ssim") for each in _ticks(result)]
    chart.line(likeness, Label("ssim", "Likeness of rebuilt photos (lower is more private)", PINK))
    chart.line(result.series("sigma", useful.name, defence="noise"), useful)
    _add_unadapted(chart, result, useful.name)
    chart.level(mean_image(result, "ssim"), "Likeness of a blind guess")
    chart.mark(sigma, at_sigma(result, sigma, "ssim"), result.one(useful.name, defence="noise", sigma=sigma))
    return chart.of(result)


def _add_unadapted(chart: LineChart, result: Result, useful: str) -> None:
    """Draw what a server keeps that does not adapt, as a fainter line beside one that does."""
    if useful == "adapted_agreement":
        chart.line(result.series("sigma", UNADAPTED.name), UNADAPTED, dash="dot", band=False)
        chart.traces[-1]["opacity"] = 0.7


def frontier_chart(result: Result, leak: str, sigma: float | None = None, lowest_accuracy: float = 0) -> Chart:
    measured, baseline = frontier.trades(result, leak), frontier.baseline_score(result, leak)
    chart = Chart(LEAK_AXES[leak], axis(SIGMA_AXES[frontier.usefulness(result)], tickformat=".0%"))
    best = _positions(frontier.best_trades(measured))
    line = {"color": GREY, "width": 1.5}
    chart.add(**best, name="Best trade-offs", mode="lines", line=line, hoverinfo="skip", legendrank=2000)
    for defence in dict.fromkeys(trade.defence for trade in measured):
        _add_defence(chart, defence, [trade for trade in measured if trade.defence == defence])
    chart.upright(baseline, "Baseline")
    if lowest_accuracy:
        chart.level(Row("accuracy", lowest_accuracy), "Lowest accuracy I accept", side="right", anchor="top")
    noisy = (trade for trade in measured if trade.defence in (None, "noise"))
    chart.marker["shapes"] = [_ring(trade) for trade in noisy if (trade.strength or 0) == sigma]
    return chart.of(result)


def _ring(trade: Trade) -> dict[str, Any]:
    place = {"xanchor": trade.leak.value, "yanchor": trade.accuracy.value, "xsizemode": "pixel", "ysizemode": "pixel"}
    label = {"text": f"sigma {trade.strength or 0:g}", "textposition": "top right", "yanchor": "bottom"}
    ring = {"type": "circle", "x0": -11, "x1": 11, "y0": -11, "y1": 11, "line": {"color": SLIDER, "width": 3}}
    return ring | place | {"label": label}


def _positions(trades: Sequence[Trade]) -> dict[str, Any]:
    return {"x": [trade.leak.value for trade in trades], "y": [trade.accuracy.value for trade in trades]}


def _add_defence(chart: Chart, defence: str | None, trades: Sequence[Trade]) -> None:
    colour = DEFENCES[defence].colour if defence else GREY
    for trade in trades:
        chart.record(trade.name, [trade.accuracy, trade.leak])
    hover = [f"{trade.name}<br>Usefulness {scored(trade.accuracy)}<br>Leak {scored(trade.leak)}" for trade in trades]
    chart.add(
        **_positions(trades),
        name=DEFENCES[defence].title if defence else "No defence",
        mode="markers",
        marker={"color": colour, "symbol": SYMBOLS[colour] if defence else "star", "size": 10 if defence else 13},
        error_x=error_bars([trade.leak for trade in trades], colour),
        error_y=error_bars([trade.accuracy for trade in trades], colour),
        hovertext=hover,
        hoverinfo="text",
    )


def sigma_chart(result: Result, metric: str) -> Chart:
    """Draw a measure of usefulness or of the image leak, along the unclipped noise's sigmas."""
    y = axis(SIGMA_AXES[metric], rangemode="tozero", tickformat="" if metric == "psnr" else ".0%")
    chart = LineChart("sigma", _ticks(result), "Noise (sigma)", y)
    if metric != "psnr":
        chart.line(result.series("sigma", metric, defence="noise"), DEFENCES["noise"], "This run")
        _add_unadapted(chart, result, metric)
    else:
        for attacker, label in attackers(result).items():
            chart.line([at_sigma(result, sigma, metric, attacker) for sigma in _ticks(result)], label)
        chart.level(mean_image(result, metric), MEAN_IMAGE.title)
    if result.spec.dataset == "cifar10" and spec_of(result).cut == PAPERS_CUT:
        theirs = published("split")["noise"]
        chart.published(metric, dict(zip(theirs["sigma"], theirs[metric], strict=True)), PUBLISHED)
    return chart.of(result)


def sigma_table(result: Result) -> Html:
    """Draw what each sigma hides and costs, on a network that is not trained."""
    kept = {metric: heading for metric, heading in KEPT.items() if result.select(metric)}
    lines: Iterator[tuple[Cell, ...]] = (
        (
            f"{sigma:g}",
            *(result.one(metric, sigma=sigma) for metric in kept),
            *(at_sigma(result, sigma, metric) for metric in QUALITY),
        )
        for sigma in spec_of(result).slider_sigmas
    )
    baseline = (MEAN_IMAGE.title, *(None for _ in kept), *(mean_image(result, metric) for metric in QUALITY))
    return table(("Sigma", *kept.values(), "PSNR", "SSIM"), [*lines, baseline])


def image_defence_table(result: Result) -> Html:
    lines = [
        (
            trade.name,
            trade.accuracy,
            trade.leak,
            trade.row(result, f"{OTHER_IMAGES.name}_psnr"),
            trade.row(result, "ssim", attacker=trade.leak["attacker"]),
            *(trade.row(result, metric) for metric in ("activation_rms", "snr")),
            trade.row(result, "epsilon") or "None",
        )
        for trade in frontier.trades(result, "images")
    ]
    baseline = (MEAN_IMAGE.title, None, mean_image(result), mean_image(result), mean_image(result, "ssim"))
    signal = ("Size of activations", "Signal to noise", "Epsilon")
    headings = ("Defence", "Accuracy", "PSNR", "From other images", "SSIM", *signal)
    return table(headings, [*lines, (*baseline, *(None for _ in signal))])


def label_defence_table(result: Result, stage: str) -> Html:
    most = result.positions("labelled", "label_accuracy", stage=stage)[-1]
    lines = []
    for trade in frontier.trades(result, "labels"):
        probe = {"attacker": trade.leak["attacker"], "labelled": most, "stage": stage}
        attacks = (trade.row(result, "label_auc", attack=attack, stage=stage) for attack in GROUP_ATTACKS)
        probes = (trade.row(result, metric, **probe) for metric in ("label_auc", "label_accuracy"))
        without = label_baseline(result, most, stage, defence=trade.defence, strength=trade.strength)
        lines.append((trade.name, trade.accuracy, *attacks, *probes, without))
    guess = result.one("label_accuracy", attack="guess", stage=stage, defence=None)
    titles = [f"{attack.title}, AUC" for attack in GROUP_ATTACKS.values()]
    headings = ("Defence", "Accuracy", *titles, "Probe, AUC", "Probe, all classes", "Without gradients")
    return table(headings, [*lines, ("Guessing", None, *("0.5" for _ in titles), "0.5", guess, guess)])
