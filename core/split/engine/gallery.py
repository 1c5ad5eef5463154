"""This module makes the pictures that are shown beside the scores. A result's image is named `label/picture-size`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ...data.images import CLASSES, SIZE
from ...data.photos import PHOTOS, SIZES, bundled_photo, square, to_png
from ...engine.tensors import generator
from ...results.schema import OWN_PICTURE
from ..parts import DECODERS
from ..spec import SplitSpec
from .batches import pixels
from .defences import Defence
from .network import build_network, export_weights, import_weights, measure_shapes
from .training import Training

DIGITS_SHOWN = 7
MOSAIC, TILE, GREYS = 256, 64, 16  # The activations' picture and each channel in it have at most these sides.
LARGE_LAYER = 200_000  # No layer of width 16 has as many weights.
Pictures = dict[str, np.ndarray]  # Each is named `picture-size`.


def pictures_for(training: Training) -> Pictures:
    """CIFAR-10's pictures may not be passed on, so a network trained on them is shown the bundled photos.

    So is one trained on a user's images, with some of those if they asked for that.
    """
    if training.spec.dataset == "digits":
        digits, first = np.unique(training.data.y_test.cpu().numpy(), return_index=True)
        images = training.data.x_test.cpu().numpy()[first]
        return {f"digit_{digit}-{SIZE}": image for digit, image in zip(digits[:DIGITS_SHOWN], images, strict=False)}
    own = enumerate(training.data.x_test[: training.data.shown].cpu().numpy())
    asked = {f"{OWN_PICTURE}{index}-{SIZE}": image for index, image in own}
    return asked | {f"{name}-{size}": square(bundled_photo(name), size) for name in PHOTOS for size in SIZES}


def to_bytes(image: Tensor) -> np.ndarray:
    """Convert one image (1, 3, height, width) whose pixels lie in [0, 1]."""
    return (image[0].permute(1, 2, 0) * 255).round().byte().cpu().numpy()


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


def originals(pictures: Pictures) -> dict[str, bytes]:
    return {f"original/{name}": to_png(picture) for name, picture in pictures.items()}


@dataclass(frozen=True)
class Pipeline:
    """A picture goes through the client's half and its defence, and then through a decoder."""

    client: nn.Module
    defence: Defence
    decoder: nn.Module
    seed: int

    @torch.no_grad()
    def show(self, pictures: Pictures, label: str, position: str) -> dict[str, bytes]:
        """Return each picture as it is sent, under `sent-POSITION`, and as it is rebuilt, under `LABEL-POSITION`."""
        device, images = next(self.client.parameters()).device, {}
        for name, picture in pictures.items():
            activations = self.client(pixels(torch.tensor(picture[None], device=device)))
            sent = self.defence.send(activations, generator(self.seed, "gallery", name, device=device))
            images[f"sent-{position}/{name}"] = draw_activations(sent)
            images[f"{label}-{position}/{name}"] = to_png(to_bytes(self.decoder(sent).clamp(0, 1)))
        return images


def compact_weights(modules: Mapping[str, nn.Module]) -> dict[str, np.ndarray]:
    """Export each module under its prefix. Large layers are in half precision, so that width 64 can be bundled."""
    weights = {name: array for prefix, each in modules.items() for name, array in export_weights(each, prefix).items()}
    return {name: array.astype(np.float16) if array.size > LARGE_LAYER else array for name, array in weights.items()}


def stored_pipeline(
    spec: SplitSpec, weights: dict[str, np.ndarray], cut: int, defence: Defence, prefixes: tuple[str, str]
) -> Pipeline:
    """Rebuild a pipeline from a result's weights, under the prefixes of its encoder and its decoder."""
    network = build_network(spec, CLASSES)
    shape = measure_shapes(network)[cut]
    modules = network[:cut], DECODERS[spec.best_decoder].function(shape.channels, shape.scale)
    client, decoder = (
        import_weights(each, weights, prefix).eval() for each, prefix in zip(modules, prefixes, strict=True)
    )
    return Pipeline(client, defence, decoder, spec.seed)
