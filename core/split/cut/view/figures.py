"""This module draws the charts and tables of a `cut` result."""

from typing import Any

from ....base.parts import GREEN, GREY, PINK, VIOLET, Label
from ....results import Result
from ....views.chart import SHARES, Chart, LineChart, axis
from ....views.claims import published
from ....views.html import Cell, Html, table
from ....views.words import byte_count
from ...parts import GROUP_ATTACKS, MEAN_IMAGE, METHODS, NO_GRADIENT, PROBES, UNTRAINED
from ...spec import spec_of
from ...view.scores import (
    PUBLISHED,
    attackers,
    by_cut,
    label_baseline,
    label_guess,
    labelled_counts,
    mean_image,
    probe_by_cut,
)

CUT_AXIS = "Cut layer (deeper leaves more on the client)"


def _ticks(result: Result) -> dict[int, str]:
    return {cut: str(cut) for cut in spec_of(result).cuts}


def both_leaks_chart(result: Result, cut: int, attacker: str, labelled: int) -> Chart:
    """Draw both leaks on one scale, each above its own baseline."""
    chart = LineChart("cut", _ticks(result), "Cut layer", axis("", tickformat=".0%", range=[0, 1.1]))
    images, labels = by_cut(result, attacker, "ssim"), probe_by_cut(result, attacker, labelled)
    chart.line(images, Label("ssim", "Likeness of rebuilt photos", PINK))
    chart.line(labels, Label("labels", "Secret labels read", VIOLET))
    baselines = [label_baseline(result, labelled, cut=each).placed(cut=each) for each in spec_of(result).cuts]
    chart.line(baselines, Label("baseline", "Labels guessed anyway", GREY), dash="dash", band=False)
    chart.level(mean_image(result, "ssim"), "Likeness of a blind guess", side="right")
    chart.mark(cut, images[cut - 1], labels[cut - 1])
    return chart.of(result)


def leak_and_work_chart(result: Result, cut: int) -> Chart:
    chart = LineChart("cut", _ticks(result), "Cut layer", axis("", tickformat=".0%", range=[0, 1.1]))
    images, work = by_cut(result, spec_of(result).best_decoder, "ssim"), result.series("cut", "client_share")
    chart.line(images, Label("ssim", "Likeness of rebuilt photos", PINK))
    chart.line(work, Label("work", "Work done on your device", GREEN))
    chart.level(mean_image(result, "ssim"), "Likeness of a blind guess", side="right", anchor="top")
    chart.mark(cut, images[cut - 1], work[cut - 1])
    return chart.of(result)


def cost_table(result: Result) -> Html:
    """Draw what each cut of a frozen network gives away, and what it costs the client."""
    spec = spec_of(result)
    sent = (byte_count(row.value) for row in result.series("cut", "bytes"))
    images, work = by_cut(result, spec.best_decoder), result.series("cut", "client_share")
    lines = zip(_ticks(result).values(), spec.stages, images, work, sent, strict=False)
    baseline = (MEAN_IMAGE.title, None, mean_image(result), None, None)
    headings = ("Cut", "Last stage on the client", "PSNR", "Work on the client", "Sent for an image")
    return table(headings, [*lines, baseline], "ll-stacked")


def image_chart(result: Result, metric: str) -> Chart:
    title = {"psnr": "PSNR, dB (higher is worse)", "ssim": "SSIM (higher is worse)"}[metric]
    chart = LineChart("cut", _ticks(result), CUT_AXIS, axis(title, rangemode="tozero"), height=360)
    for attacker, label in attackers(result).items():
        chart.line(by_cut(result, attacker, metric), label)
    if untrained := result.series("cut", metric, attack="untrained"):
        chart.line(untrained, UNTRAINED, dash="dash")
    chart.level(mean_image(result, metric), MEAN_IMAGE.title)
    if result.spec.dataset == "cifar10":
        chart.published(metric, dict(enumerate(published("split")["cut"][metric], start=1)), PUBLISHED)
    return chart.of(result)


