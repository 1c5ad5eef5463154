"""This module declares what the results of both split-learning studies hold."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from ..data.images import SIZE
from ..results import Result
from ..results.schema import OWN_PICTURE, Place, Schema, for_each_seed
from .parts import CONTROL, NO_GRADIENT, OTHER_IMAGES, STAGES
from .spec import SplitSpec, spec_of

OWN_PHOTO = f"{OWN_PICTURE}photo"  # A visitor's photo has this name among a result's pictures.
AFTER = "_after_"  # A stage of learning is labelled with the attacker, this, and the number of images seen so far.
QUALITY = ("psnr", "ssim")


class Details(BaseModel):
    train_images: int
    test_images: int
    arithmetic: str
    shapes: list[tuple[int, int, int]]  # Each cut has channels, height and width.


class NoiseDetails(Details):
    labels: list[int] = []  # These are the classes of the test images,
    answers: dict[str, list[int]] = {}  # and these are the trained network's answers for them at each sigma.


def details_of(result: Result) -> Details:
    return Details.model_validate(result.details)


def schema(
    kind: type[SplitSpec],
    rows: Callable[[Result], Iterable[Place]],
    labels: Callable[[Result], list[str]],
    details: type[Details] = Details,
) -> Schema:
    """Make the schema of results that have those rows at each seed, and every picture under each of those labels."""

    def pictures(result: Result) -> list[str]:
        names = [name.removeprefix("original/") for name in result.images if name.startswith("original/")]
        if all(name.startswith(OWN_PICTURE) for name in names):
            return ["original"]  # There is always one that is not a user's own.
        return [f"{label}/{name}" for label in labels(result) for name in names]

    return Schema(kind, lambda result: for_each_seed(result, rows(result)), details, pictures, upgrade=_upgrade)


def _upgrade(result: Result) -> Result:
    """Add the activations' shapes to a result of release 0.1.0, which stored none and always ran its ResNet-18."""
    shapes = [[spec_of(result).width * scale, SIZE // scale, SIZE // scale] for scale in (1, 1, 2, 4)]
    return replace(result, details={"shapes": shapes} | result.details) if result.provenance.revision == 1 else result


def inversion_rows(result: Result, at: dict[str, Any]) -> Iterator[Place]:
    for decoder in spec_of(result).chosen_decoders:
        yield from ((metric, at | {"attack": "inversion", "attacker": decoder}) for metric in QUALITY)


def other_images_rows(result: Result, at: dict[str, Any]) -> Iterator[Place]:
    if result.provenance.revision > 1:
        attack = {"attack": "inversion", "attacker": spec_of(result).best_decoder}
        yield from ((f"{OTHER_IMAGES.name}_{metric}", at | attack) for metric in QUALITY)


def label_rows(result: Result, at: dict[str, Any], stages: Iterable[str] = STAGES) -> Iterator[Place]:
    """List the label attacks' rows. The counts of labelled gradients depend on the data, so the rows tell them."""
    spec = spec_of(result)
    for stage in stages:
        yield "label_accuracy", at | {"attack": "guess", "stage": stage}
        for count in result.positions("labelled", "label_accuracy", stage=stage, cut=at["cut"]) or spec.labelled:
            if result.provenance.revision > 1:
                yield "label_accuracy", at | {"attack": NO_GRADIENT.name, "labelled": count, "stage": stage}
            for probe in spec.chosen_probes:
                yield "label_accuracy", at | {"attack": "probe", "attacker": probe, "labelled": count, "stage": stage}


def controlled_rows(result: Result, at: dict[str, Any]) -> Iterator[Place]:
    """List a decoder's rows on a frozen network, with its control's if it does no better than the mean image."""
    yield from inversion_rows(result, at)
    found, baseline = result.find("psnr", attack="inversion", **at), result.find("psnr", attack="mean_image")
    if found and baseline and result.spec.repeats == 1 and not found.exceeds(baseline):
        yield "psnr", at | {"attack": CONTROL.name}
