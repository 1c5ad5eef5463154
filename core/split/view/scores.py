"""This module finds the scores and the baselines that the split-learning studies show."""

from typing import Any

from ...base.parts import Label
from ...data.images import CLASSES
from ...results import Result, Row
from ..parts import DECODERS, NO_GRADIENT, OTHER_IMAGES, SIMULATOR
from ..spec import spec_of

PAPERS_WIDTH = 64
PUBLISHED = f"Published, at width {PAPERS_WIDTH}"


def classes(result: Result) -> int:
    return result.provenance.origin.classes if result.provenance.origin else CLASSES


def attackers(result: Result) -> dict[str, Label]:
    """Return the attackers of images, starting with the one whose pictures are shown first."""
    spec = spec_of(result)
    names = sorted(spec.chosen_decoders, key=lambda name: name != spec.best_decoder)
    labels: list[Label] = [DECODERS[name] for name in names]
    if result.select(f"{OTHER_IMAGES.name}_psnr"):
        labels.append(OTHER_IMAGES)
    if result.select("psnr", attack=SIMULATOR.name):
        labels.append(SIMULATOR)
    return {label.name: label for label in labels}


def image_rows(result: Result, attacker: str, metric: str = "psnr", **where: Any) -> list[Row]:
    if attacker == OTHER_IMAGES.name:
        return result.select(f"{attacker}_{metric}", **where)
    if attacker == SIMULATOR.name:
        return result.select(metric, attack=attacker, **where)
    return result.select(metric, attack="inversion", attacker=attacker, **where)


def labelled_counts(result: Result, stage: str = "finished") -> list[int]:
    return result.positions("labelled", "label_accuracy", stage=stage)


def mean_image(result: Result, metric: str = "psnr") -> Row:
    return result.select(metric, attack="mean_image")[0]


def label_guess(result: Result, stage: str = "finished") -> Row:
    return next(row for row in result.select("label_accuracy", attack="guess", stage=stage) if not row["defence"])


def label_baseline(result: Result, labelled: int, stage: str = "finished", **where: Any) -> Row:
    """Return the better way to read labels without gradients. Release 0.1.0 measured only the guess."""
    found = result.select("label_accuracy", attack=NO_GRADIENT.name, labelled=labelled, stage=stage, **where)
    return max([label_guess(result, stage), *found], key=lambda row: row.value)


def by_cut(result: Result, attacker: str, metric: str = "psnr") -> list[Row]:
    return sorted(image_rows(result, attacker, metric), key=lambda row: row["cut"])


def probe_by_cut(result: Result, attacker: str, labelled: int) -> list[Row]:
    """Return the scores of that attacker's probe, or of the run's best probe if that attacker has none."""
    spec = spec_of(result)
    name = attacker if attacker in spec.chosen_probes else spec.best_probe
    return result.series("cut", "label_accuracy", attack="probe", attacker=name, labelled=labelled, stage="finished")


def accuracy_at(result: Result, sigma: float) -> Row:
    return result.one("accuracy", defence="noise", sigma=sigma)


def at_sigma(result: Result, sigma: float, metric: str = "psnr", attacker: str | None = None) -> Row:
    return image_rows(result, attacker or spec_of(result).best_decoder, metric, defence="noise", sigma=sigma)[0]
