"""This module holds the attack on a frozen network: a small decoder that takes activations of any shape."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, mse_loss

from ...base.progress import Progress
from ...engine.tensors import generator, image_layout
from ..spec import SplitSpec
from .batches import pixels, shuffled_batches
from .decoders import Residual, watched_steps
from .network import export_weights, import_weights, in_bfloat16, initialise
from .training import step_size

LARGEST_STEP = 4  # The last layer draws a square of at most this many pixels a side for each place.
FIRST_WIDTHS = (48, 64, 96)  # The first blocks are the wider, the more doublings follow them.
LAST_WIDTHS = (32, 64)  # These are for the last doubling, and for those before it.
LEARNING_RATE = 2e-3
SAMPLE = 64  # The channels' scales are measured on this many images.


class Block(Residual):
    """This residual block starts as the identity. Without its normalisation, training diverges at deep cuts."""

    def __init__(self, width: int) -> None:
        first, second = (nn.Conv2d(width, width, 3, padding=1) for _ in range(2))
        nn.init.zeros_(second.weight)
        super().__init__(nn.GroupNorm(1, width), nn.SiLU(), first, nn.SiLU(), second)


class Context(Residual):
    """This block tells every place what the whole image is like, such as its colour."""

    def __init__(self, width: int) -> None:
        super().__init__(nn.AdaptiveAvgPool2d(1), nn.Conv2d(width, width, 1), nn.SiLU(), nn.Conv2d(width, width, 1))


class PhotoDecoder(nn.Module):
    """It works first on the activations' own grid, and then doubles its side until that is near the image's."""

    rooted: Tensor
    centre: Tensor
    gain: Tensor

    def __init__(self, channels: int, side: int, size: int) -> None:
        super().__init__()
        self.size, doublings = size, 0
        while LARGEST_STEP * side * 2**doublings < size:
            doublings += 1
        self.register_buffer("rooted", torch.zeros(()))
        self.register_buffer("centre", torch.zeros(channels, 1, 1))
        self.register_buffer("gain", torch.ones(channels, 1, 1))
        width = FIRST_WIDTHS[min(doublings, 2)]
        layers = [nn.Conv2d(channels, width, 1), Block(width), Block(width), Context(width)]
        for left in reversed(range(doublings)):
            before, width = width, LAST_WIDTHS[min(left, 1)]
            layers += [nn.Conv2d(before, 4 * width, 1), nn.PixelShuffle(2), Block(width)]
        step = -(-size // (side * 2**doublings))
        last = nn.Conv2d(width, 3 * step**2, 3, padding=1)
        nn.init.zeros_(last.weight)
        self.layers = nn.Sequential(*layers, last, nn.PixelShuffle(step))

    def standardise(self, activations: Tensor) -> None:
        """Take each channel's scale from a sample. A channel that never varies is given no weight."""
        self.rooted.copy_(activations.min() >= 0)
        deviation, centre = torch.std_mean(self._tamed(activations), dim=(0, 2, 3))
        self.centre.copy_(centre[:, None, None])
        self.gain.copy_(torch.where(deviation > 1e-6, 1 / deviation, 0)[:, None, None])

    def forward(self, activations: Tensor) -> Tensor:
        standard = (self._tamed(activations) - self.centre) * self.gain
        standard = standard.contiguous(memory_format=image_layout(standard.device))
        images = 0.5 + 0.25 * self.layers(standard).float()
        fits = images.shape[-2:] == (self.size, self.size)
        return images if fits else interpolate(images, self.size, mode="bilinear")

    def _tamed(self, activations: Tensor) -> Tensor:
        """After a ReLU, a few activations are far larger than the rest. The square root evens them out."""
        return torch.where(self.rooted > 0, activations.clamp(min=0).sqrt(), activations)


def new_decoder(example: Tensor, size: int, seed: int) -> PhotoDecoder:
    _, channels, side, _ = example.shape
    return initialise(lambda: PhotoDecoder(channels, side, size), example.device, seed, "decoder")


def fit_decoder(
    sent: Tensor,
    images: Tensor,
    send: Callable[[Tensor], Tensor],
    spec: SplitSpec,
    seed: int,
    progress: Progress,
    watch: Callable[[int, PhotoDecoder], None] = lambda seen, decoder: None,
) -> PhotoDecoder:
    """Learn from activations and their images. `send` adds any noise, afresh each time, and `watch` gets the
    decoder at a few stages, with the number of images that it has seen.

    The loss is the squared error, so a decoder that is told nothing learns the mean image and no more.
    """
    decoder, random = new_decoder(sent, spec.image_size, seed), generator(seed, "batches", device=sent.device)
    decoder.standardise(send(sent[:SAMPLE].float()))
    optimiser = torch.optim.Adam(decoder.parameters(), fused=True)
    places = torch.arange(spec.decoder_images, device=sent.device) % len(sent)
    epochs = (shuffled_batches(places, spec.decoder_batch_size, random) for _ in range(spec.decoder_epochs))
    batches = [batch for epoch in epochs for batch in epoch]
    for step, (batch, _) in enumerate(progress.each(batches)):
        if step in watched_steps(len(batches)):
            watch(step * spec.decoder_batch_size, decoder)
        optimiser.param_groups[0]["lr"] = step_size((step + 0.5) / len(batches), LEARNING_RATE, "one_cycle")
        optimiser.zero_grad()
        with torch.autocast(sent.device.type, torch.bfloat16, enabled=in_bfloat16(spec, sent.device)):
            rebuilt = decoder(send(sent[batch].float()))
        mse_loss(rebuilt, pixels(images[batch])).backward()
        optimiser.step()
    return unpack(decoder, pack(decoder))


def pack(decoder: PhotoDecoder, prefix: str = "") -> dict[str, np.ndarray]:
    """Round each filter to bytes, with a scale of its own. A decoder is scored as it is stored."""
    packed = export_weights(decoder, prefix)
    for name, array in list(packed.items()):
        if array.ndim == 4:
            scale = np.abs(array).max(axis=(1, 2, 3), keepdims=True).clip(min=1e-12) / 127
            packed |= {name: (array / scale).round().astype(np.int8), f"{name}.scale": scale}
    return packed


def unpack(decoder: PhotoDecoder, packed: dict[str, np.ndarray], prefix: str = "") -> PhotoDecoder:
    weights = {name: array * packed.get(f"{name}.scale", np.float32(1)) for name, array in packed.items()}
    return import_weights(decoder, weights, prefix).eval().requires_grad_(False)
