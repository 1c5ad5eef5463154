"""This module runs a study once for each seed, and pools what the runs found."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import torch

from ...base import stats
from ...base.progress import Progress
from ...data.images import ImageSet
from ...results import Findings
from ...results.checkpoints import Checkpoints
from ..schema import Details
from ..spec import SplitSpec
from .batches import DeviceImages
from .network import Shape, in_bfloat16, measure_shapes
from .training import Training


def pooled(one_seed: Callable[[int, Progress], Findings], spec: SplitSpec, progress: Progress) -> Findings:
    """Return every seed's rows and the pooled ones, with the first seed's details, pictures and weights."""
    found = {seed: one_seed(seed, part) for seed, part in progress.each(spec.seeds)}
    rows = [row.placed(seed=seed) for seed, each in found.items() for row in each.rows]
    return replace(found[spec.seed], rows=stats.pool(rows) + rows)


def pool_seeds(
    one_seed: Callable[[int, Progress], Findings],
    spec: SplitSpec,
    data: DeviceImages,
    shapes: Sequence[Shape],
    checkpoints: Checkpoints,
    progress: Progress,
) -> Findings:
    """Pool a study of images, and add its sizes to the details."""
    arithmetic = "bfloat16" if in_bfloat16(spec, data.device) else "float32"  # A frozen network runs in float32.
    checkpoints.insist(arithmetic=arithmetic)
    details = Details(
        train_images=len(data.y_train), test_images=len(data.y_test), arithmetic=arithmetic, shapes=list(shapes)
    )
    found = pooled(one_seed, spec, progress)
    return replace(found, details=details.model_dump(mode="json") | found.details)


def over_seeds(
    one_seed: Callable[..., Findings],
    spec: SplitSpec,
    images: ImageSet,
    device: torch.device,
    checkpoints: Checkpoints,
    progress: Progress,
) -> Findings:
    """Run a study on a network that it trains."""
    spare = images.beyond(spec.train_images, spec.test_images, spec.decoder_images)
    data = DeviceImages.of(images.first(spec.train_images, spec.test_images), device, spare)
    shapes = list(measure_shapes(Training(spec, data, spec.seed, "sl").new_network()).values())
    return pool_seeds(partial(one_seed, spec, data, checkpoints), spec, data, shapes, checkpoints, progress)
