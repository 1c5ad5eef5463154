"""Figures of a `cut` result."""

from typing import Any

from ..answers.claims import published
from ..answers.cut import attackers, inversion, label_guess, labelled_counts, mean_image, probe
from ..answers.words import NAMES
from ..specs import CUTS, Result
from .chart import GOLD, GREEN, SHARES, Chart, LineChart, axis
from .html import Cell, Html, table

TICKS = {cut: str(cut) for cut in CUTS}
CUT_AXIS = "Cut layer (deeper leaves more on the client)"
METHODS = {
    "centralized": "All images go to one machine",
    "fl": "Clients train whole copies, which are averaged",
    "sl": "Split; clients take turns with one model",
    "sflv1": "Split; both halves are averaged",
    "sflv2": "Split; only the clients' half is averaged",
}


def both_leaks_chart(result: Result, cut: int, attacker: str, labelled: int) -> Chart:
    """The axes are set so that both blind guesses lie on one line."""
    blind, guess = mean_image(result).value, label_guess(result).value
    top = max(row.value for row in result.select("psnr", attack="inversion")) + 2
    bottom = blind - (top - blind) * guess / (SHARES["range"][1] - guess)
    images = axis("Images, dB (higher is worse)", range=[bottom, top])
    labels = axis("Labels read (higher is worse)", overlaying="y", side="right", showgrid=False, dtick=0.25, **SHARES)
    chart = LineChart("cut", TICKS, CUT_AXIS, images, yaxis2=labels, margin={"l": 56, "r": 64, "t": 8, "b": 0})
    chart.line(inversion(result, attacker), attacker, "Images, by the server (left)", GOLD)
    chart.line(
        probe(result, attacker, labelled),
        attacker,
        f"Labels, by a client who knows {labelled:,} (right)",
        GREEN,
        yaxis="y2",
    )
    chart.level(blind, "Blind guess, for both")
    chart.mark(cut)
    return chart.of(result)


def image_chart(result: Result, metric: str) -> Chart:
    title = {"psnr": "PSNR, dB (higher is worse)", "ssim": "SSIM (higher is worse)"}[metric]
    chart = LineChart("cut", TICKS, CUT_AXIS, axis(title, rangemode="tozero"), height=360)
    for attacker in attackers(result):
        chart.line(inversion(result, attacker, metric), attacker)
    chart.line(result.series("cut", metric, attack="untrained"), "untrained", dash="dash")
    chart.level(mean_image(result, metric).value, NAMES["mean_image"])
    if result.spec.dataset == "cifar10":
        chart.published(metric, dict(zip(CUTS, published("split")["cut"][metric], strict=True)))
    return chart.of(result)


def probe_chart(result: Result, cut: int, stage: str) -> Chart:
    where: dict[str, Any] = {"attack": "probe", "cut": cut, "stage": stage}
    ticks = {count: f"{count:,}" for count in result.positions("labelled", "label_accuracy", **where)}
    chart = LineChart("labelled", ticks, "Labels known beforehand", axis("Labels read (higher is worse)", **SHARES))
    for attacker in attackers(result):
        chart.line(result.series("labelled", "label_accuracy", attacker=attacker, **where), attacker)
    chart.level(label_guess(result, stage).value, "Guessing")
    if result.spec.dataset == "cifar10" and stage == "finished" and published("split")["labelled"] in ticks:
        figure = published("split")["cut"]["label_accuracy"][cut - 1]
        chart.published("label_accuracy", {published("split")["labelled"]: figure})
    return chart.of(result)


def group_table(result: Result, stage: str) -> Html:
    """The two-group AUC of every label attack."""
    most = result.positions("labelled", "label_accuracy", stage=stage)[-1]
    attacks: dict[str, dict[str, Any]] = {NAMES[attack]: {"attack": attack} for attack in ("norm", "direction")}
    for attacker in attackers(result)[::-1]:
        attacks[f"{NAMES[attacker].replace('attack', 'probe')}, {most:,} known"] = {
            "attacker": attacker,
            "labelled": most,
        }
    lines = (
        (name, *(next(iter(result.select("label_auc", cut=cut, stage=stage, **where)), None) for cut in CUTS))
        for name, where in attacks.items()
    )
    return table(("Attack", *(f"Cut {cut}" for cut in CUTS)), lines, "ll-stacked")


def cut_table(result: Result) -> Html:
    best, most = attackers(result)[0], labelled_counts(result)[-1]
    costs = (result.series("cut", metric, method="sflv1") for metric in ("accuracy", "client_share"))
    lines = zip(map(str, CUTS), inversion(result, best), probe(result, best, most), *costs, strict=True)
    blind = ("Blind guess", mean_image(result), label_guess(result), None, None)
    return table(
        ("Cut", "Images", f"Labels read, with {most:,} known", "Accuracy", "Work on the clients"), [*lines, blind]
    )


def _cut_of(result: Result, method: str, cut: int) -> int | None:
    """The measured cut nearest to the one asked for, or None for a method that has no cut."""
    return min(result.positions("cut", "accuracy", method=method), key=lambda other: abs(other - cut), default=None)


def _methods(result: Result) -> list[str]:
    return [method for method in METHODS if result.select("accuracy", method=method)]


def training_chart(result: Result, cut: int) -> Chart:
    ticks = {round_: str(round_) for round_ in result.positions("round", "accuracy", by_round=True)}
    chart = LineChart(
        "round", ticks, "Round", axis("Test accuracy (higher is better)", tickformat=".0%", rangemode="tozero")
    )
    for method in (method for method in _methods(result) if method != "fl"):
        rows = result.series("round", "accuracy", method=method, cut=_cut_of(result, method, cut))
        chart.line(rows, method, "SFLV1 and FL (identical)" if method == "sflv1" else "")
    return chart.of(result)


def method_table(result: Result, cut: int) -> Html:
    lines: list[tuple[Cell, ...]] = []
    for method in _methods(result):
        at = _cut_of(result, method, cut)
        rows = (result.one(metric, method=method, cut=at) for metric in ("accuracy", "bytes", "client_share"))
        lines.append((NAMES[method], METHODS[method], str(at or ""), *rows))
    return table(("Method", "How it trains", "Cut", "Accuracy", "Sent in all", "Work on the clients"), lines)
