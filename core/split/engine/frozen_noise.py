"""This module computes the study `noise` on a frozen network. Sigma's unit is the activations' root mean square."""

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
from ..parts import NEIGHBOURS
from .batches import pixels
from .frozen import BATCH, Frozen, over_seeds
from .frozen_attack import Link, attack, open_links
from .gallery import Show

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
    for sigma, part in progress.each(spec.slider_sigmas):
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
    clean, searches = Link(cut, 0, "", ""), frozen.spec.searches
    library = normalize(_outputs(frozen, frozen.data.x_train, clean)[:, 0]) if searches else None

    def answers(link: Link) -> Tensor:
        outputs = _outputs(frozen, frozen.data.x_test, link)
        if library is None:
            return outputs.flatten(1).topk(1).indices
        return (outputs[:, 0] @ library.T).topk(NEIGHBOURS).indices  # The class token is the embedding.

    before = answers(clean)

    def measure(link: Link) -> Row:
        kept = (before[:, :, None] == answers(link)[:, None]).any(dim=2).float().mean(dim=1).cpu()
        return stats.mean_share("agreement", kept) if searches else stats.share("agreement", kept)

    return measure


def open_stored(spec: NoiseSpec, weights: dict[str, np.ndarray]) -> Show:
    return open_links(spec, weights, [_link(spec, sigma, weights["rms"].item()) for sigma in spec.slider_sigmas])


compute = partial(over_seeds, _one_seed)
