"""This module computes the study `noise` on a frozen network.

Sigma is in units of the activations' root mean square.
"""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from ...base import stats
from ...base.progress import Progress
from ...engine.tensors import generator
from ...results import Findings, Row
from ...results.checkpoints import Checkpoints
from ..noise.spec import NoiseSpec
from ..parts import NEIGHBOURS, PRETRAINED
from .batches import pixels
from .frozen import BATCH, Frozen, over_seeds
from .frozen_attack import Link, attack, show_stored
from .gallery import Pictures
from .pretrained import load_pretrained

SAMPLE = 64  # The activations' size is measured on this many of the attacker's images.


def _link(spec: NoiseSpec, sigma: float, size: float) -> Link:
    return Link(spec.cut, sigma * size, "noise", f"{sigma:g}")


def _one_seed(frozen: Frozen, checkpoints: Checkpoints, progress: Progress) -> Findings:
    spec = frozen.spec
    assert isinstance(spec, NoiseSpec)
    sizes = torch.cat([frozen.send(batch, spec.cut).flatten(1) for batch in frozen.views[:SAMPLE].split(BATCH)])
    size = stats.root_mean_square("activation_rms", sizes.square().mean(dim=1).sqrt().cpu().numpy())
    examples, agreement = cache(partial(frozen.examples, spec.cut)), _agreement(frozen, spec.cut)

    def one_sigma(sigma: float, part: Progress) -> Findings:
        link = _link(spec, sigma, size.value)
        found = attack(frozen, link, examples(), part.named(f"Training a decoder at sigma {sigma:g}"))
        rows = [row.placed(defence="noise", sigma=sigma, strength=sigma) for row in (*found.rows, agreement(link))]
        return Findings(rows, {}, found.images, found.weights)

    found = Findings([size, *frozen.score_mean_image()])
    for sigma, part in progress.each(sorted({0.0, *spec.sigmas})):
        found += checkpoints.keep(f"{frozen.seed}-sigma{sigma:g}", one_sigma, sigma, part)
    weights = found.weights and found.weights | {"rms": np.array([size.value])}
    return Findings([row.placed(cut=spec.cut) for row in found.rows], {}, found.images, weights)


@torch.no_grad()
def _outputs(frozen: Frozen, images: Tensor, link: Link) -> Tensor:
    noisy = partial(link.noisy, generator(frozen.seed, "test noise", device=images.device))
    batches = (pixels(frozen.whole(batch)).contiguous() for batch in images.split(BATCH))
    return torch.cat([frozen.network.answer(batch, frozen.layer(link.cut), noisy) for batch in batches])


def _agreement(frozen: Frozen, cut: int) -> Callable[[Link], Row]:
    """Return the measure of usefulness: the share of top answers, or of nearest neighbours, that noise leaves alone."""
    clean, network = Link(cut, 0, "", ""), PRETRAINED.get(frozen.spec.network)
    if network and network.searches:
        library = normalize(_outputs(frozen, frozen.data.x_train, clean)[:, 0])  # The class token is the embedding.

        def answers(link: Link) -> Tensor:
            return (_outputs(frozen, frozen.data.x_test, link)[:, 0] @ library.T).topk(NEIGHBOURS).indices
    else:

        def answers(link: Link) -> Tensor:
            return _outputs(frozen, frozen.data.x_test, link).flatten(1).topk(1).indices

    before = answers(clean)

    def measure(link: Link) -> Row:
        kept = (before[:, :, None] == answers(link)[:, None]).any(dim=2).float().mean(dim=1).cpu()
        return stats.mean_share("agreement", kept) if before.shape[1] > 1 else stats.share("agreement", kept)

    return measure


def show_pictures(spec: NoiseSpec, weights: dict[str, np.ndarray], pictures: Pictures) -> dict[str, bytes]:
    network, size = load_pretrained(spec.network), weights["rms"].item()
    each = (show_stored(spec, network, _link(spec, sigma, size), weights, pictures) for sigma in {0, *spec.sigmas})
    return {name: picture for shown in each for name, picture in shown.items()}


compute = partial(over_seeds, _one_seed)
