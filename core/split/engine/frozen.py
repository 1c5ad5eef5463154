"""This module holds a network that is only run and never trained, with the images that go through it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from ...base import stats
from ...base.progress import Progress
from ...data.images import ImageSet
from ...engine.layers import CutNetwork
from ...engine.tensors import generator, seeded
from ...results import Findings, Row
from ...results.checkpoints import Checkpoints
from ..spec import SplitSpec
from .batches import DeviceImages, pixels
from .costs import link_costs
from .defences import unchanged
from .network import Shape
from .pretrained import load_pretrained
from .quality import psnr, ssim
from .seeds import pool_seeds

BATCH = 8
SAMPLE = 64  # The activations' size, mean and covariance are measured on this many of the attacker's views.
MOST_VALUES = 400_000_000  # The attacker keeps at most this many activations, at two bytes each.
MOST_EXTRA_TOKENS = 8  # A vision transformer puts its class token and any registers before the patches.
Change = Callable[[Tensor], Tensor]


def as_grid(sent: Tensor) -> Tensor:
    """Lay any activations out as (images, channels, side, side). What has no square layout becomes one place."""
    if sent.ndim == 4 and sent.shape[2] == sent.shape[3]:
        return sent
    if sent.ndim == 4 and sent.shape[1] == sent.shape[2]:
        return sent.permute(0, 3, 1, 2)
    if sent.ndim == 3 and sent.shape[1] - (side := math.isqrt(sent.shape[1])) ** 2 <= MOST_EXTRA_TOKENS:
        return sent[:, -(side**2) :].unflatten(1, (side, side)).permute(0, 3, 1, 2)
    return sent.flatten(1)[:, :, None, None]


def noised(sent: Tensor, deviation: float, random: torch.Generator) -> Tensor:
    return sent + deviation * torch.randn(sent.shape, generator=random, device=sent.device) if deviation else sent


@dataclass(frozen=True)
class Frozen:
    spec: SplitSpec
    network: CutNetwork
    data: DeviceImages
    seed: int

    def layer(self, cut: int) -> str:
        return self.network.cuts[cut - 1]

    def whole(self, images: Tensor) -> Tensor:
        """Scale images to the network's size. Those that the attacker learns from may be larger."""
        if images.shape[1] == self.spec.image_size:
            return images
        scaled = interpolate(pixels(images), self.spec.image_size, mode="bicubic", antialias=True)
        return (255 * scaled).round().clamp(0, 255).byte().permute(0, 2, 3, 1)

    def send(self, images: Tensor, cut: int) -> Tensor:
        return self.network.send(pixels(images).contiguous(), [self.layer(cut)])[0]

    @torch.no_grad()
    def outputs(self, images: Tensor, cut: int, change: Change = unchanged) -> Tensor:
        """Return the network's outputs when what crosses the cut is changed on its way."""
        batches = (pixels(self.whole(batch)).contiguous() for batch in images.split(BATCH))
        return torch.cat([self.network.answer(batch, self.layer(cut), change) for batch in batches])

    def costs(self, cut: int, last_layers: Change = unchanged) -> list[Row]:
        """Count what one image costs the client, with any layers that it adds."""
        image = self.data.x_test[:1]
        return link_costs(lambda: last_layers(self.send(image, cut)), lambda: self.outputs(image, cut))

    @cached_property
    def views(self) -> Tensor:
        """Return what the attacker learns from: its images, their mirror images, and then parts of the larger ones."""
        images, size, random = self.data.x_train, self.spec.image_size, generator(self.seed, "views")
        views = [self.whole(batch) for batch in images.split(BATCH)]
        views += [batch.flip(2) for batch in views]
        for index in range(2 * len(images), self.spec.decoder_images if images.shape[1] > size else 0):
            side = int(torch.randint(size, images.shape[1], (), generator=random))
            top, left = torch.randint(images.shape[1] - side + 1, (2,), generator=random).tolist()
            part = self.whole(images[None, index % len(images), top : top + side, left : left + side])
            views.append(part.flip(2) if index // len(images) % 2 else part)
        return torch.cat(views)[: self.spec.decoder_images]

    def sample(self, cut: int) -> Tensor:
        """Return what the first few of the attacker's views send, laid out as the network sends it."""
        return torch.cat([self.send(batch, cut) for batch in self.views[:SAMPLE].split(BATCH)])

    def examples(self, cut: int) -> tuple[Tensor, Tensor]:
        """Return as many of the attacker's views as fit in memory, as activations in bfloat16 and as images."""
        views = self.views[: max(MOST_VALUES // self.send(self.views[:1], cut).numel(), 1)]
        return torch.cat([as_grid(self.send(batch, cut)).bfloat16() for batch in views.split(BATCH)]), views

    @torch.no_grad()
    def score(self, rebuild: Callable[[Tensor], Tensor]) -> list[Row]:
        """Score a function from test images, as bytes, to what the attacker makes of them."""
        pairs = [(pixels(batch), rebuild(batch).clamp(0, 1)) for batch in self.data.x_test.split(BATCH)]
        scores = {metric.__name__: torch.cat([metric(*pair) for pair in pairs]) for metric in (psnr, ssim)}
        return [stats.mean(metric, each.cpu()) for metric, each in scores.items()]

    def score_mean_image(self) -> list[Row]:
        mean = sum(pixels(batch).sum(dim=0) for batch in self.views.split(BATCH)) / torch.tensor(len(self.views))
        rows = self.score(lambda batch: mean.expand(len(batch), -1, -1, -1))
        return [row.placed(attack="mean_image") for row in rows]


def over_seeds(
    one_seed: Callable[[Frozen, Checkpoints, Progress], Findings],
    spec: SplitSpec,
    images: ImageSet,
    device: torch.device,
    checkpoints: Checkpoints,
    progress: Progress,
) -> Findings:
    network = images.encoder() if images.encoder else load_pretrained(spec.network)
    network.module.to(device)
    data = DeviceImages.of(images.first(spec.train_images, spec.test_images), device)
    example = pixels(data.x_test[:1]).contiguous()
    shapes = [Shape(*as_grid(sent).shape[1:]) for sent in network.send(example, network.cuts)]

    def seeded_run(seed: int, part: Progress) -> Findings:
        with seeded(device, seed, "layers"):  # A user's layer may draw random numbers.
            return one_seed(Frozen(spec, network, data, seed), checkpoints, part)

    return pool_seeds(seeded_run, spec, data, shapes, checkpoints, progress)
