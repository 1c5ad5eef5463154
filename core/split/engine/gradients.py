"""This module collects the gradients that come back across the cuts, as the party with the images sees them."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ...base.progress import Progress
from ...data.images import SIZE
from .batches import pixels
from .training import Tap, Trained, Training, backward, play_round


@dataclass(frozen=True)
class Gradients:
    at: dict[int, Tensor]  # cut -> (examples, channels, height, width)
    labels: Tensor
    images: Tensor  # The attacker holds these, as they went into the network.


def collect(training: Training, trained: Trained, stage: str, cuts: tuple[int, ...], progress: Progress) -> Gradients:
    """Return gradients of test images from the finished network, or those sent in the middle round of training.

    One pass serves every cut. Rounds are repeatable, so the middle one is played again and not recorded.
    """
    images = training.data.x_test if stage == "finished" else training.data.x_train
    count = min(training.spec.gradients, len(images))
    at: dict[int, Tensor] = {}
    labels = torch.empty(count, dtype=torch.long, device=images.device)
    shown, seen = torch.empty(count, 3, SIZE, SIZE, device=images.device), 0

    def tap(cut: int, gradients: Tensor) -> None:
        if cut == 0:
            shown[seen : seen + len(gradients)] = gradients[: count - seen]
        elif cut in cuts:
            if cut not in at:
                at[cut] = torch.empty(count, *gradients.shape[1:], device=gradients.device)
            # The loss is a mean over the batch. Undoing that puts batches of different sizes on one scale.
            at[cut][seen : seen + len(gradients)] = gradients[: count - seen] * len(gradients)

    if stage == "finished":
        batches = _test_batches(training, trained.network, tap)
    else:
        batches = play_round(training, deepcopy(trained.midway), training.spec.rounds // 2, tap)
    for batch in batches:
        labels[seen : seen + len(batch)] = batch[: count - seen]
        seen += len(batch)
        if seen >= count:
            break
        progress.reach(seen / count)
    return Gradients(at, labels, shown)


def _test_batches(training: Training, network: nn.Sequential, tap: Tap) -> Iterator[Tensor]:
    data, noise = training.data, training.random("gradient noise")
    frozen = deepcopy(network).eval().requires_grad_(False)
    for batch in torch.arange(len(data.y_test)).tensor_split(-(-len(data.y_test) // training.spec.batch_size)):
        backward(training, frozen, pixels(data.x_test[batch]).requires_grad_(), data.y_test[batch], noise, tap)
        yield data.y_test[batch]
