"""This module holds what the two split-learning studies have in common."""

from collections.abc import Callable
from typing import TypeVar

import torch

from ...base import stats
from ...base.progress import Progress
from ...data.images import ImageSet
from ...results import Findings, Row
from ...results.checkpoints import Checkpoints
from ..parts import STAGES
from ..spec import SplitSpec
from .batches import DeviceImages
from .label_attacks import attack_labels
from .network import measure_shapes
from .training import Trained, Training

S = TypeVar("S", bound=SplitSpec)


def over_seeds(
    one_seed: Callable[[S, DeviceImages, int, Checkpoints, Progress], Findings],
    spec: S,
    images: ImageSet,
    device: torch.device,
    checkpoints: Checkpoints,
    progress: Progress,
) -> Findings:
    """Return every seed's rows and the pooled ones, with the first seed's pictures and weights."""
    spare = images.beyond(spec.train_images, spec.test_images, spec.decoder_images)
    data = DeviceImages.of(images.first(spec.train_images, spec.test_images), device, spare)
    training = Training(spec, data, spec.seed, "sl")
    arithmetic = "bfloat16" if training.in_bfloat16 else "float32"
    checkpoints.insist(arithmetic=arithmetic)
    details = {
        "train_images": len(data.y_train),
        "test_images": len(data.y_test),
        "arithmetic": arithmetic,
        "shapes": [list(shape) for shape in measure_shapes(training.new_network()).values()],
    }
    found = {seed: one_seed(spec, data, seed, checkpoints, part) for seed, part in progress.each(spec.seeds)}
    rows = [row.placed(seed=seed) for seed, findings in found.items() for row in findings.rows]
    first = found[spec.seed]
    return Findings(stats.pool(rows) + rows, details | first.details, first.images, first.weights)


def label_rows(
    training: Training, trained: Trained, cuts: tuple[int, ...], checkpoints: Checkpoints, progress: Progress
) -> list[Row]:
    return [
        row
        for stage, part in progress.each(list(STAGES))
        for row in checkpoints.keep(
            f"labels-{training.name}-{stage}", attack_labels, training, trained, stage, cuts, part
        ).rows
    ]
