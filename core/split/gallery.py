"""Pictures to show beside the scores. A result's image is named `label/picture-size`."""

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ..data.images import SIZE
from ..data.photos import OWN_PICTURE, PHOTOS, SIZES, bundled_photo, square, to_png
from ..specs import CUTS, CutSpec
from .batches import pixels
from .decoders import DECODERS
from .inversion import Decoders, Encoder, reconstruct
from .network import import_weights, resnet18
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
    """One image (1, 3, height, width) with pixels in [0, 1]."""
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
    spec: CutSpec, weights: dict[str, np.ndarray], photo: Image.Image
) -> tuple[dict[str, bytes], dict[str, float]]:
    """Any photo through a result's stored networks: the pictures and their PSNR, keyed `cut-size`."""
    encoder = import_weights(resnet18(spec.width)[: max(CUTS)], weights, "encoder.").eval()
    images, scores = {}, {}
    for size in SIZES:
        picture = square(photo, size)
        images[f"original-{size}"], image = to_png(picture), pixels(torch.tensor(picture[None]))
        for cut in CUTS:
            decoder = import_weights(DECODERS[spec.best_attacker](spec.width, cut), weights, f"decoder{cut}.").eval()
            rebuilt = decoder(encoder[:cut](image)).clamp(0, 1)
            images[f"{cut}-{size}"], scores[f"{cut}-{size}"] = encode_png(rebuilt), float(psnr(image, rebuilt))
    return images, scores
