"""This module words what a `cut` result says."""

from typing import NamedTuple

from ...results import Result, Row
from ...views.words import in_hundred, scored
from ..photos import Likeness
from ..text import image_finding, image_rows, label_baseline, rebuilds
from .spec import spec_of

USUAL_CUT = 2  # The paper adds its noise here.
NOTICEABLE = 0.05  # A lead of this much over the baseline shows in the picture, whatever its interval.


class Reading(NamedTuple):
    """This is the share of labels that a probe reads, beside its baseline."""

    probe: Row
    baseline: Row


def inversion(result: Result, attacker: str, metric: str = "psnr") -> list[Row]:
    return sorted(image_rows(result, attacker, metric), key=lambda row: row["cut"])


def probe(result: Result, attacker: str, labelled: int, stage: str = "finished") -> list[Row]:
    """Return the scores of that attacker's probe, or of the run's best probe if that attacker has none."""
    spec = spec_of(result)
    name = attacker if attacker in spec.chosen_probes else spec.best_probe
    return result.series("cut", "label_accuracy", attack="probe", attacker=name, labelled=labelled, stage=stage)


def reading(result: Result, cut: int, attacker: str, labelled: int) -> Reading:
    return Reading(
        next(row for row in probe(result, attacker, labelled) if row["cut"] == cut),
        label_baseline(result, labelled, cut=cut),
    )


def plain_answer(likeness: Likeness, labels: Row, baseline: Row) -> str:
    opening = f"The server never gets the photo, {rebuilds(likeness, 'it')}."
    if not labels.exceeds(baseline) and labels.value > baseline.value + NOTICEABLE:
        return f"{opening} This run is too small to tell whether its replies give away its secret labels."
    if not labels.exceeds(baseline):
        return f"{opening} We found no sign that its replies give away its own secret labels."
    share = f"**{in_hundred(labels.value)} in 100**"
    return f"{opening} Its replies let the device read {share} of the server's secret labels."


def label_line(result: Result, labels: Row, baseline: Row) -> str:
    without = "without gradients" if baseline["labelled"] else "by guessing"
    return (
        f"Labels, a second setting: a client with the images, its own half and {labels['labelled']:,} labels reads "
        f"{scored(labels)} of {labels.n:,} from the gradients, and {scored(baseline)} {without}."
    )


def finding(result: Result, cut: int, attacker: str, labelled: int) -> str:
    image, labels = inversion(result, attacker)[cut - 1], reading(result, cut, attacker, labelled)
    return f"At **cut {cut}**, a server that {image_finding(result, image)} {label_line(result, *labels)}"
