"""This module makes the pictures that are shown beside the scores. A result's image is named `label/picture-size`."""

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ...data.images import CLASSES, SIZE
from ...data.photos import PHOTOS, SIZES, bundled_photo, square, to_png
from ...results.schema import OWN_PICTURE
from ..parts import DECODERS
from ..spec import SplitSpec
from .batches import pixels
from .inversion import Decoders, Encoder, reconstruct
from .network import build_network, import_weights, measure_shapes
from .quality import psnr
from .training import Training

DIGITS_SHOWN = 7


def _pictures(training: Training) -> dict[str, np.ndarray]:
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


def encode_png(image: Tensor) -> bytes:
    """Encode one image (1, 3, height, width) whose pixels lie in [0, 1]."""
    return to_png((image[0].permute(1, 2, 0) * 255).round().byte().cpu().numpy())


def originals(training: Training) -> dict[str, bytes]:
    return {f"original/{name}": to_png(picture) for name, picture in _pictures(training).items()}


def reconstructions(encoder: Encoder, decoders: Decoders, label: str) -> dict[str, bytes]:
    """`label` may hold `{cut}`."""
    training, images = encoder.training, {}
    for name, picture in _pictures(training).items():
        image = pixels(torch.tensor(picture[None], device=training.data.device))
        for cut, recovered in reconstruct(encoder, decoders, image, training.random("gallery", name)).items():
            images[f"{label.format(cut=cut)}/{name}"] = encode_png(recovered)
    return images


@torch.no_grad()
def rebuild_photo(
    spec: SplitSpec, weights: dict[str, np.ndarray], photo: Image.Image
) -> tuple[dict[str, bytes], dict[str, float]]:
    """Return any photo through a result's stored networks: the pictures and their PSNR, keyed `cut-size`."""
    network = build_network(spec, CLASSES)
    encoder = import_weights(network[:-1], weights, "encoder.").eval()
    images, scores = {}, {}
    for size in SIZES:
        picture = square(photo, size)
        images[f"original-{size}"], image = to_png(picture), pixels(torch.tensor(picture[None]))
        for cut, shape in measure_shapes(network).items():
            decoder = DECODERS[spec.best_decoder].function(shape.channels, shape.scale)
            import_weights(decoder, weights, f"decoder{cut}.").eval()
            rebuilt = decoder(encoder[:cut](image)).clamp(0, 1)
            images[f"{cut}-{size}"], scores[f"{cut}-{size}"] = encode_png(rebuilt), float(psnr(image, rebuilt))
    return images, scores