def probe_chart(result: Result, cut: int, stage: str) -> Chart:
    where: dict[str, Any] = {"attack": "probe", "cut": cut, "stage": stage}
    ticks = {count: f"{count:,}" for count in result.positions("labelled", "label_accuracy", **where)}
    chart = LineChart("labelled", ticks, "Labels known beforehand", axis("Labels read (higher is worse)", **SHARES))
    for attacker in reversed(spec_of(result).chosen_probes):
        chart.line(result.series("labelled", "label_accuracy", attacker=attacker, **where), PROBES[attacker])
    if rows := result.series("labelled", "label_accuracy", **where | {"attack": NO_GRADIENT.name}):
        chart.line(rows, NO_GRADIENT, dash="dash")
    chart.level(label_guess(result, stage), "Guessing")
    if result.spec.dataset == "cifar10" and stage == "finished" and published("split")["labelled"] in ticks:
        figure = published("split")["cut"]["label_accuracy"][cut - 1]
        chart.published("label_accuracy", {published("split")["labelled"]: figure}, PUBLISHED)
    return chart.of(result)


def group_table(result: Result, stage: str) -> Html:
    """Draw the two-group AUC of every label attack."""
    spec, most = spec_of(result), labelled_counts(result, stage)[-1]
    attacks: dict[str, dict[str, Any]] = {attack.title: {"attack": name} for name, attack in GROUP_ATTACKS.items()}
    for name in spec.chosen_probes:
        attacks[f"{PROBES[name].title}, {most:,} known"] = {"attacker": name, "labelled": most}
    if result.select("label_auc", attack=NO_GRADIENT.name):
        attacks[NO_GRADIENT.title] = {"attack": NO_GRADIENT.name, "labelled": most}
    lines = (
        (title, *(result.find("label_auc", cut=cut, stage=stage, **where) for cut in spec.cuts))
        for title, where in attacks.items()
    )
    return table(("Attack", *(f"Cut {cut}" for cut in spec.cuts)), lines, "ll-stacked")


def cut_table(result: Result) -> Html:
    labels, most = attackers(result), labelled_counts(result)[-1]
    images = (by_cut(result, name) for name in labels)
    read = probe_by_cut(result, spec_of(result).best_probe, most)
    without = [label_baseline(result, most, cut=cut) for cut in _ticks(result)]
    costs = (result.series("cut", metric, method="sflv1") for metric in ("accuracy", "client_share"))
    lines = zip(_ticks(result).values(), *images, read, without, *costs, strict=True)
    baselines = ("Baseline", *(mean_image(result) for _ in labels), label_guess(result), None, None, None)
    rebuilt = (f"Images: {label.title}" for label in labels.values())
    reading = f"Labels read, with {most:,} known", NO_GRADIENT.title
    headings = ("Cut", *rebuilt, *reading, "Accuracy", "Work on the clients")
    return table(headings, [*lines, baselines], "ll-stacked")


def _cut_of(result: Result, method: str, cut: int) -> int | None:
    """Return the measured cut nearest to the one asked for, or None for a method that has no cut."""
    return min(result.positions("cut", "accuracy", method=method), key=lambda other: abs(other - cut), default=None)


def _methods(result: Result) -> list[str]:
    return [method for method in METHODS if result.select("accuracy", method=method)]


def training_chart(result: Result, cut: int) -> Chart:
    ticks = {round_: str(round_) for round_ in result.positions("round", "accuracy", by_round=True)}
    y = axis("Test accuracy (higher is better)", tickformat=".0%", rangemode="tozero")
    chart = LineChart("round", ticks, "Round", y)
    for method in (method for method in _methods(result) if method != "fl"):
        rows = result.series("round", "accuracy", method=method, cut=_cut_of(result, method, cut))
        chart.line(rows, METHODS[method], "SFLV1 and FL (identical)" if method == "sflv1" else "")
    return chart.of(result)


def method_table(result: Result, cut: int) -> Html:
    lines: list[tuple[Cell, ...]] = []
    for method in _methods(result):
        at = _cut_of(result, method, cut)
        rows = (result.one(metric, method=method, cut=at) for metric in ("accuracy", "bytes", "client_share"))
        lines.append((METHODS[method].title, METHODS[method].about, str(at or ""), *rows))
    return table(("Method", "How it trains", "Cut", "Accuracy", "Sent in all", "Work on the clients"), lines)
