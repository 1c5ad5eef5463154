"""This module makes the pictures that are shown beside the scores. A result's image is named `label/picture-size`."""

import math
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ...data.images import CLASSES, SIZE
from ...data.photos import PHOTOS, SIZES, bundled_photo, read_photo, square, to_png, to_webp
from ...results.schema import OWN_PICTURE
from ..parts import DECODERS
from ..schema import AFTER, OWN_PHOTO
from ..spec import SplitSpec
from .batches import DeviceImages, pixels
from .network import build_network, export_weights, import_weights, measure_shapes
from .training import Training

DIGITS_SHOWN = 7
LARGE_LAYER = 200_000  # No layer of width 16 has as many weights.
MOSAIC, TILE, GREYS = 256, 64, 16  # The activations' picture and each channel in it have at most these sides.
Pictures = dict[str, np.ndarray]  # Each is named `picture-size`.
Show = Callable[[bytes], dict[str, bytes]]


def asked_for(data: DeviceImages) -> Pictures:
    """Return those of a user's test images that they asked to see."""
    images = data.x_test[: data.shown].cpu().numpy()
    return {f"{OWN_PICTURE}{index}-{len(image)}": image for index, image in enumerate(images)}


def pictures_for(training: Training) -> Pictures:
    """Return some digits, or else the bundled photos, since CIFAR-10's pictures and a user's may not be passed on."""
    if training.spec.dataset == "digits":
        digits, first = np.unique(training.data.y_test.cpu().numpy(), return_index=True)
        images = training.data.x_test.cpu().numpy()[first]
        return {f"digit_{digit}-{SIZE}": image for digit, image in zip(digits[:DIGITS_SHOWN], images, strict=False)}
    photos = {f"{name}-{size}": square(bundled_photo(name), size) for name in PHOTOS for size in SIZES}
    return asked_for(training.data) | photos


def draw_activations(sent: Tensor, most: int = MOSAIC) -> bytes:
    """Draw one image's activations (1, channels, side, side) as a square of grey tiles, one for each channel.

    Large channels are thinned and not averaged, since averaging would remove the noise.
    """
    step = -(-sent.shape[-1] // TILE)
    channels = sent[0, :, ::step, ::step].cpu().numpy()
    side = channels.shape[-1]
    across = min(math.isqrt(len(channels)), most // side)
    mosaic = channels[: across**2].reshape(across, across, side, side).swapaxes(1, 2).reshape(across * side, -1)
    black, white = np.quantile(mosaic, [0.01, 0.99])
    levels = ((mosaic - black) / ((white - black) or 1) * GREYS).clip(0, GREYS - 1).astype(np.uint8)
    return to_png(levels * (255 // (GREYS - 1)))


@dataclass(frozen=True)
class Pipeline:
    """A picture goes through the client's half and its defence, and then through a decoder."""

    send: Callable[[Tensor, str], Tensor]  # It gets a picture and its name.
    decoder: nn.Module
    label: str
    position: str
    encode: Callable[[np.ndarray], bytes] = to_png
    mosaic: int = MOSAIC

    @torch.no_grad()
    def show(
        self, pictures: Pictures, device: torch.device | None = None, drawn: Container[str] = ()
    ) -> dict[str, bytes]:
        """Return each picture as it is, as it is sent, and as it is rebuilt, apart from those that are `drawn`."""
        images = {}
        for name, picture in pictures.items():
            sent = self.send(pixels(torch.tensor(picture[None], device=device)), name)
            if (key := f"original/{name}") not in drawn:
                images[key] = self.encode(picture)
            if (key := f"sent-{self.position}/{name}") not in drawn:
                images[key] = draw_activations(sent, self.mosaic)
            images[f"{self.label}-{self.position}/{name}"] = self.encode(self._rebuilt(sent))
        return images

    @torch.no_grad()
    def stage(self, seen: int, pictures: Pictures, device: torch.device) -> dict[str, bytes]:
        """Return each picture as a decoder rebuilds it that is still learning, and has seen so many images."""
        sent = {
            name: self.send(pixels(torch.tensor(each[None], device=device)), name) for name, each in pictures.items()
        }
        label = f"{self.label}{AFTER}{seen}-{self.position}"
        return {f"{label}/{name}": to_webp(self._rebuilt(each)) for name, each in sent.items()}

    def _rebuilt(self, sent: Tensor) -> np.ndarray:
        return (self.decoder(sent)[0].clamp(0, 1).permute(1, 2, 0) * 255).round().byte().cpu().numpy()


def rebuilt_only(images: dict[str, bytes]) -> dict[str, bytes]:
    """Leave out the pictures of what is sent, which only the slider's positions have."""
    return {name: image for name, image in images.items() if not name.startswith("sent-")}


def for_visitors(pipelines: Sequence[Pipeline], sizes: Sequence[int] = SIZES) -> Show:
    """Return the function that sends the photo in a visitor's file through every pipeline, at each size."""

    def show(content: bytes) -> dict[str, bytes]:
        photo = read_photo(content)
        pictures = {f"{OWN_PHOTO}-{size}": square(photo, size) for size in sizes}
        images: dict[str, bytes] = {}
        for pipeline in pipelines:
            images |= pipeline.show(pictures, drawn=images)
        return images

    return show


def compact_weights(modules: Mapping[str, nn.Module]) -> dict[str, np.ndarray]:
    """Export each module under its prefix. Large layers are in half precision, so that width 64 can be bundled."""
    weights = {name: array for prefix, each in modules.items() for name, array in export_weights(each, prefix).items()}
    return {name: array.astype(np.float16) if array.size > LARGE_LAYER else array for name, array in weights.items()}


def stored_halves(
    spec: SplitSpec, weights: dict[str, np.ndarray], cut: int, prefixes: tuple[str, str], attacker: str
) -> tuple[nn.Module, nn.Module]:
    """Rebuild the client's half and that attacker's decoder from a result's weights, under those prefixes."""
    network = build_network(spec, CLASSES)
    shape = measure_shapes(network)[cut]
    decoder = DECODERS[attacker].function(shape.channels, shape.scale)
    client = import_weights(network[:cut], weights, prefixes[0])
    return client.eval(), import_weights(decoder, weights, prefixes[1]).eval()
