"""What the two split-learning studies have in common."""

from collections.abc import Callable
from typing import TypeVar

import torch

from .. import stats
from ..data.images import ImageSet
from ..specs import Findings, Row, SplitSpec
from ..work import Checkpoints, Progress
from .batches import DeviceImages
from .gradients import STAGES
from .label_attacks import attack_labels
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
    """Every seed's rows and the pooled ones, with the first seed's pictures and weights."""
    data = DeviceImages.of(images.first(spec.train_images, spec.test_images), device)
    with torch.backends.cudnn.flags(enabled=True, benchmark=True):
        found = {seed: one_seed(spec, data, seed, checkpoints, part) for seed, part in progress.each(spec.seeds)}
    rows = [row.placed(seed=seed) for seed, findings in found.items() for row in findings.rows]
    arithmetic = "bfloat16" if Training(spec, data, spec.seed, "sl").in_bfloat16 else "float32"
    details = {"train_images": len(data.y_train), "test_images": len(data.y_test), "arithmetic": arithmetic}
    return Findings(stats.pool(rows) + rows, details, found[spec.seed].images, found[spec.seed].weights)


def label_rows(
    training: Training, trained: Trained, cuts: tuple[int, ...], checkpoints: Checkpoints, progress: Progress
) -> list[Row]:
    return [
        row
        for stage, part in progress.each(STAGES)
        for row in checkpoints.keep(
            f"labels-{training.name}-{stage}", attack_labels, training, trained, stage, cuts, part
        ).rows
    ]
