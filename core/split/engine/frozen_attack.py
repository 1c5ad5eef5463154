"""This module attacks the images at one cut of a frozen network, behind any noise, and draws what comes back."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d, pixel_unshuffle

from ...base.progress import Progress
from ...data.photos import PHOTOS, bundled_photo, square, to_webp
from ...engine.layers import CutNetwork
from ...engine.tensors import generator
from ...results import Findings, Row
from ...results.schema import OWN_PICTURE
from ..parts import CONTROL, PRETRAINED
from ..spec import SplitSpec
from .batches import pixels
from .frozen import BATCH, Frozen, as_grid
from .gallery import Pictures, draw_activations, to_bytes
from .photo_decoder import PhotoDecoder, fit_decoder, new_decoder, pack, unpack

MOSAIC = 168  # This side holds nine channels of 56 places, and keeps the stored pictures small.


@dataclass(frozen=True)
class Link:
    """A link is a cut, with the deviation of the noise on it. Its pictures are named after its label and position."""

    cut: int
    deviation: float
    label: str
    position: str

    def noisy(self, random: torch.Generator, sent: Tensor) -> Tensor:
        if not self.deviation:
            return sent
        return sent + self.deviation * torch.randn(sent.shape, generator=random, device=sent.device)


def attack(frozen: Frozen, link: Link, examples: tuple[Tensor, Tensor], progress: Progress) -> Findings:
    """If the decoder does no better than the mean image, a control shows whether it could have."""
    spec, noisy = frozen.spec, partial(link.noisy, generator(frozen.seed, "noise", device=frozen.data.device))
    decoder = fit_decoder(*examples, noisy, spec, frozen.seed, progress)
    scores = frozen.score(lambda images: decoder(noisy(as_grid(frozen.send(images, link.cut)))))
    rows = [row.placed(attack="inversion", attacker=spec.best_decoder) for row in scores]
    if not scores[0].exceeds(frozen.score_mean_image()[0]):
        rows += _control(frozen, examples, progress.split(1, 0)[1])
    images = _show(frozen.network, link, decoder, pictures_for(frozen), frozen.seed)
    return Findings(rows, {}, images, pack(decoder, f"{link.position}.") if spec.network in PRETRAINED else {})


def _control(frozen: Frozen, examples: tuple[Tensor, Tensor], progress: Progress) -> list[Row]:
    """Plant a leak: send a small copy of the image itself, on the same grid and in no more channels."""
    (_, channels, side, _), views = examples[0].shape, examples[1]
    across = max(min(math.isqrt(channels // 3), frozen.spec.image_size // side), 1)

    def planted(images: Tensor) -> Tensor:
        return pixel_unshuffle(adaptive_avg_pool2d(pixels(images), side * across), across)

    sent = torch.cat([planted(batch).bfloat16() for batch in views.split(BATCH)])
    decoder = fit_decoder(sent, views, lambda same: same, frozen.spec, frozen.seed, progress)
    return [row.placed(attack=CONTROL.name) for row in frozen.score(lambda images: decoder(planted(images)))]


def pictures_for(frozen: Frozen) -> Pictures:
    size, own = frozen.spec.image_size, enumerate(frozen.data.x_test[: frozen.data.shown].cpu().numpy())
    asked = {f"{OWN_PICTURE}{index}-{size}": image for index, image in own}
    return asked | {f"{name}-{size}": square(bundled_photo(name, large=True), size) for name in PHOTOS}


@torch.no_grad()
def _show(network: CutNetwork, link: Link, decoder: PhotoDecoder, pictures: Pictures, seed: int) -> dict[str, bytes]:
    device, images = decoder.centre.device, {}
    for name, picture in pictures.items():
        (sent,) = network.send(pixels(torch.tensor(picture[None], device=device)), [network.cuts[link.cut - 1]])
        sent = link.noisy(generator(seed, "gallery", device=device), as_grid(sent))
        images[f"original/{name}"] = to_webp(picture)
        images[f"sent-{link.position}/{name}"] = draw_activations(sent, MOSAIC)
        images[f"{link.label}-{link.position}/{name}"] = to_webp(to_bytes(decoder(sent).clamp(0, 1)))
    return images


def show_stored(
    spec: SplitSpec, network: CutNetwork, link: Link, weights: dict[str, np.ndarray], pictures: Pictures
) -> dict[str, bytes]:
    """Send any pictures through the network and a result's stored decoder."""
    (example,) = network.send(torch.zeros(1, 3, spec.image_size, spec.image_size), [network.cuts[link.cut - 1]])
    decoder = unpack(new_decoder(as_grid(example), spec.image_size, spec.seed), weights, f"{link.position}.")
    return _show(network, link, decoder, pictures, spec.seed)
