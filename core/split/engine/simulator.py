"""This module holds the attacker who lacks the client's half, after PCAT (Gao and Zhang, 2023) and SDAR (Zhu and
others, 2025).

It trains a stand-in for that half, whose output must both suit the server's own half and look like the traffic. A
decoder of the stand-in then reads the real traffic. Where SDAR trains discriminators, we match the mean and the
covariance of small neighbourhoods, which needs no second network.
"""

from copy import deepcopy
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, interpolate, mse_loss

from ...base.progress import Progress
from ...results.checkpoints import Checkpoints
from ..parts import SIMULATOR
from .batches import augment, inference_batch, pixels
from .decoders import Decoder
from .defences import Defence
from .inversion import Encoder, fit_decoders
from .network import Shape, build_network, initialise
from .training import Training, step_size

BATCH = 32
LEARNING_RATE = 1e-2
LIKENESS = 0.2  # This weighs the moments against the cross-entropy.
NOISE = 0.75  # The decoder learns through noise of so many of the traffic's deviations, as the stand-in is not exact.
TRAFFIC = 1000  # The server keeps what the client sent for this many images.


@dataclass(frozen=True)
class Holdings:
    """This is all that the attacker has, besides the client's architecture and other labelled images."""

    server: nn.Module  # Its weights are frozen.
    traffic: Tensor  # (images, channels, side, side), of images that it never sees


class MeanImage(Decoder):
    """This decoder ignores the activations, apart from their size."""

    def __init__(self, images: Tensor, shape: Shape) -> None:
        super().__init__()
        self.mean, self.scale = pixels(images).mean(dim=0, keepdim=True), shape.scale

    def forward(self, activations: Tensor) -> Tensor:
        return interpolate(self.mean, self.scale * activations.shape[-1]).expand(len(activations), -1, -1, -1)


@torch.no_grad()
def overhear(training: Training, network: nn.Sequential) -> Holdings:
    """Return what the server has after training. Nothing else in this module touches the real network."""
    batches = training.data.x_train[:TRAFFIC].split(inference_batch(training.data.device))
    traffic = torch.cat([network[: training.cut](pixels(batch)) for batch in batches])
    return Holdings(deepcopy(network[training.cut :]).eval().requires_grad_(False), traffic)


def moments(activations: Tensor) -> tuple[Tensor, Tensor]:
    """Return the mean and the covariance of all neighbourhoods of 2 x 2 places."""
    patches = activations.permute(0, 2, 3, 1).unfold(1, 2, 2).unfold(2, 2, 2).flatten(3).flatten(0, 2)
    centred = patches - patches.mean(dim=0)
    return patches.mean(dim=0), centred.T @ centred / len(patches)


def fit_stand_in(training: Training, held: Holdings, steps: int, progress: Progress) -> nn.Sequential:
    spec, data = training.spec, training.data
    stand_in = initialise(
        lambda: build_network(spec, data.classes)[: training.cut], data.device, training.seed, "stand-in"
    )
    others, labels, _ = data.other_images()
    centre, spread = held.traffic.mean(dim=(0, 2, 3), keepdim=True), held.traffic.std(dim=(0, 2, 3), keepdim=True)
    spread = spread.clamp(min=0.1 * float(spread.mean()) + 1e-6)
    mean, covariance = moments((held.traffic - centre) / spread)
    optimiser, random = torch.optim.Adam(stand_in.train().parameters(), fused=True), training.random("stand-in")
    for step, _ in progress.each(range(steps)):
        optimiser.param_groups[0]["lr"] = step_size((step + 0.5) / steps, LEARNING_RATE, "one_cycle")
        batch = torch.randint(len(labels), (BATCH,), generator=random, device=data.device)
        images = pixels(augment(others[batch], spec.shift, data.mirrors, random))
        with training.mixed_precision():
            sent = stand_in(images)
            task = cross_entropy(held.server(sent), labels[batch])
        our_mean, our_covariance = moments((sent.float() - centre) / spread)
        unlike = (our_mean - mean).square().mean() + (our_covariance - covariance).square().sum() / len(mean)
        optimiser.zero_grad()
        (task + LIKENESS * unlike).backward()
        optimiser.step()
    return stand_in.eval()


@torch.no_grad()
def _explains(stand_in: nn.Module, decoder: Decoder, traffic: Tensor) -> bool:
    """Tell whether the rebuilt images, sent through the stand-in, are nearer to the traffic than its mean is."""
    again = torch.cat(
        [stand_in(decoder(batch).clamp(0, 1)) for batch in traffic.split(inference_batch(traffic.device))]
    )
    return bool(mse_loss(again, traffic) < traffic.var(dim=(0, 2, 3)).mean())


def simulate(training: Training, held: Holdings, steps: int, checkpoints: Checkpoints, progress: Progress) -> Decoder:
    """Return a decoder of the traffic at the training's cut, or the mean image if its pictures explain none of it."""
    simulating, decoding = progress.split(2, 1)
    stand_in = fit_stand_in(training, held, steps, simulating)
    noisy = replace(training, defence=Defence("noise", NOISE * float(held.traffic.std())))
    encoder = Encoder(noisy, nn.Sequential(*stand_in, nn.Identity()), SIMULATOR.name)
    (decoder,) = fit_decoders(encoder, training.spec.best_decoder, (training.cut,), checkpoints, decoding).values()
    if _explains(stand_in, decoder, held.traffic):
        return decoder
    return MeanImage(training.data.other_images()[0], Shape(*held.traffic.shape[1:]))
