"""This module declares what the results of both split-learning studies hold."""

from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import BaseModel

from ..results import Result
from ..results.schema import OWN_PICTURE, Place
from .parts import CONTROL, NO_GRADIENT, OTHER_IMAGES, STAGES
from .spec import spec_of

QUALITY = ("psnr", "ssim")


class Details(BaseModel):
    train_images: int
    test_images: int
    arithmetic: str
    shapes: list[tuple[int, int, int]] = []  # Each cut has channels, height and width. Release 0.1.0 stored none.
    labels: list[int] = []  # These are the classes of the test images,
    answers: dict[str, list[int]] = {}  # and these are the network's answers for them at each sigma.


def inversion_rows(result: Result, at: dict[str, Any]) -> Iterator[Place]:
    for decoder in spec_of(result).chosen_decoders:
        yield from ((metric, at | {"attack": "inversion", "attacker": decoder}) for metric in QUALITY)


def other_images_rows(result: Result, at: dict[str, Any]) -> Iterator[Place]:
    if result.provenance.revision > 1:
        attack = {"attack": "inversion", "attacker": spec_of(result).best_decoder}
        yield from ((f"{OTHER_IMAGES.name}_{metric}", at | attack) for metric in QUALITY)


def label_rows(result: Result, at: dict[str, Any], stages: Iterable[str] = STAGES) -> Iterator[Place]:
    """The counts of labelled gradients depend on the data, so they are read from the rows. There is at least one."""
    spec = spec_of(result)
    for stage in stages:
        yield "label_accuracy", at | {"attack": "guess", "stage": stage}
        for count in result.positions("labelled", "label_accuracy", stage=stage, cut=at["cut"]) or spec.labelled:
            if result.provenance.revision > 1:
                yield "label_accuracy", at | {"attack": NO_GRADIENT.name, "labelled": count, "stage": stage}
            for probe in spec.chosen_probes:
                yield "label_accuracy", at | {"attack": "probe", "attacker": probe, "labelled": count, "stage": stage}


def pictures(result: Result, labels: list[str]) -> list[str]:
    """List each original picture under every label. There is at least one that is not a user's own."""
    names = [name.removeprefix("original/") for name in result.images if name.startswith("original/")]
    if all(name.startswith(OWN_PICTURE) for name in names):
        return ["original"]
    return [f"{label}/{name}" for label in labels for name in names]


def frozen_rows(result: Result, at: dict[str, Any]) -> Iterator[Place]:
    """A decoder that does no better than the mean image needs its control."""
    yield from inversion_rows(result, at)
    found, baseline = result.find("psnr", attack="inversion", **at), result.find("psnr", attack="mean_image")
    if found and baseline and result.spec.repeats == 1 and not found.exceeds(baseline):
        yield "psnr", at | {"attack": CONTROL.name}
